"""A table in LaTeX. It needs only the booktabs package."""

from collections.abc import Iterator
from itertools import zip_longest

from analysis.report.tables import Printed

ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After the \\ that ends a row, these would be read as its options.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "′": "$'$",
        "²": r"\textsuperscript{2}",
        "√": r"$\surd$",
    }
)


def escape(text: str) -> str:
    return text.translate(ESCAPES)


def write_latex(title: str, label: str, table: Printed, caption: str) -> str:
    alignment = "".join("l" if is_text else "r" for is_text in table.is_text)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize",
        rf"\caption{{{escape(title)}}}\label{{tab:{label.replace('_', '-')}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *_write_headings(table),
        r"\midrule",
        *(line for row in table.rows for line in _write_row(row)),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\par\smallskip\raggedright {escape(' '.join([caption, *table.notes]))}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _write_headings(table: Printed) -> Iterator[str]:
    if table.spans:
        yield (
            " & ".join(rf"\multicolumn{{{width}}}{{c}}{{{escape(text)}}}" for text, width in table.spans)
            + r" \\"
        )
    yield from _write_row(table.headings)


def _write_row(cells: list[str]) -> Iterator[str]:
    """A cell of several lines, such as an estimate above its errors, becomes several rows."""
    for line in zip_longest(*(cell.split("\n") for cell in cells), fillvalue=""):
        yield " & ".join(map(escape, line)) + r" \\"
