"""Reads formulas and conditions as syntax trees. They are walked, never evaluated."""

import ast
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING

from detectfakes.errors import InputError
from detectfakes.headers import header_key, normalise_header

# The admin checks formulas, and a web process loads no pandas.
if TYPE_CHECKING:
    import pandas as pd

MAX_CHARACTERS = 2000
MAX_NODES = 500
QUOTED = re.compile(r"""(`[^`]*`|"[^"]*"|'[^']*')""")
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


def parse_expression(text: str, spellings: Mapping[str, str]) -> ast.expr:
    """Parse `text`, having replaced each pattern in `spellings` wherever it is outside quotes."""
    check_length(text)
    pieces = [_respell(piece, spellings) for piece in QUOTED.split(text.translate(STRAIGHT_QUOTES))]
    try:
        tree = ast.parse(f"({''.join(pieces)})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f'Cannot read "{text.strip()}". Put text in quotes, and a column name with spaces in `backticks`.'
        ) from None
    if sum(1 for _ in ast.walk(tree)) > MAX_NODES:
        raise InputError("That expression has too many parts. Shorten it.")
    return tree


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An expression may have at most {MAX_CHARACTERS:,} characters.")


def _respell(piece: str, spellings: Mapping[str, str]) -> str:
    if piece.startswith("`"):
        return f" _column({piece[1:-1]!r}) "
    if not QUOTED.fullmatch(piece):
        for pattern, replacement in spellings.items():
            piece = re.sub(pattern, replacement, piece)
    return piece


def read_name(node: ast.expr) -> str | None:
    """The column that a bare or backticked name stands for."""
    match node:
        case ast.Name(name) | ast.Call(ast.Name("_column"), [ast.Constant(str(name))]):
            return name
    return None


def find_column(rows: "pd.DataFrame", name: str) -> "pd.Series":
    alike = (column for column in rows if header_key(column) == header_key(name))
    for spelling in (name, normalise_header(name), *alike):
        if spelling in rows:
            return rows[spelling]
    if near := get_close_matches(normalise_header(name), list(rows.columns), n=1, cutoff=0.85):
        raise InputError(f'There is no column "{name}". The nearest is {near[0]}.')
    raise InputError(f'There is no column "{name}". The columns are: {", ".join(rows.columns)}.')
