"""The top of a report: each cohort's headline findings, and the paper's Figure 2 in one piece."""

from collections.abc import Iterable, Sequence

from analysis.blocks import Block, Chart, Finding
from analysis.wording import say_list

FIGURE_2 = {
    "figure_2a_performance": "A. People, crowds and the model",
    "figure_2b_videos": "B. Each video",
    "figure_2c_updating": "C. The gain from updating",
    "figure_2d_roc": "D. ROC curves",
}


def list_headlines(blocks: Sequence[Block], cohorts: Iterable[str]) -> list[tuple[str, list[str]]]:
    headlines = [block for block in blocks if isinstance(block, Finding) and block.is_headline]
    return [(cohort, [each.text for each in headlines if each.cohort == cohort]) for cohort in cohorts]


def compose_figure_2(blocks: Sequence[Block]) -> Chart | None:
    charts = {block.name: block for block in blocks if isinstance(block, Chart)}
    if not charts.keys() >= FIGURE_2.keys():
        return None
    firsts = {title: next(iter(charts[name].panels.items())) for name, title in FIGURE_2.items()}
    cohorts = say_list(dict.fromkeys(cohort for cohort, _ in firsts.values() if cohort))
    caption = f"The paper’s Figure 2; each panel’s section explains it. The cohort in B to D: {cohorts}."
    panels = {title: draw for title, (_, draw) in firsts.items()}
    return Chart("figure_2", "The study at a glance", caption, panels)
