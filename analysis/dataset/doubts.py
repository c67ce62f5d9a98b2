"""Slips in tables that people made or edited: those that are mended, and those that get a remark."""

import re
from collections.abc import Container, Iterator, Sequence

import pandas as pd

from analysis.dataset.parsing import ARM_PREFIX, COLUMNS, WITHIN_PREFIX
from analysis.dataset.scores import RESPONSE
from analysis.wording import say_count
from detectfakes.headers import describe_lookalikes, refuse_misspelt
from detectfakes.tables import match_zeros

# The optional columns that decide which trials count and what they are compared by, and then the rest.
DECIDING = {
    "trials": ("transform", "role", "group", "cohort", "passed_check", "skipped"),
    "participants": ("cohort", "passed_check"),
    "stimuli": ("role", "group"),
}
FURTHER = {
    "trials": ("position", "response_s", "model_fake_percent", "updated_fake_percent", "others_fake_percent"),
    "predictions": ("model_is_simulated",),
}
# What stands under an id's header in a row of units or totals, or in a Markdown code fence.
NO_ID = ["", "-", "–", "```", "~~~", "Total", "TOTAL"]
PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
NUMBER_WITH_SEPARATORS = re.compile(r"-?\d{1,3}([.,\s]\d{3})+([.,]\d+)?")


def drop_strays(table: str, cells: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Without rows that are about nobody and nothing, such as units or a code fence; and a note of them."""
    if not set(keys) <= set(cells) or not (is_stray := cells[list(keys)].isin(NO_ID).all(axis=1)).any():
        return cells, []
    note = (
        f"Passed over in the {table}: {say_count(is_stray.sum(), 'row')} with no {' and no '.join(keys)}, "
        f"such as row {is_stray.idxmax()}."
    )
    return cells[~is_stray], [note]


def find_spoilt_numbers(table: pd.DataFrame, declared: Container[str]) -> Iterator[str]:
    """One odd cell makes a column of numbers into categories. The codebook has `declared` some columns."""
    for name, column in table.select_dtypes("category").items():
        if name in COLUMNS.names or name in declared or str(name).startswith((ARM_PREFIX, WITHIN_PREFIX)):
            continue
        texts = list(column.cat.categories)
        odd = [text for text in texts if not PLAIN_NUMBER.fullmatch(text)]
        words = [text for text in odd if not NUMBER_WITH_SEPARATORS.fullmatch(text)]
        if odd and 2 * len(words) < len(texts):
            yield f'{name} is read as categories, not numbers, since it holds "{odd[0][:80]}".'


def check_headers(table: str, cells: pd.DataFrame) -> list[str]:
    """Refuse a header that is a slip for one of ours, and remark on any that may be one."""
    ours = (*DECIDING.get(table, ()), *FURTHER.get(table, ()))
    headers = [
        name
        for name in cells
        if name in ours or (name not in COLUMNS.names and name.partition("_")[0] not in COLUMNS.prefixes)
    ]
    headers = [name for name in headers if not RESPONSE.fullmatch(name)]
    refuse_misspelt(headers, DECIDING.get(table, ()))
    return describe_lookalikes(headers, ours)


def restore_zeros(cells: pd.DataFrame, trials: pd.DataFrame) -> None:
    """Spell a table's ids as the trials do, if only one of the files has been through a spreadsheet."""
    for key, sources in {"participant": ["participant"], "stimulus": ["stimulus", "original"]}.items():
        if key in cells:
            known = (name for source in sources if source in trials for name in trials[source].unique())
            if matches := match_zeros(cells[key].unique(), known):
                cells[key] = cells[key].astype("str").replace(matches)


def find_unlisted(in_trials: pd.Series, listed: pd.Series, file_name: str) -> Iterator[str]:
    if unlisted := sorted(set(in_trials.dropna().unique()) - set(listed)):
        yield (
            f"{file_name} has no row for {len(unlisted):,} of the ids in trials.csv, such as "
            f'"{unlisted[0]}". Check that both files spell them alike.'
        )


def find_conflicts(table: pd.DataFrame, key: str, file_name: str) -> Iterator[str]:
    keys = table.dropna(subset=key).drop_duplicates()[key]
    if (repeated := keys[keys.duplicated()]).size:
        yield f'{file_name} has differing rows for one {key}, such as "{repeated.iloc[0]}". The first counts.'
