"""The R script in an export, run in R, and the rules of Psych-DS."""

import csv
import json
import re
import subprocess

import pytest
from django.core.management import CommandError

from analysis.dataset.export import export_study
from analysis.dataset.script import SCRIPT_FILE
from analysis.management.sources import read_source
from experiments.drafts.presets import PRESETS
from experiments.models import Participant
from tests.analysis.helpers import run, run_regress
from tests.support.people import Person
from tests.support.studies import make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db
TITLE = 'Naïve "quotes") ; file.create("ran") # \\ `x` #ANALYSES 😀'
OPTION = '"); file.create("ran"); ("é'
DESIGN = f"""
    factors: [{{name: aid, arms: [{{name: na}}, {{name: "null"}}, {{name: control}}]}}]
    steps:
      - name: about
        kind: questionnaire
        ask:
          - {{name: age, kind: number, label: Age, min: 18, max: 90}}
          - {{name: "if", kind: choice, label: Gender, options: [1 = Woman, 2 = Man, 3 = Another]}}
          - {{name: odd, kind: choice, label: "Café?", options: [{json.dumps(OPTION)}, "-plain", NA]}}
      - name: first
        kind: block
        count: 8
        model: detector
        transforms: {{none: 1, inversion: 1}}
        within: {{display_s: [10, 2]}}
        screens:
          - {{name: judge, ask: [{{name: verdict, kind: slider}}]}}
          - {{name: again, advice: percent, ask: [{{name: updated, kind: slider}}]}}
          - {{name: more, ask: [{{name: share, kind: choice, label: Share, options: ["yes", "no"]}}]}}
      - {{name: after, kind: block, layout: pair, count: 4}}
"""
ANALYSES = [
    {"formula": "final_accuracy ~ arm_aid * transform + Age | stimulus", "title": TITLE, "equivalence": 0.1},
    {"formula": "accuracy ~ `if` + odd + within_display_s | participant^block + stimulus"},
    {"formula": "confidence ~ `if` + odd + within_display_s", "cluster": "participant,stimulus"},
    {"formula": "log(response_s) ~ 0 + C(position) + `skin tone`", "cluster": "none"},
    {"formula": "response_share ~ says_fake + log(within_display_s)", "family": "probit"},
    {"formula": "final_correct ~ C(arm_aid, ref='NA') | stimulus", "family": "logit"},
    {
        "formula": "correct ~ block",
        "where": f"odd != '{OPTION}' and not (3 < position <= 5 or arm_aid == 'na')",
    },
    {"formula": "correct ~ 1", "where": "within_display_s > 2 or (is_pair and `if` in (1, 3))"},
    {"formula": "accuracy ~ is_fake + (1 + is_fake || participant) + (1 | stimulus)"},
    {"formula": "accuracy ~ transform + score | stimulus", "cluster": "none"},
    {"formula": "accuracy ~ transform + (1 | participant) + (1 | stimulus)"},
    {"formula": "correct ~ block + (1 | participant:block) + (1 | stimulus)", "family": "logit"},
]
REPORT = """
cat(jsonlite::toJSON(list(
  results = results, types = lapply(trials, function(x) class(x)[1]), levels = lapply(trials, levels)
), digits = NA, auto_unbox = TRUE), file = "found.json")
"""


def run_script(folder, script=SCRIPT_FILE):
    """What the script printed, and what it left."""
    command = ["Rscript", "-e", f"source('{script}')", "-e", " ".join(REPORT.split())]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr, json.loads((folder / "found.json").read_text("utf-8"))


def check_against_regress(folder, results):
    plans = read_source(str(folder)).study["planned_analyses"]
    assert list(results) == [plan["name"] for plan in plans] != []
    for plan in plans:
        options = [
            f"--{name}={plan[name]}" for name in ("family", "where", "cluster", "equivalence") if plan[name]
        ]
        ours = run_regress(folder, plan["formula"], *options)
        is_mixed = "method" in ours
        theirs = {name_term(row["term"]): row for row in results[plan["name"]]}
        terms = {name_term(name): term for name, term in ours["terms"].items()}
        assert set(theirs) == set(terms), plan
        for name, term in terms.items():
            assert theirs[name]["n"] == ours["n"], plan
            assert theirs[name]["estimate"] == pytest.approx(
                term["estimate"], abs=1e-3 if is_mixed else 1e-6
            ), plan
            assert theirs[name]["se"] == pytest.approx(term["se"], rel=0.01 if is_mixed else 1e-5), plan
            if not is_mixed or plan["equivalence"]:
                for test in {"p", "p_equivalence"} & set(term):
                    assert theirs[name][test] == pytest.approx(term[test], abs=2e-3 if is_mixed else 1e-5), (
                        plan
                    )


def name_term(term):
    """What R's name for a term and ours share."""
    term = re.sub(r"^column_*|^if(?=\[)|^skin_tone", "", term.replace("[T.", "["))
    return frozenset(re.sub(r"[\W_]", "", part) for part in term.split(":"))


def make_odd_study(analyses):
    stimulus_set = make_set(pairs=14)
    for number, stimulus in enumerate(stimulus_set.stimuli.all()):
        stimulus.features = {"skin_tone": number % 5}
        stimulus.save()
    named = [{"name": f"plan{number}", **each} for number, each in enumerate(analyses)]
    return make_design(DESIGN, stimulus_set, analyses=named, title="Café study")


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_r_refits_a_presets_planned_analyses_as_regress_does(preset, tmp_path):
    study = make_study(preset, make_set_for(preset, pairs=34), trials=8, draft=True)
    run("simulate", study.slug, "--participants", 90)
    run("export_data", study.slug, "--out", tmp_path)
    said, found = run_script(tmp_path)
    assert "SIMULATED DATA" in said
    check_against_regress(tmp_path, found["results"])
    assert len((tmp_path / SCRIPT_FILE).read_text().splitlines()) < 160


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "script", "analyses"),
    [("csv", SCRIPT_FILE, ANALYSES), ("psych-ds", f"analysis/{SCRIPT_FILE}", ANALYSES[:2])],
)
def test_r_gets_every_kind_of_formula_and_text_stays_text(tmp_path, layout, script, analyses):
    study = make_odd_study(analyses)
    run("simulate", study.slug, "--participants", 90)
    # Beside real people, the simulated ones are left out.
    Participant.objects.filter(number__lt=80).update(cohort="recruited")
    Participant.objects.filter(number__lt=5).update(passed_check=False)
    Participant.objects.filter(number=7).update(exclusion="Took it twice")
    run("export_data", study.slug, "--out", tmp_path, "--format", layout)
    said, found = run_script(tmp_path, script)
    assert 'file.create("ran") # \\ `x` #ANALYSES' in said and not (tmp_path / "ran").exists()
    check_against_regress(tmp_path, found["results"])
    types = {"answered_at": "POSIXct", "age": "numeric", "if": "factor", "response_share": "numeric"}
    assert {name: found["types"][name] for name in types} == types
    assert found["levels"]["arm_aid"] == ["control", "na", "null"]
    assert found["levels"]["block"] == ["first", "after"]
    assert found["levels"]["odd"] == [OPTION, "-plain", "NA"]


@pytest.mark.slow
def test_r_loads_a_study_that_nobody_has_taken(tmp_path):
    run("export_data", make_study(stimulus_set=make_set(pairs=6), trials=4).slug, "--out", tmp_path)
    said, found = run_script(tmp_path)
    assert "could not be fitted" in said and not found["results"]


def test_what_researchers_typed_is_only_ever_quoted_in_the_script():
    script = export_study(make_odd_study(ANALYSES).slug).files[SCRIPT_FILE].decode("ascii")
    planned = script.partition("# The planned analyses")[2]
    assert planned.count("refit(") == len(ANALYSES) and "stop(" not in planned
    assert "file.create" in planned and "file.create" not in re.sub(r'"[^"]*"', "", planned)


def test_a_psych_ds_export_keeps_the_standards_rules_and_reads_back(tmp_path):
    study = make_odd_study([])
    run("simulate", study.slug, "--participants", 6)
    said = run("export_data", study.slug, "--out", tmp_path, "--format", "psych-ds")[0]
    assert "study-study_description-trials_data.csv: 72 rows" in said
    about = json.loads((tmp_path / "dataset_description.json").read_bytes().decode("utf-8"))
    assert (about["@context"], about["@type"], about["name"]) == (
        "http://schema.org/",
        "Dataset",
        "Café study",
    )
    assert "SIMULATED DATA" in about["description"]
    headers = set()
    for path in (tmp_path / "data").iterdir():
        assert re.fullmatch(r"study-[a-zA-Z0-9]+_description-[a-zA-Z0-9]+_data\.csv", path.name)
        with path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file, strict=True)
        assert len(set(header)) == len(header) and all(len(row) == len(header) for row in rows)
        headers |= set(header)
    variables = about["variableMeasured"]
    assert sorted(each["name"] for each in variables) == sorted(headers) and "participant" in headers
    assert all(each["@type"] == "PropertyValue" and each["description"] for each in variables)
    formula = "accuracy ~ age + `if` + arm_aid"
    assert run_regress(tmp_path, formula) == run_regress(study.slug, formula)


def test_psych_ds_holds_no_personal_data_unless_asked_and_refuses_a_repeated_row_id(tmp_path):
    stimulus_set = make_set(pairs=6)
    study = make_study(stimulus_set=stimulus_set, slug="my-study_2", trials=4)
    Person(study, "5f00aa11bb22cc33dd44ee55").walk()
    for is_personal in (False, True):
        files = export_study(study.slug, is_personal, as_psych_ds=True).files
        assert "data/study-mystudy2_description-trials_data.csv" in files
        assert any(b"5f00aa11bb22cc33dd44ee55" in content for content in files.values()) == is_personal
    stimulus_set.stimuli.update(features={"row_id": 1})
    with pytest.raises(CommandError, match="row_id"):
        run("export_data", make_study(slug="other", trials=4).slug, "--out", tmp_path, "--format", "psych-ds")
