"""Runs every analysis, and writes what they yield as the files of a report."""

import base64
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from tqdm import tqdm

from analysis.analyses import ANALYSES
from analysis.blocks import Absent, Block, Chart, Finding, Table, attempt
from analysis.dataset.cells import write_csv
from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Sample
from analysis.evidence import Evidence
from analysis.figures.style import render
from analysis.publishing import Files, publish
from analysis.report.latex import write_latex
from analysis.report.methods import list_simulated, write_methods
from analysis.report.tables import print_table
from analysis.wording import say_list

RESULTS_FILE = "results.json"
FOLDED_ABOVE_ROWS = 30
FIGURE_2 = {
    "2a": "A. People, crowds and the model",
    "2b": "B. Each video",
    "2c": "C. The gain from updating",
    "2d": "D. ROC curves",
}

Sections = dict[str, list[Block]]


def run_analyses(evidence: Evidence) -> Sections:
    progress = tqdm(ANALYSES.items(), "Analysing", leave=False)
    return {name: list(attempt("", analyse(evidence))) for name, (_, analyse) in progress}


def build_report(dataset: Dataset, sample: Sample, model_accuracy: float | None = None) -> dict[str, bytes]:
    evidence = Evidence(dataset, sample, model_accuracy)
    sections, simulated, methods = run_analyses(evidence), list_simulated(evidence), write_methods(evidence)
    blocks = [block for section in sections.values() for block in section]
    headlines = [block for block in blocks if isinstance(block, Finding) and block.is_headline]
    printer = Printer(stamp=", ".join(simulated).capitalize())
    page = {
        "title": dataset.name,
        "study": dataset.study,
        "today": timezone.now(),
        "simulated": simulated,
        "model": evidence.model if len(dataset.predictions) and model_accuracy is None else "",
        "condition": sample.condition,
        "headlines": [
            (cohort, [each.text for each in headlines if each.cohort == cohort])
            for cohort in evidence.cohorts
        ],
        "has_cohorts": len(evidence.cohorts) > 1,
        "overview": list(map(printer.print, _compose_figure_2(blocks))),
        "sections": [
            {"name": name, "title": ANALYSES[name][0], "blocks": list(map(printer.print, section))}
            for name, section in tqdm(sections.items(), "Drawing", leave=False)
        ],
        "methods": methods,
    }
    results = {
        "title": dataset.name,
        "simulated": list(simulated),
        "methods": methods,
        **_gather_results(sections),
    }
    results["files"] = list(printer.files)
    return printer.files | {
        RESULTS_FILE: json.dumps(results, indent=1, ensure_ascii=False).encode(),
        "report.html": render_to_string("analysis/report.html", page).encode(),
    }


def publish_report(files: Files, folder: Path) -> None:
    """An earlier report's tables and figures go, so that none is mistaken for part of this one."""
    earlier: set[str] = set()
    with suppress(OSError, ValueError, TypeError, KeyError):
        earlier = set(json.loads((folder / RESULTS_FILE).read_bytes())["files"])
    publish(files, folder)
    for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
        if path.relative_to(folder).as_posix() in earlier - set(files):
            path.unlink()


def _compose_figure_2(blocks: list[Block]) -> list[Chart]:
    charts = {
        block.name.split("_")[1]: block
        for block in blocks
        if isinstance(block, Chart) and block.name.startswith("figure_2")
    }
    if len(charts) < len(FIGURE_2):
        return []
    firsts = {title: next(iter(charts[part].panels.items())) for part, title in FIGURE_2.items()}
    cohorts = say_list(dict.fromkeys(cohort for cohort, _ in firsts.values() if cohort))
    caption = f"The paper’s Figure 2; each panel’s section explains it. The cohort in B to D: {cohorts}."
    return [
        Chart(
            "figure_2", "The study at a glance", caption, {title: draw for title, (_, draw) in firsts.items()}
        )
    ]


def _gather_results(sections: Sections) -> dict[str, Any]:
    results: dict[str, Any] = {"findings": [], "absent": [], "tables": {}}
    for name, blocks in sections.items():
        for block in blocks:
            match block:
                case Finding():
                    results["findings"].append({"cohort": block.cohort, "text": block.text})
                case Absent():
                    results["absent"].append({"section": name, "part": block.title, "reason": block.reason})
                case Table():
                    results["tables"][block.name] = (
                        block.rows.astype(object).where(block.rows.notna(), None).to_dict("records")
                    )
    return results


class Printer:
    """Collects the files of tables and figures, and gives the template what it shows of each."""

    def __init__(self, stamp: str) -> None:
        self.stamp = stamp
        self.files: dict[str, bytes] = {}

    def print(self, block: Block) -> dict[str, Any]:
        kind = type(block).__name__.lower()
        shown = {"kind": kind, **vars(block)}
        if isinstance(block, Table):
            return shown | self._print_table(block)
        return shown | self._print_chart(block) if isinstance(block, Chart) else shown

    def _print_table(self, table: Table) -> dict[str, Any]:
        printed, title = (
            print_table(table),
            f"{table.title} ({self.stamp.lower()})" if self.stamp else table.title,
        )
        self.files[f"tables/{table.name}.csv"] = write_csv(table.rows)
        self.files[f"tables/{table.name}.tex"] = write_latex(
            title, table.name, printed, table.caption
        ).encode()
        rows = [list(zip(row, printed.is_text, strict=True)) for row in printed.rows]
        headings = list(zip(printed.headings, printed.is_text, strict=True))
        return vars(printed) | {
            "rows": rows,
            "headings": headings,
            "is_folded": len(rows) > FOLDED_ABOVE_ROWS,
        }

    def _print_chart(self, chart: Chart) -> dict[str, Any]:
        pictures = render(chart.panels, chart.columns, self.stamp)
        self.files |= {f"figures/{chart.name}.{suffix}": content for suffix, content in pictures.items()}
        return {"svg": base64.b64encode(pictures["svg"]).decode()}
