"""Runs every analysis, and writes what they yield as the files of a report."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.template.loader import render_to_string
from tqdm import tqdm

from analysis.analyses import ANALYSES
from analysis.blocks import Absent, Block, Finding, Table, attempt
from analysis.dataset.predictions import UNNAMED_MODEL
from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Sample
from analysis.evidence import Evidence
from analysis.publishing import Files, publish
from analysis.report.methods import list_simulated, write_methods
from analysis.report.printer import Printer
from analysis.report.summary import compose_figure_2, list_headlines

RESULTS_FILE = "results.json"

Sections = dict[str, list[Block]]


def run_analyses(evidence: Evidence) -> Sections:
    progress = tqdm(ANALYSES.items(), "Analysing", leave=False)
    return {name: list(attempt("", analyse(evidence))) for name, (_, analyse) in progress}


def build_report(dataset: Dataset, sample: Sample, model_accuracy: float | None = None) -> dict[str, bytes]:
    evidence = Evidence(dataset, sample, model_accuracy)
    sections, simulated = run_analyses(evidence), list_simulated(evidence)
    about = {"title": dataset.name, "simulated": simulated, "methods": write_methods(evidence)}
    printer = Printer(stamp=", ".join(simulated).capitalize())
    page = render_to_string("analysis/report.html", about | _print_page(evidence, sections, printer))
    results = json.dumps(about | _gather_results(sections) | {"files": list(printer.files)}, indent=1)
    return printer.files | {RESULTS_FILE: results.encode(), "report.html": page.encode()}


def _print_page(evidence: Evidence, sections: Sections, printer: Printer) -> dict[str, Any]:
    blocks = [block for section in sections.values() for block in section]
    names_model = evidence.model != UNNAMED_MODEL and evidence.model_accuracy is None
    return {
        "study": evidence.dataset.study,
        "model": evidence.model if names_model else "",
        "condition": evidence.sample.condition,
        "has_cohorts": len(evidence.cohorts) > 1,
        "headlines": list_headlines(blocks, evidence.cohorts),
        "overview": printer.print(figure) if (figure := compose_figure_2(blocks)) else None,
        "sections": [
            {"name": name, "title": ANALYSES[name][0], "blocks": list(map(printer.print, section))}
            for name, section in tqdm(sections.items(), "Drawing", leave=False)
        ],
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
