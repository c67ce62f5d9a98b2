"""Collects the files of tables and figures, and gives the template what it shows of each."""

import base64
from typing import Any

from analysis.blocks import Block, Chart, Table
from analysis.dataset.cells import write_csv
from analysis.figures.style import render
from analysis.report.latex import write_latex
from analysis.report.tables import print_table

FOLDED_ABOVE_ROWS = 30


class Printer:
    def __init__(self, stamp: str) -> None:
        # What was simulated, if anything. Every file says so, since it may travel without the report.
        self.stamp = stamp
        self.files: dict[str, bytes] = {}

    def print(self, block: Block) -> dict[str, Any]:
        shown = {"kind": type(block).__name__.lower(), **vars(block)}
        if isinstance(block, Table):
            return shown | self._print_table(block)
        return shown | self._print_chart(block) if isinstance(block, Chart) else shown

    def _print_table(self, table: Table) -> dict[str, Any]:
        printed, rows, title = print_table(table), table.rows, table.title
        if self.stamp:
            rows, title = rows.assign(simulated=self.stamp), f"{title} ({self.stamp.lower()})"
        latex = write_latex(title, table.name, printed, table.caption)
        self.files |= {
            f"tables/{table.name}.csv": write_csv(rows),
            f"tables/{table.name}.tex": latex.encode(),
        }
        return vars(printed) | {
            "rows": [list(zip(row, printed.is_text, strict=True)) for row in printed.rows],
            "headings": list(zip(printed.headings, printed.is_text, strict=True)),
            "is_folded": len(printed.rows) > FOLDED_ABOVE_ROWS,
        }

    def _print_chart(self, chart: Chart) -> dict[str, Any]:
        pictures = render(chart.panels, chart.columns, self.stamp)
        self.files |= {f"figures/{chart.name}.{suffix}": content for suffix, content in pictures.items()}
        return {"svg": base64.b64encode(pictures["svg"]).decode()}
