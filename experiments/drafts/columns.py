"""Whether a design's asks would meet in one column of the export."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from experiments.drafts.cleaning import find_repeats
from experiments.protocol.ask import Ask, Keyed
from experiments.protocol.steps import Questionnaire
from experiments.protocol.structure import Structure


def check_columns(structure: Structure) -> Iterator[str]:
    """Each column of the export must have one meaning, in every block and arm."""
    written = [ask for step in structure.steps if isinstance(step, Questionnaire) for ask in step.ask]
    items = structure.questionnaire_asks
    scores = {ask.counts_toward for ask in written if isinstance(ask, Keyed)} - {""}
    clashes = find_repeats(ask.name for ask in written)
    clashes += _find_clashes([[ask] for ask in items], scores)
    for name in clashes:
        yield f'Two answers or scores of the questionnaires would be exported as "{name}". Rename one.'
    trials = [[ask for screen in block.shown_screens for ask in screen.ask] for block in structure.met_blocks]
    # `response_s` is the time that a trial took.
    for name in _find_clashes(trials, ["s"]):
        yield (
            f'The column "response_{name}" would hold two different things. '
            "Rename an ask, or give it the same kind, points and coding wherever it is asked."
        )


def _find_clashes(rows: Iterable[Sequence[Ask]], taken: Iterable[str]) -> Iterator[str]:
    """The columns that one row's asks would fill twice, or that two rows would fill with different things."""
    codings: dict[str, Any] = dict.fromkeys(taken, "taken")
    for asks in rows:
        columns = [column for ask in asks for column in _list_codings(ask)]
        yield from find_repeats(name for name, _coding in columns)
        yield from (name for name, coding in columns if codings.setdefault(name, coding) != coding)


def _list_codings(ask: Ask) -> Iterator[tuple[str, Any]]:
    for index, column in enumerate(ask.list_columns(ask.name)):
        yield column.name, (ask.kind, index == 0, ask.describe_coding(index))
    if isinstance(ask, Keyed) and ask.correct:
        yield f"{ask.name}_correct", "mark"
    if ask.shuffles:
        yield f"{ask.name}_order", "order"
