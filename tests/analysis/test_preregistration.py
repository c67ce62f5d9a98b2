"""Trying a plan before a study opens, and the document that goes with it."""

import subprocess
import sys

import pytest
from django.core.management import CommandError
from django.urls import reverse

from analysis import rehearsal
from analysis.exports import drop_exports, request_export
from analysis.power import curve
from analysis.tasks import build_export
from detectfakes.roles import RESEARCHERS
from experiments.admin.pages import find_page
from experiments.drafts.editing import save_study
from experiments.drafts.lifecycle import open_study
from experiments.models import Study
from tests.admin.helpers import Account
from tests.analysis.helpers import run
from tests.support.people import Person
from tests.support.studies import make_set, make_study

TYPO = [{"name": "typo", "formula": "correct ~ arm_tretment"}]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(rehearsal, "FEWEST_TRIALS", 1)
    monkeypatch.setattr(curve, "SMALLEST_POOL", 200)
    monkeypatch.setattr(curve, "LARGEST_POOL", 200)


@pytest.fixture
def researcher(db):
    return Account("researcher", RESEARCHERS)


def build(export):
    build_export(export.job_id)
    export.refresh_from_db()
    assert export.is_ready, export.job.error


def test_the_launch_page_leads_to_a_tried_plan_under_the_hash_that_the_study_opens_with(researcher):
    study = researcher.own(make_study("verdict-confidence", trials=6, draft=True))
    launch, page = find_page(study, "launch"), reverse("admin:analysis_export_plan", args=[study.pk])
    assert "Opening tries the planned analyses" in researcher.read(launch) and page in researcher.read(launch)
    assert "does not fit this study" in researcher.submit(page, effect="joy=0.1").text
    form = researcher.fill(page) | {"participants": 300, "effect": "awareness=0.1"}
    assert [researcher.post(page, form).status_code for _ in range(2)] == [302, 302]
    build(export := study.exports.get())
    assert "Every planned analysis ran" in researcher.read(launch)
    assert not study.participants.exists()

    open_study(study)
    drop_exports(study)
    document = researcher.read(reverse("admin:analysis_export_report", args=[study.pk, export.pk]))
    for fact in (study.protocol_id, study.analyses[0]["formula"], "What 300 people who finish", "80% power"):
        assert fact in document


def test_a_plan_that_cannot_be_fitted_is_named_until_it_changes(researcher, tmp_path):
    study = researcher.own(make_study("verdict-confidence", trials=4, draft=True, analyses=TYPO))
    researcher.submit(reverse("admin:analysis_export_plan", args=[study.pk]))
    build(study.exports.get())
    assert "There is no column" in researcher.read(find_page(study, "launch"))
    with pytest.raises(CommandError, match='There is no column "arm_tretment"'):
        run("preregister", study.slug, "--participants", 100, "--out", tmp_path)
    assert "failed on simulated people" in (tmp_path / "preregistration.html").read_text("utf-8")
    save_study({"analyses": [{"name": "typo", "formula": "correct ~ arm_treatment"}]}, study)
    assert "Opening tries the planned analyses" in researcher.read(find_page(study, "launch"))


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"formula": "corect ~ arm_treatment"}, 'no column "corect". The nearest is correct'),
        ({"formula": "correct ~ arm_treatment + transform"}, "transform never varies"),
        ({"formula": "correct ~ arm_treatment * is_fake", "where": "is_fake == 1"}, "is_fake never varies"),
        ({"formula": "correct ~ is_fake + arm_treatment | stimulus"}, "is_fake cannot be told apart"),
        ({"formula": "correct ~ arm_treatment", "where": "block == 'tset'"}, 'never "tset"'),
        ({"formula": "final_accuracy ~ updated_accuracy"}, "Every row lacks"),
    ],
)
def test_a_plan_that_fails_keeps_the_study_from_opening(db, plan, reason):
    study = make_study("verdict-confidence", trials=4, draft=True, analyses=[{"name": "main", **plan}])
    with pytest.raises(CommandError, match=reason):
        run("set_study_state", study.slug, "open")
    assert not Study.objects.get().is_frozen


def test_a_study_file_is_tried_too_and_a_failed_plan_is_frozen_only_on_request(db, tmp_path):
    study = make_study("verdict-confidence", trials=4, draft=True, analyses=TYPO)
    (file := tmp_path / "study.yaml").write_text(run("dump_study", study.slug)[0], "utf-8")
    with pytest.raises(CommandError, match="arm_tretment"):
        run("load_study", file, "--open")
    assert not Study.objects.get().is_frozen
    run("set_study_state", study.slug, "open", "--despite-plan")
    run("set_study_state", study.slug, "paused")
    run("set_study_state", study.slug, "open")
    assert Study.objects.get().state == "open"


def test_a_plan_may_use_what_only_a_browser_measures_and_what_fixed_effects_take_up(db):
    plan = {
        "name": "main",
        "formula": "correct ~ arm_treatment * is_fake + log(watched_ms) + replays | stimulus",
        "where": "is_flagged == 0 and hidden_ms == 0 and cohort == 'recruited'",
    }
    open_study(study := make_study("verdict-confidence", trials=4, draft=True, analyses=[plan]))
    assert study.is_frozen and not study.participants.exists()


def test_a_preset_leaves_out_the_analyses_that_it_has_too_few_trials_for(db):
    make_set(pairs=4)
    arguments = ("--preset", "survey", "--set", "clips", "--trials", 1, "--open")
    assert "It is left out of the plan" in run("create_study", "short", *arguments)[1]
    assert Study.objects.get().is_frozen and [each["name"] for each in Study.objects.get().analyses] == [
        "sharing"
    ]


def test_the_admin_opens_a_failed_plan_only_once_its_faults_have_been_shown(researcher):
    study = researcher.own(make_study("verdict-confidence", trials=4, draft=True))
    page = find_page(study, "open")
    assert "Every planned analysis ran" in researcher.read(page)
    stale = researcher.fill(page)
    save_study({"analyses": [{"name": "main", "formula": "correct ~ arm_treatment + transform"}]}, study)
    assert "has not opened" in researcher.post(page, stale).text
    assert not Study.objects.get().is_frozen
    assert "transform never varies" in researcher.read(page) and "study anyway" in researcher.read(page)
    researcher.submit(page)
    assert Study.objects.get().is_frozen


def test_a_web_process_rehearses_without_a_statistics_library():
    script = (
        "import sys, django; django.setup(); import analysis.launch, analysis.rehearsal; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "scipy"} & set(loaded.split())


def test_a_report_of_simulated_people_is_marked_though_someone_real_has_enrolled(researcher, monkeypatch):
    monkeypatch.setattr("analysis.report.building.build_report", lambda *arguments: {"report.html": b""})
    study = researcher.own(make_study("verdict-confidence", trials=2))
    run("simulate", study.slug, "--participants", 2)
    Person(study)
    build(request_export(study, "report"))
    results = researcher.read(reverse("admin:analysis_export_study", args=[study.pk]))
    assert "Only simulated people have answered" in results and "with simulated people" in results
    assert "Also report the simulated people" not in results
