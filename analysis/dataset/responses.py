"""Each stored answer beside the screen that it answers, read by that screen's asks."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.dataset.database import Records
from experiments.protocol.ask import Ask, Column, Keyed
from experiments.protocol.route import Stop, lay_route
from experiments.protocol.steps import Block
from experiments.runs.turns import list_asks, unpack

RESPONSE_PREFIX = "response_"


class Reading(NamedTuple):
    """One distinct answer to one screen. Many rows share it."""

    stop: Stop
    # In a trial: its block with the changes of its levels.
    block: Block | None
    levels: dict[str, str]
    asks: Sequence[Ask]
    responses: dict[str, Any]
    order: Sequence[str]
    inner_order: dict[str, Sequence[Any]]

    def list_cells(self, ask: Ask, stem: str) -> dict[str, Any]:
        """The cell for each of `list_columns`, leaving out those with nothing in them."""
        value, cells = self.responses.get(ask.name), {}
        if value is not None:
            names = (column.name for column in ask.list_columns(stem))
            cells = dict(zip(names, ask.tabulate(value), strict=True))
        if ask.name in self.responses and isinstance(ask, Keyed) and ask.correct:
            cells[f"{stem}_correct"] = ask.is_right(value)
        if ask.name in self.responses and ask.name in self.inner_order:
            cells[f"{stem}_order"] = "|".join(map(str, self.inner_order[ask.name]))
        return cells


def list_columns(ask: Ask, stem: str) -> Iterator[Column]:
    """The ask's own columns, with its question, and those that follow from its key and its shuffling."""
    for column in ask.list_columns(stem):
        yield column._replace(meaning=f"“{ask.label}” {column.meaning}" if ask.label else column.meaning)
    if isinstance(ask, Keyed) and ask.correct:
        yield Column(f"{stem}_correct", f"1 if the answer to {ask.name} was right: {ask.correct}.", "binary")
    if ask.shuffles:
        yield Column(f"{stem}_order", f"The order in which {ask.name} was shown, with | between.", "text")


def merge_columns(columns: Iterable[Column]) -> dict[str, Column]:
    """Each column once. Where blocks or arms word or offer an ask differently, it has what each has."""
    forms: dict[str, list[Column]] = {}
    for column in columns:
        forms.setdefault(column.name, []).append(column)
    return {name: _merge(each) for name, each in forms.items()}


def _merge(forms: Sequence[Column]) -> Column:
    labels: dict[Any, dict[str, None]] = {}
    for value, label in (pair for form in forms for pair in form.values):
        labels.setdefault(value, {})[label] = None
    return forms[0]._replace(
        meaning=" Or: ".join(dict.fromkeys(form.meaning for form in forms)),
        level=forms[0].level if len({form.level for form in forms}) == 1 else "nominal",
        values=[(value, " / ".join(each)) for value, each in labels.items()],
    )


def read_responses(records: Records) -> tuple[np.ndarray, list[Reading]]:
    """For each row of the answers, the index of its reading; and the readings."""
    answers, people, design = records.answers, records.people, records.design
    if answers.empty:
        return np.zeros(0, int), []
    routes = [lay_route(design, *each) for each in zip(people["treated_as"], people["arms"], strict=True)]
    distinct_routes = list(dict.fromkeys(routes))
    numbers = {route: number for number, route in enumerate(distinct_routes)}
    route_numbers = pd.Series([numbers[route] for route in routes], people["id"], int)
    # Every trial of a round has the same screens, so one stands for them all.
    stand_ins = np.zeros(
        (len(distinct_routes), max((len(each.stops) for each in distinct_routes), default=0)), int
    )
    for number, route in enumerate(distinct_routes):
        firsts: dict[Any, int] = {}
        for index, stop in enumerate(route.stops):
            stand_ins[number, index] = firsts.setdefault(
                (stop.round, stop.screen_number) if stop.round else index, index
            )
    own_routes = route_numbers.to_numpy()[route_numbers.index.get_indexer(answers["participant_id"])]
    steps = stand_ins[own_routes, answers["step"].to_numpy()]
    givens, settings = answers["given"].array, answers["setting"].array
    shape = (*stand_ins.shape, len(givens.categories), len(settings.categories))
    codes, keys = pd.factorize(np.ravel_multi_index((own_routes, steps, givens.codes, settings.codes), shape))
    places = np.unravel_index(keys, shape)
    distinct = zip(*places[:2], givens.categories[places[2]], settings.categories[places[3]], strict=True)
    readings = [
        _read(distinct_routes[route].stops[step], json.loads(given), json.loads(setting))
        for route, step, given, setting in distinct
    ]
    return codes, readings


def _read(stop: Stop, given: dict[str, Any], setting: dict[str, Any]) -> Reading:
    levels, block = setting.get("within", {}), None
    if stop.round:
        block = stop.round.variants[tuple(levels[factor.name] for factor in stop.round.block.within)]
    asks = list_asks(stop, block.screens[stop.screen_number] if block else None)
    responses = dict(unpack(given, asks) or {})
    return Reading(
        stop, block, levels, asks, responses, setting.get("order", ()), setting.get("inner_order", {})
    )
