"""Designs built from an empty draft in Chromium, then taken part in, and held against their export."""

import csv
from io import StringIO

import pytest
from django.utils import timezone

from analysis.dataset.export import export_study
from experiments.drafts.editing import describe_study
from experiments.drafts.presets import PRESETS
from experiments.models import Participant, Study
from stimuli.models import Rendition
from tests.admin.building import Builder, log_in
from tests.support.browsing import Visitor, write_clips
from tests.support.studies import make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.slow

MIXED = """
factors:
  - name: frame
    arms:
      - {name: control, change: {leaders.transforms: {inversion: 1}}}
      - {name: warned, weight: 2, change: {leaders.judge.title: "Is it fake?", pairs.feedback: false}}
  - {name: order, counterbalance: [leaders, pairs]}
steps:
  - name: habits
    kind: questionnaire
    ask:
      - {name: apps, kind: choices, label: "Which do you use?", options: [video, chat, news]}
      - {name: hours, kind: number, label: "How many hours?", show_if: apps = video}
  - name: leaders
    kind: block
    count: 2
    only: [group = leaders]
    model: detector
    transforms: {none: 1, occlusion: 2}
    within:
      - name: help
        arms:
          - {name: alone}
          - {name: advised, change: {judge.advice: verdict, judge.advice_source: A colleague}}
    screens:
      - name: judge
        ask:
          - {name: verdict, kind: real_or_fake}
          - {name: eerie, kind: scale, label: "How eerie?", points: 3}
  - {name: halfway, kind: page, title: Halfway, after_trial: 1}
  - name: pairs
    kind: block
    set: others
    layout: pair
    count: 1
    screens: [{name: pick, ask: [{name: which, kind: side}]}]
  - {name: tomorrow, kind: break, days: 1, text: See you.}
  - name: recall
    kind: block
    count: 2
    reuses: leaders
    feedback: false
    screens: [{name: rate, ask: [{name: seen, kind: choice, label: "Seen it?", options: [1 = Yes, 0 = No]}]}]
analyses:
  - {name: main, formula: correct ~ arm_frame * within_help, family: logit}
"""


def spread(name, value):
    """The cells in which an answer should be found."""
    if isinstance(value, dict):
        return {name if key == "verdict" else f"{name}_{key}": str(each) for key, each in value.items()}
    return {name: "|".join(value) if isinstance(value, list) else "" if value is None else str(value)}


def take_part(page, link):
    page.goto(link)
    visitor = Visitor(page, chosen={"apps": "video"})
    visitor.walk()
    if Participant.objects.filter(status="waiting").update(resumes_at=timezone.now()):
        page.goto(f"{link}&session=2")
        visitor.walk()
    return visitor.clicked


def check_export(study, clicked):
    files = export_study(study.slug, with_personal_data=True).files
    trials, [person] = (
        list(csv.DictReader(StringIO(files[name].decode("utf-8-sig"))))
        for name in ("trials.csv", "participants.csv")
    )
    shown = {each.url: each for each in Rendition.objects.select_related("stimulus")}
    by_trial, elsewhere = [], {}
    for each in clicked:
        cells = {}
        for name, value in each["responses"].items():
            cells |= spread(f"response_{name}" if each["videos"] else name, value)
        if not each["videos"]:
            elsewhere |= cells
        elif by_trial and by_trial[-1][0] == each["videos"] and not cells.keys() & by_trial[-1][1].keys():
            by_trial[-1][1].update(cells)
        else:
            by_trial.append((each["videos"], cells))
    assert {name: person[name] for name in elsewhere} == elsewhere
    assert person["status"] == "finished"
    assert len(trials) == sum(step.get("count", 0) + step.get("has_check", 0) for step in study.steps)
    for row, (urls, cells) in zip(trials, by_trial, strict=True):
        rendition = max((shown[url] for url in urls), key=lambda each: each.stimulus.is_fake)
        assert (row["stimulus"].split("/")[-1], row["transform"]) == (
            rendition.stimulus.name,
            rendition.transform,
        )
        assert cells and {name: row[name] for name in cells} == cells


# Between them these use every control that the other presets need.
@pytest.mark.parametrize("name", ["paper-single", "advice", "follow-up", "survey", "speech", "mixed"])
def test_a_design_is_built_from_an_empty_draft_and_exports_what_was_clicked(site, researcher, page, name):
    clips = make_set_for(name, pairs=8) if name in PRESETS else make_set(pairs=8)
    others = make_set("others", pairs=2)
    clips.stimuli.filter(family__in=[f"original{number}" for number in range(4)]).update(group="leaders")
    for each in (clips, others):
        each.members.add(researcher.user)
    if name == "mixed":
        model = make_design(MIXED, slug="model", draft=True)
        write_clips(Study(set=others))
    else:
        model = make_study(name, slug="model", trials=1 if name == "follow-up" else 2, draft=True)
    write_clips(model)
    wanted, errors = describe_study(model), log_in(page, researcher, site)
    # The participant's view has tests of its own, and would take most of the time here.
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["*/researchers/view.js"]})

    builder = Builder(page, site)
    builder.build("built", wanted)
    built = describe_study(Study.named("built"))
    for part in ("factors", "steps", "analyses"):
        assert built[part] == wanted[part]

    builder.open("3 Launch")
    builder.open("Open the study")
    builder.submit("Open the study anyway")
    clicked = take_part(page, f"{site}/s/built/?PROLIFIC_PID={'5f' * 12}")
    check_export(Study.named("built"), clicked)
    assert errors == []
