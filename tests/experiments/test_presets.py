"""Every preset fits a set, gives nothing away to a blind guesser, and goes through to its export."""

import csv
import re
from io import StringIO
from random import Random

import pytest
from django.core.management import CommandError, call_command

from analysis.dataset.export import export_study
from experiments.assignment.guessers import find_leaks, list_distinct_routes, measure_edges
from experiments.drafts.checklist import run_checklist
from experiments.drafts.files import write_study_file
from experiments.drafts.pool import find_pool
from experiments.drafts.presets import PRESETS
from experiments.drafts.protocols import load_design
from experiments.models import Study
from tests.support.studies import make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db
COLUMNS = {
    "paper-single": {"arm_emotion": {"control", "anger"}, "block": {"trials"}},
    "paper-pairs": {"arm_reflection": {"control", "slow_down"}},
    "verdict-confidence": {"arm_treatment": {"control", "awareness", "incentive"}, "says_fake": {"0", "1"}},
    "advice": {"arm_advice": {"control", "before", "after"}, "advice": {"none", "before", "after"}},
    "training": {"arm_training": {"control", "feedback"}, "block": {"pretest", "training", "posttest"}},
    "follow-up": {"block": {"pretest", "training", "posttest", "retest"}, "session": {"1", "2"}},
    "survey": {"response_share": {"0", "1"}},
    "faces": {"within_display_s": {"1", "5", "0", ""}, "block": {"judge", "rate"}, "medium": {"image"}},
    "speech": {"arm_layout": {"single", "pair"}, "medium": {"audio"}},
    "modalities": {"arm_base_rate": {"low", "high"}, "medium": {"video", "audio", "text"}},
}


def create(preset, *arguments):
    model = ["--model", "detector"] if PRESETS[preset].takes_model else []
    output = StringIO()
    call_command(
        "create_study",
        "s",
        "--preset",
        preset,
        "--set",
        "clips",
        *model,
        *arguments,
        stdout=output,
        stderr=output,
    )
    return output.getvalue()


def read_table(name, slug="s"):
    return list(csv.DictReader(StringIO(export_study(slug).files[name].decode("utf-8-sig"))))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_fits_a_small_set_and_exports_its_conditions(preset):
    make_set_for(preset, pairs=4, reals=3, fakes=3)
    create(preset, "--open")
    call_command("simulate", "s", participants=12, stdout=StringIO())
    trials = read_table("trials.csv")
    assert {name: {row[name] for row in trials} for name in COLUMNS[preset]} == COLUMNS[preset]
    assert {row["status"] for row in read_table("participants.csv")} == {"finished"}
    study = Study.named("s")
    assert [
        each.text
        for each in run_checklist(study, find_pool(study))
        if each.page == "design" and each.level != "warning"
    ] == []


@pytest.mark.parametrize("preset", PRESETS)
def test_blind_guessers_score_chance_on_every_preset(preset):
    design = load_design(make_study(preset, make_set_for(preset, pairs=25, reals=15, fakes=15)).protocol_id)
    for route in list_distinct_routes(design):
        # With no truth told there is little to learn from, and fewer trials show it.
        trials = 12_000 if any(each.tells_truth for each in route.rounds) else 3000
        edges = measure_edges(design, route, Random(preset), trials)
        assert edges
        assert [edge for edge in edges if edge.exceeds(1)] == []


def test_a_set_that_runs_out_of_a_label_shortens_the_preset_and_a_longer_design_is_told_so():
    make_set(pairs=0, reals=10, fakes=10)
    output = create("paper-single", "--open")
    design = load_design(Study.named("s").protocol_id)
    assert "never looks" not in output
    assert f'"trials" has {design.blocks[0].count} of the usual 20 trials' in output
    assert 10 <= design.blocks[0].count < 18
    assert find_leaks(design) == []

    study = make_study(slug="long", trials=20, draft=True)
    [finding] = [each.text for each in run_checklist(study, find_pool(study)) if "never looks" in each.text]
    # On average the last 3.5 of the 20 trials are forced, which is worth 8.8 points.
    assert "by 9 points" in finding
    assert "Add stimuli, use fewer trials, or turn feedback off" in finding


def test_a_preset_is_shortened_until_each_arm_gets_its_share_of_fakes():
    make_set_for("modalities", pairs=0, reals=16, fakes=16)
    assert "cannot be met" not in create("modalities", "--open")
    assert {block.count for block in load_design(Study.named("s").protocol_id).met_blocks} == {20}


@pytest.mark.parametrize("preset", ["paper-single", "paper-pairs", "verdict-confidence", "training"])
def test_a_preset_on_images_never_speaks_of_videos(preset):
    study = make_study(preset, make_set_for("faces", pairs=6), draft=True)
    assert not re.search("video|watch", write_study_file(study), re.IGNORECASE)


def test_a_study_from_the_command_admits_recruits_alone_and_prints_its_checklist(settings):
    make_set()
    settings.SITE_URL = "https://lab.example.org"
    output = create("paper-single", "--open")
    assert Study.named("s").admitted_cohorts == ["recruited"]
    assert "Missing: There is no completion code" in output
    assert "dump_study s --with-codes" in output
    assert "shortened" not in output
    assert "https://lab.example.org/s/s/?PROLIFIC_PID=" in output


def test_the_commands_checklist_has_the_confound_audit():
    stimuli = make_set().stimuli
    same = {"duration_s": 1, "width": 64, "height": 48, "frame_rate": 24, "loudness_db": -20}
    for is_fake in (True, False):
        measured = same | {"has_sound": is_fake, "sharpness": 1, "brightness_percent": 50}
        stimuli.filter(is_fake=is_fake).update(measurements=measured)
    assert "Warning: Sound gives the label away" in create("paper-single", "--open")


def test_a_study_from_the_command_admits_anyone_if_asked():
    make_set()
    assert "can see the answers first" in create("paper-single", "--admit-anyone")
    assert Study.named("s").admitted_cohorts == ["recruited", "organic"]


@pytest.mark.parametrize(
    ("preset", "cause"),
    [("advice", "needs a model"), ("faces", "a set of images"), ("modalities", "sound and transcripts")],
)
def test_a_preset_says_what_it_needs(preset, cause):
    make_set()
    with pytest.raises(CommandError, match=cause):
        call_command("create_study", "s", "--preset", preset, "--set", "clips")
    assert not Study.objects.exists()


def test_the_survey_exports_each_persons_age_and_scale_score():
    make_set()
    create("survey")
    call_command("simulate", "s", participants=10, stdout=StringIO())
    for row in read_table("participants.csv"):
        items = [
            6 - int(row[f"trust_{n}"]) if n in (2, 5, 7, 10) else int(row[f"trust_{n}"]) for n in range(1, 11)
        ]
        assert float(row["trust"]) == pytest.approx(sum(items) / 10)
        assert int(row["age"]) >= 18
        assert int(row["quiz"]) == sum(
            int(row[f"quiz_{name}_correct"]) for name in ("meaning", "search", "voice")
        )
    assert "response_why" not in read_table("trials.csv")[0]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"formula": "correct transform"}, "~"),
        ({"formula": "correct ~ 1", "where": "arm_mood == 'sad'"}, "column arm_mood"),
    ],
)
def test_the_checklist_catches_a_slip_in_a_planned_analysis(plan, cause):
    study = make_study("training", draft=True, analyses=[{"name": "main", **plan}])
    [text] = [each.text for each in run_checklist(study, find_pool(study)) if "planned analysis" in each.text]
    assert cause in text
