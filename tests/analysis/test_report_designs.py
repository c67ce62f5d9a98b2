"""The report follows the design: on every preset, and on designs that no preset has."""

import json
import re
from random import Random

import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import storages
from matplotlib.figure import Figure
from PIL import Image
from pytest import approx

from analysis.analyses import marks
from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Table
from analysis.analyses.planned import run_plan
from analysis.dataset.description import describe_design
from analysis.dataset.rehearsal import read_rehearsal
from analysis.dataset.sample import Choices, draw_sample
from analysis.figures import style
from analysis.management.sources import read_source
from analysis.rehearsal import rehearse
from analysis.report.building import build_report, run_analyses
from analysis.statistics import crowds
from experiments.drafts.editing import save_study
from experiments.drafts.lifecycle import open_study
from experiments.drafts.presets import PRESETS
from experiments.drafts.protocols import load_design
from experiments.fieldwork.monitoring.overview import survey
from experiments.models import CrowdSummary
from experiments.protocol.steps import PlannedAnalysis
from experiments.runs.crowd import refresh_crowd
from stimuli.models import Prediction, Rendition
from stimuli.scoring import FAILED_CHECK
from tests.analysis.helpers import analyse, make_trials, pick, run, run_regress
from tests.experiments.test_any_design import draw_design, make_sets
from tests.support.studies import add_model, make_design, make_set, make_set_for, make_study

MIXTURE = """
factors:
  - name: order
    arms: [{name: singles_first}, {name: pairs_first, order: [pairs, singles]}]
steps:
  - name: about
    kind: questionnaire
    ask:
      - {name: gender, kind: choice, options: [1 = Woman, 2 = Man, 3 = Another, 4 = Unsure]}
      - {name: mood, kind: choice, options: [1 = Low, 2, 3, 4, 5 = High, Prefer not to say]}
      - {name: voted, kind: choice, options: ["yes = I did", "no = I did not"]}
      - {name: sites, kind: choices, options: [News, Films]}
  - name: singles
    kind: block
    count: 4
    model: detector
    within:
      - name: help
        arms: [{name: control}, {name: advised, change: {judge.advice: verdict}}]
    screens: [{name: judge, ask: [{name: verdict, kind: real_or_fake, dont_know: true, confidence: 3}]}]
  - name: pairs
    kind: block
    layout: pair
    count: 3
    model: detector
    screens:
      - {name: judge, ask: [{name: side, kind: side}]}
      - {name: again, advice: verdict, ask: [{name: side_again, kind: side}]}
  - {name: tomorrow, kind: break, days: 1}
  - name: rate
    kind: block
    count: 2
    screens:
      - {name: rate, ask: [{name: liking, kind: scale}, {name: cue, kind: choice, options: [Eyes, Mouth]}]}
      - {name: mark, ask: [{name: where, kind: point}]}
"""
EVERYWHERE = {"planned", "individuals", "sensitivity", "crowd", "sample"}
SECTIONS = {
    "paper-single": {"conditions", "interactions", "updating", "calibration", "confidence", "ratings"},
    "paper-pairs": {"conditions", "interactions", "ratings"},
    "verdict-confidence": {"conditions", "confidence", "ratings"},
    "advice": {"conditions", "updating", "calibration", "confidence"},
    "training": {"conditions", "change", "confidence", "ratings"},
    "follow-up": {"conditions", "change", "confidence", "ratings"},
    "survey": {"ratings"},
    "faces": {"conditions", "ratings"},
    "speech": {"conditions"},
    "modalities": {"conditions", "interactions", "calibration", "confidence"},
}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(style, "PRINT_DPI", 30)
    monkeypatch.setattr(crowds, "DRAWS", 20)


def try_out(study, people):
    dataset = read_rehearsal(rehearse(study, study.protocol_id, people))
    return dataset, draw_sample(dataset, Choices())


def read_evidence(study):
    dataset = read_source(study.slug)
    return Evidence(dataset, draw_sample(dataset, Choices()))


def list_outputs(dataset, sample, kind):
    sections = run_analyses(Evidence(dataset, sample))
    return [each for outputs in sections.values() for each in outputs if isinstance(each, kind)]


def describe(study):
    return describe_design(load_design(study.protocol_id))


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_fits_its_plan_and_has_only_the_sections_that_it_supports(db, preset):
    study = make_study(preset, make_set_for(preset, pairs=30), trials=6, admits_organic=False)
    sections = run_analyses(Evidence(*try_out(study, 48)))
    assert [type(each) for each in sections["planned"]] == [Table] * len(study.analyses)
    assert set(sections) >= EVERYWHERE
    assert set(sections) & set().union(*SECTIONS.values(), ["marks"]) == SECTIONS[preset]


def test_a_mixture_of_tasks_advice_sessions_and_asks_is_reported_part_by_part(db):
    study = make_design(MIXTURE, make_set(pairs=12, check=False), admits_organic=False)
    dataset, sample = try_out(study, 30)
    tables = {each.name: each.rows for each in list_outputs(dataset, sample, Table)}
    trials, people = dataset.trials, dataset.participants

    assert dict(tables["individuals"][["cohort", "trials"]].values) == {"real or fake": 120, "pairs": 90}
    assert tables["individuals"]["mean_accuracy"].isna().all()
    assert not {"calibration", "confidence_bands", "voting_rules", "overconfidence"} & set(tables)
    advised = pick(tables["conditions"], cohort="block singles", condition="help: advised")
    assert advised["share_correct"] == approx(trials["correct"][trials["within_help"] == "advised"].mean())
    assert pick(tables["updating"], cohort="pairs")["share_correct_after"] == approx(
        trials["updated_correct"].mean()
    )
    assert set(tables["reliance"]["cohort"]) == {"real or fake", "pairs"}
    assert tables["returns"]["came_back"].sum() == 30

    assert set(tables["ratings"]["question"]) == {"mood"}
    numbers = pd.to_numeric(people["mood"].astype("str"), errors="coerce")
    assert pick(tables["ratings"], arm="everyone")["mean"] == approx(numbers.mean())
    counts = tables["questions"].groupby("question")["value"].agg(set)
    assert counts["voted"] == {"I did", "I did not"} and "Woman" in counts["gender"]
    assert {"sites news", "sites films"} < set(counts.index)
    assert pick(tables["trial_ratings"], question="liking", condition="everyone")["trials"] == 60
    assert tables["trial_choices"]["answers"].sum() == 60

    assert tables["marks_where"]["marks"].sum() == 60 and set(tables["trial_ratings"]["question"]) == {
        "liking",
        "verdict confidence",
    }

    methods = dataset.study["methods"]
    assert "In “pairs first”, the order was “pairs”, then “singles”." in methods
    assert "On trials at the help level “advised”, people saw the prediction" in methods
    assert "answered real, don’t know or fake, with their confidence from 1 to 3" in methods


def test_a_study_with_no_verdict_has_a_report_in_its_own_mediums_words(db):
    steps = "steps: [{name: a, kind: block, count: 3, screens: [{name: b, ask: [{name: c, kind: scale}]}]}]"
    study = make_design(steps, make_set_for("speech", pairs=4), admits_organic=False)
    files = build_report(*try_out(study, 10))
    results, page = json.loads(files["results.json"]), files["report.html"].decode()
    assert set(results["tables"]) == {"trial_ratings", "response_times", "replays", "participants"}
    assert "3 recordings" in page and not re.search("video|model|paper", page, re.IGNORECASE)


def test_a_study_with_no_model_is_not_compared_with_the_sets_simulated_one(db):
    stimulus_set = make_set(pairs=6)
    stimulus_set.detection_models.update(is_simulated=True)
    study = make_study("verdict-confidence", stimulus_set, trials=4, admits_organic=False)
    run("simulate", study.slug, "--participants", 6)
    assert not read_evidence(study).has_model
    add_model(stimulus_set, "real")
    evidence = read_evidence(study)
    assert {name: set(rows["transform"]) for name, rows in evidence.models.items()} == {"real": {"none"}}


def test_the_methods_say_what_each_arm_met(db):
    advice = describe(make_study("advice"))
    assert [sentence.split(",")[0] for sentence in advice.split(". ") if "prediction" in sentence] == [
        "In the advice arm “before”",
        "In the advice arm “after”",
    ]
    assert "In the advice arms “before” and “after”, people read the page “You will have some help”" in advice
    modalities = describe(make_study("modalities", make_set_for("modalities", name="speeches"), "other"))
    assert "In the base rate arm “low”, the share of fakes was set at 20%." in modalities
    assert "In the base rate arm “high”, the share of fakes was set at 80%." in modalities
    assert "50%" not in modalities and "stated" not in modalities and "_" not in modalities


def test_a_plan_keeps_its_own_sample_and_says_when_it_cannot_be_fitted(db):
    formula = "correct ~ arm_treatment + (1 | participant)"
    plans = [
        {"name": "fakes", "formula": formula, "where": "is_fake == 1", "equivalence": 0.5},
        {"name": "typo", "formula": "correct ~ arm_tretment"},
    ]
    study = make_study("verdict-confidence", trials=4, analyses=plans)
    run("simulate", study.slug, "--participants", 24)
    tables, absent = analyse(study.slug, where="position > 2")
    expected = run_regress(study.slug, formula, "--where", "is_fake == 1", "--equivalence", 0.5)["terms"]
    ours = pick(tables["planned_fakes"], term="arm_treatment[T.awareness]")
    for name in ("estimate", "se", "p_equivalence"):
        assert ours[name] == approx(expected[ours["term"]][name])
    assert "arm_tretment" in absent["Typo"]
    [table] = run_plan(read_source(study.slug), PlannedAnalysis(**plans[0]))
    assert "points (" in table.lead[0] and "within ±50 points" in table.lead[0]


def test_amendments_are_listed_with_those_who_met_them(db):
    study = make_study("verdict-confidence", trials=2, analyses=[])
    run("simulate", study.slug, "--participants", 3)
    old, study = study.debrief, save_study({"debrief": "Thank you."}, study, reason="It was too long")
    run("simulate", study.slug, "--participants", 2)
    row = analyse(study.slug)[0]["amendments"].iloc[0]
    assert list(row[["revision", "reason", "participants", "before", "after"]]) == [
        *(2, "It was too long", 2),
        *(old, "Thank you."),
    ]


def test_arms_that_differ_in_advice_are_compared_by_final_verdicts(save):
    trials = make_trials().assign(transform="none").rename(columns={"arm_emotion": "arm_aid"})
    is_advised = trials["arm_aid"] != "control"
    trials["updated_fake_percent"] = (100 * trials["is_fake"]).where(is_advised)
    trials["model_fake_percent"] = trials["model_fake_percent"].where(is_advised)
    tables, _ = analyse(save(trials))
    assert pick(tables["conditions"], condition="aid: anger")["share_correct"] == 1
    effect = pick(tables["table_1"], videos="all")
    assert effect["estimate"] == approx(1 - effect["control_mean"])
    assert pick(tables["confusion"], condition="aid: anger")["fake_called_real"] == 0


def test_no_other_arm_stands_in_for_a_control_that_saw_no_fakes(save):
    trials = make_trials(people=30).assign(transform="none")
    trials["arm_emotion"] = np.array(["control", "anger", "joy"])[trials.index // 12 % 3]
    tables, _ = analyse(save(trials.query("arm_emotion != 'control' or is_fake == 0")))
    assert set(tables["table_1"]["videos"]) == {"all", "real"}
    assert "No result for fake. It has no control trials." in tables["table_1"].attrs["gaps"][0]
    assert tables["sensitivity"]["difference"].isna().all()


def test_weight_of_advice_and_overconfidence_by_hand(save):
    answers = {"fake_percent": [20, 40, 90, 80], "model_fake_percent": [80, 60, 90, 20]}
    trials = make_trials(people=1, videos=4).assign(
        is_fake=1, **answers, updated_fake_percent=[50, 70, 95, 90]
    )
    tables, _ = analyse(save(trials.assign(transform="none")))
    weights = tables["weight_of_advice"].set_index("model_was")
    assert dict(weights["weight_of_advice"]) == approx({"any": 0.5, "right": 0.75, "wrong": 0})
    assert dict(weights["share_switched"]) == approx({"any": 1 / 3, "right": 0.5, "wrong": 0})
    assert dict(tables["reliance"][["model_was", "share_agreed"]].values) == approx(
        {"right": 2 / 3, "wrong": 0}
    )
    assert tables["overconfidence"]["overconfidence"].item() == approx((80 + 60 + 90 + 80) / 4 - 50)


def test_change_counts_only_people_in_both_blocks_and_returns_are_by_arm(save):
    trials = make_trials().assign(transform="none", session=lambda rows: 1 + (rows["position"] > 6))
    trials["block"] = trials["session"].map({1: "first", 2: "again"})
    trials = trials.query("session == 1 or arm_emotion == 'control' or index >= 360")
    tables, _ = analyse(save(trials))
    stayed = trials.query("arm_emotion == 'anger' and index >= 360")
    shares = ((stayed["fake_percent"] - 50) * (2 * stayed["is_fake"] - 1) > 0).groupby(stayed["block"]).mean()
    anger = pick(tables["change"], block="again", condition="emotion: anger")
    assert [anger["participants"], anger["change"]] == approx([5, 100 * (shares["again"] - shares["first"])])
    assert list(tables["returns"]["came_back"]) == [20, 5] and tables["returns"]["p"].max() < 0.001


def test_marked_points_are_mapped_by_label(save):
    trials = make_trials(people=3, videos=2).assign(transform="none")
    trials = trials.assign(response_where_x=0.25 + trials["is_fake"] / 2, response_where_y=0.4)
    table = analyse(save(trials))[0]["marks_where"]
    assert table[["is_fake", "marks", "median_x"]].values.tolist() == [[0, 3, 0.25], [1, 3, 0.75]]


def test_excluded_and_flagged_people_are_counted(save, tmp_path):
    trials = make_trials(people=6, videos=2).assign(excluded=lambda rows: rows["participant"] == "p0")
    save(trials)
    people = pd.DataFrame(
        {"participant": [f"p{number}" for number in range(7)], "is_flagged": [1] * 3 + [0] * 4}
    )
    reasons = ["A bot", *[""] * 5, "A bot"]
    save(
        people.assign(exclusion_reason=reasons, excluded=[bool(each) for each in reasons]), "participants.csv"
    )
    tables, _ = analyse(tmp_path)
    assert list(tables["participants"].iloc[0][["enrolled", "excluded", "flagged", "analysed"]]) == [
        7,
        2,
        3,
        5,
    ]
    assert tables["excluded_people"].values.tolist() == [["all", "A bot", 2]]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("seed", "people"), [(0, 1), (1, 3), (2, 6), (7, 25)])
def test_any_design_has_a_report_however_few_took_part(db, seed, people):
    make_sets()
    settings = {
        "slug": "any",
        "set": "clips",
        "title": "T",
        "consent": "C",
        "recruiter": "prolific",
        "seed": 1,
    }
    study = save_study(settings | draw_design(Random(seed)))
    open_study(study)
    files = build_report(*try_out(study, people))
    results = json.loads(files["results.json"], parse_constant=pytest.fail)
    assert results["tables"]["participants"][0]["enrolled"] == people
    assert all(gap["reason"] for gap in results["absent"])
    assert not re.search(r"[ >“](nan|None)\b", files["report.html"].decode())


def test_answers_from_elsewhere_are_ratings_despite_a_refusal_and_codes_get_no_mean(save, tmp_path):
    save(trials := make_trials(people=8, videos=2))
    people = trials[["participant"]].drop_duplicates()
    gender = people.assign(question="gender", value=[1, 2, 3, 4] * 2)
    mood = people.assign(question="mood", value=[*range(1, 8), "Prefer not to say"])
    save(pd.concat([gender, mood]), "answers.csv")
    tables, _ = analyse(tmp_path)
    assert list(pick(tables["ratings"], arm="everyone")[["question", "answers", "mean"]]) == ["mood", 7, 4]
    assert tables["questions"][["question", "answers"]].values.tolist() == [["gender", 2]] * 4


def test_the_live_page_and_the_report_count_the_same_trials_and_crowds(db):
    stimulus_set = make_set(pairs=0, reals=5, fakes=5)
    stimulus_set.stimuli.filter(name="fake0").update(group="apart")
    options = {"transforms": {"none": 1}, "update.is_shown": False}
    study = make_study(stimulus_set=stimulus_set, trials=4, options=options)
    run("simulate", study.slug, "--participants", 40)
    tables, _ = analyse(study.slug)
    [(people, crowd, _)] = survey(study, ["simulated"]).accuracy.values()
    assert len(tables["exclusions"]) == 3
    assert list(tables["individuals"].iloc[0][["trials", "share_correct"]]) == approx(
        [people.total, people.right / people.total]
    )
    assert list(tables["crowd"].iloc[0][["videos", "crowd_correct"]]) == [crowd.total, crowd.right]


def test_the_live_page_and_the_report_score_a_model_on_pairs_alike(db):
    stimulus_set = make_set(pairs=4, check=False)
    predictions = Prediction.objects.filter(model__set=stimulus_set)
    # It calls nothing fake, yet always ranks the fake higher.
    predictions.update(fake_probability=0.1)
    predictions.filter(stimulus__is_fake=True).update(fake_probability=0.4)
    study = make_design(
        "steps: [{name: test, kind: block, count: 4, layout: pair, model: detector}]", stimulus_set
    )
    run("simulate", study.slug, "--participants", 6)
    [(_, _, model)] = survey(study, ["simulated"]).accuracy.values()
    assert (model.right, model.total) == (4, 4)
    assert analyse(study.slug)[0]["crowd"]["share_model_correct"].tolist() == [1]


def test_the_crowd_that_people_are_shown_is_the_reports(db):
    stimulus_set = make_set(pairs=0, reals=1, fakes=1)
    study = make_study(stimulus_set=stimulus_set, trials=2, options={"transforms": {"none": 1}})
    run("simulate", study.slug, "--participants", 30)
    study.participants.update(cohort="recruited")
    study.participants.filter(number=1).update(exclusion="A robot")
    refresh_crowd(study)
    shown = CrowdSummary.objects.get().fake_percents["single"]
    sample = draw_sample(read_source(study.slug), Choices())
    assert {FAILED_CHECK, "people who were excluded: A robot"} <= set(sample.count_left_out()["reason"])
    for name, mean in sample.select().groupby("stimulus")["fake_percent"].mean().items():
        assert shown[name] == approx(mean, abs=0.005)


def test_marks_are_drawn_over_a_still_picture_where_they_were_made(db):
    stimulus_set = make_set_for("faces", pairs=0, reals=1, fakes=1, check=False)
    steps = "steps: [{name: a, kind: block, count: 2, screens: [{name: b, ask: [{name: c, kind: point}]}]}]"
    study = make_design(steps, stimulus_set)
    # The other picture's file has gone missing.
    shown = Rendition.objects.get(stimulus__name="fake0", transform="none")
    Image.new("RGB", (360, 180), "red").save(storages["videos"].path(shown.file_name))
    run("simulate", study.slug, "--participants", 5)
    evidence = read_evidence(study)
    [chart] = [each for each in marks.analyse(evidence) if each.name == "marks_c_on_pictures"]
    [(title, draw)] = chart.panels.items()
    draw(axes := Figure().add_subplot())
    own = evidence.dataset.trials.query("stimulus == 'fake0'")[["response_c_x", "response_c_y"]].to_numpy()
    assert title == "fake: fake0" and axes.images[0].get_extent() == [0, 720, 360, 0]
    assert axes.collections[0].get_offsets().data == approx(own * [720, 360])
