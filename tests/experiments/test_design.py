"""Rules 2, 6 and 9, the presets and the study file."""

import csv
from io import BytesIO, StringIO, TextIOWrapper

import pytest
from django.core.management import CommandError, call_command
from django.db.models import ProtectedError
from hypothesis import given
from hypothesis import strategies as st

from analysis.dataset.export import export_study
from detectfakes.errors import InputError
from experiments.drafts.editing import copy_study, describe_study, replace_study, save_study
from experiments.drafts.files import read_study_file, write_study_file
from experiments.drafts.lifecycle import delete_study, open_study
from experiments.drafts.presets import PRESETS
from experiments.drafts.protocols import load_design
from experiments.models import Participant, Protocol, Study
from stimuli.models import Prediction, Rendition, Stimulus
from tests.support.people import Person
from tests.support.studies import add_model, add_stimulus, make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db
ALIASES = ", ".join(f"&a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(12)).replace("*a0", "x" * 100)


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def create(*arguments, preset="paper-single"):
    return run("create_study", "s", "--preset", preset, "--set", "clips", *arguments)


def load(text):
    return save_study(read_study_file(text.encode()) | {"slug": "loaded"})


def test_a_small_set_with_no_model_or_check_gives_a_short_plain_study():
    make_set(pairs=0, reals=2, fakes=3, check=False)
    create("--open", "--admit-anyone")
    # A third trial would be given away by two real ones.
    assert [step["kind"] for step in Person(Study.objects.get()).walk()] == ["page"] + ["single"] * 2


@pytest.mark.parametrize(
    ("arguments", "preset", "cause"),
    [
        (["--trials", 6], "paper-single", "too few stimuli for 6 trials"),
        (["--trials", 0], "paper-single", "greater than or equal to 1"),
        (["--model", "absent"], "paper-single", 'no model "absent"'),
        (["--model", "kaggle", "--open"], "paper-single", r"no predictions for fake0 \(inversion\)"),
        ([], "paper-pairs", "with their originals, which .* These fit it: paper-single, verdict"),
    ],
)
def test_a_study_that_cannot_run_is_refused_and_leaves_nothing(arguments, preset, cause):
    add_model(make_set(pairs=0, reals=2, fakes=3), "kaggle", ["none"])
    with pytest.raises(CommandError, match=cause):
        create(*arguments, preset=preset)
    assert not Study.objects.exists()


def test_stimuli_lacking_a_transform_or_related_to_the_check_are_listed_and_never_drawn():
    stimulus_set = make_set(pairs=3)
    add_stimulus(stimulus_set, "faceless", True, ["none", "inversion"])
    add_stimulus(stimulus_set, "relative", False, family="obvious")
    output = create("--open")
    assert "as it has no rendition for misalignment, occlusion: faceless" in output
    assert "as its family is the check's or an example's: relative" in output
    design = load_design(Study.objects.get().protocol_id)
    assert len(design.list_drawable(design.blocks[0])) == 6


def test_a_study_does_not_open_while_clips_are_rendering():
    add_stimulus(make_set(), "late", True, [], status="waiting")
    create()
    with pytest.raises(InputError, match="still being made for late"):
        open_study(Study.objects.get())


@pytest.mark.parametrize("preset", ["paper-single", "paper-pairs"])
def test_a_study_made_while_a_small_set_renders_is_fitted_to_it(preset):
    clips = make_set(pairs=3).stimuli
    clips.update(status="waiting")
    create(preset=preset)
    clips.update(status="ready")
    open_study(study := Study.objects.get())
    assert load_design(study.protocol_id).blocks[0].count == 3


def test_pairs_say_that_a_model_goes_unused():
    make_set()
    assert '"detector" is not used' in create("--model", "detector", "--open", preset="paper-pairs")


def test_the_closing_rating_of_pairs_stays_last_when_trials_are_added():
    kinds = [step["kind"] for step in Person(make_study("paper-pairs", options={"count": 12}), "a").walk()]
    assert kinds[-8:] == ["pair"] * 7 + ["question"]


def test_an_opened_design_is_frozen_but_its_recruiting_and_its_copy_are_not():
    study = make_study()
    with pytest.raises(InputError, match="frozen"):
        save_study({"debrief": "New."}, study)
    assert save_study({"quota": 5}, study).protocol == study.protocol
    assert Study.objects.get().debrief != "New."
    copy = save_study({"debrief": "New."}, copy_study(study, "copy"))
    open_study(copy)
    assert (copy.steps, Protocol.objects.count()) == (study.steps, 2)


@pytest.mark.parametrize("model", [Stimulus, Rendition, Prediction, Participant, Study])
def test_nothing_that_an_answer_depends_on_can_be_deleted(model):
    Person(make_study()).answer()
    with pytest.raises(ProtectedError):
        model.objects.all().delete()


def test_only_a_study_without_real_people_can_be_deleted():
    used, unused = make_study(stimulus_set=make_set("other")), make_study(slug="unused")
    Person(used)
    with pytest.raises(InputError, match="Close it instead"):
        delete_study(used)
    delete_study(unused)
    assert Stimulus.objects.filter(set__name="clips").delete()[0] > 0


def test_wording_is_never_evaluated_and_never_becomes_markup():
    text = (
        "{{ 7|add:7 }} {% now 'Y' %} {0} %(a)s <script>x</script> [a](javascript:x) ![b](http://e.example/p)"
    )
    steps = [{"name": "intro", "kind": "page", "text": text}, {"name": "trials", "kind": "block"}]
    html = Person(make_study(steps=steps, factors=[])).step["html"]
    assert "{{ 7|add:7 }} {% now 'Y' %} {0} %(a)s &lt;script&gt;" in html
    assert 'href="javascript' not in html
    assert "<img" not in html


def test_a_study_file_cannot_run_python(tmp_path):
    text = write_study_file(make_study()).replace(
        "contact: ''", f"contact: !!python/object/apply:os.mkdir ['{tmp_path}/x']"
    )
    with pytest.raises(InputError, match="contact: give plain text"):
        load(text)
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize("preset", PRESETS)
def test_a_study_file_round_trips(preset, tmp_path):
    make_study(stimulus_set=make_set_for(preset), slug="earlier", preset="survey")
    make_study(preset, slug="first", payment="2.5", quota=9, exit_finished="007", shuts_out=["earlier"])
    (path := tmp_path / "study.yaml").write_text(text := run("dump_study", "first", "--with-codes"))
    run("load_study", path, "--slug", "second")
    assert run("dump_study", "second", "--with-codes") == text.replace("slug: first", "slug: second")
    assert describe_study(Study.named("second")) == describe_study(Study.named("first")) | {"slug": "second"}


def test_what_is_taken_out_of_a_file_is_gone_when_it_is_loaded_again(tmp_path):
    make_study(draft=True, quota=9, shuts_out=[make_study(slug="earlier").slug])
    (path := tmp_path / "study.yaml").write_text(
        "{format: 1, slug: study, set: clips, title: T, consent: C, steps: [{name: t, kind: single}]}"
    )
    run("load_study", path)
    study = Study.named("study")
    assert (study.factors, study.quota, study.shuts_out.count(), study.seed) == ([], None, 0, 1)


def test_a_study_file_holds_no_live_code_and_loading_it_keeps_them(tmp_path):
    make_study("follow-up", exit_finished="PAYS", exit_sessions={"next_week": "PAYS1"})
    (path := tmp_path / "study.yaml").write_text(text := run("dump_study", "study"))
    run("load_study", path)
    study = Study.named("study")
    assert "PAYS" not in text
    assert (study.exit_finished, study.exit_sessions) == ("PAYS", {"next_week": "PAYS1"})


def test_a_file_with_a_recruiter_admits_nobody_else_unless_it_says_so():
    make_set()
    start = "format: 2\nset: clips\ntitle: T\nconsent: C\nsteps: [{name: t, kind: block}]\n"
    for ending, cohorts in (("", ["organic"]), ("recruiter: sona", ["recruited"])):
        assert load(start + ending).admitted_cohorts == cohorts
        Study.objects.all().delete()


def test_curly_quotes_and_an_escaped_emoji_read_as_they_were_meant():
    values = read_study_file(
        'format: 2\nexit_finished: “C1”\ntitle: "Hi \\ud83d\\ude00"\nsummary: “A” or “B”'.encode()
    )
    assert values == {"exit_finished": "C1", "title": "Hi 😀", "summary": "“A” or “B”"}


def test_the_shared_study_files_load(reference_dir):
    make_study(stimulus_set=make_set("samples"))
    for name in ("study_emoji_escape", "study_smart_code"):
        run("load_study", reference_dir / "files" / f"{name}.yaml")
    assert Study.named("closed").exit_finished == "C1A2B3"
    assert "How it works 😀" in write_study_file(Study.named("e"))


def test_an_opened_study_takes_a_quota_after_a_release_adds_an_option():
    study = make_study()
    for step in study.steps:
        step.pop("may_enlarge", None)
    study.save()
    assert save_study({"quota": 5}, study).quota == 5
    assert replace_study(read_study_file(write_study_file(study).encode()) | {"quota": 6}, study).quota == 6


def test_a_study_file_is_utf8_in_any_locale():
    make_study(title="Zoë 日本")
    call_command("dump_study", "study", stdout=(output := TextIOWrapper(BytesIO(), "cp1252")))
    output.flush()
    assert read_study_file(output.buffer.getvalue())["title"] == "Zoë 日本"


def test_any_wording_survives_the_file():
    study = make_study(draft=True)

    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), min_size=1).filter(str.strip))
    def check(text):
        study.debrief = study.title = text
        values = read_study_file(write_study_file(study).encode())
        assert values["debrief"] == values["title"] == text

    check()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("format: 2", "\ufeffFormat: 2"),
        ("kind: block", "Kind: Block"),
        ("feedback: true", "feedback:"),
        ("title: How it works", "title: “How it works”"),
        ("sound: true", "sound: Yes"),
        (": ''", ": null"),
        (": []", ": ~"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_study(old, new):
    study = make_study()
    assert old in write_study_file(study)
    assert describe_study(load(write_study_file(study).replace(old, new))) == describe_study(study) | {
        "slug": "loaded"
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 2", "format: 3", "has format 3"),
        ("count: 20", "cuont: 20", '"cuont" is not a setting. Did you mean "count"'),
        ("  count: 20", "  count: 20\n  count: 5", "given twice"),
        ("feedback: true", "feedback: maybe", "write true or false"),
        ("- emotion=anger", "- emotion=rage", "emotion=rage is not one of"),
        ("name: anger_rating", "name: pledge", "is taken"),
        ("set: clips", "set: absent", 'no set "absent"'),
        ("kind: block", "kind: single", "needs a kind: one of page, questionnaire, block, break"),
        ("steps:", "steps:\n- {name: early, kind: page, arms: [emotion=anger]}", "given after the pledge"),
        ("steps:", "steps: [", "not valid YAML"),
        ("  count: 20", "\tcount: 20", r"line \d+ is indented with a tab"),
        ("slug: study", "slug:\u00a0study", "line 2 has a no-break space"),
        ("format: 2", "```yaml\nformat: 2", "line 1 is the fence"),
        ("inversion: 1", "audio_text: 1", '"audio_text" is for .* with sound and a transcript'),
        ("inversion: 1", "inversoin: 1", 'no transform "inversoin". Did you mean "inversion"'),
        ("shuts_out: []", "shuts_out: [elsewhere]", 'no study "elsewhere"'),
        pytest.param("kind: block", f"kind: [&a0 x, {ALIASES}]", "aliases written out", id="aliases"),
    ],
)
def test_a_faulty_file_names_the_cause(old, new, cause):
    with pytest.raises(InputError, match=cause):
        open_study(load(write_study_file(make_study(draft=True)).replace(old, new)), tries_plan=False)


RATED = """
factors:
  - name: form
    arms:
      - {name: control, change: {trials.judge.verdict.confidence: %s}}
      - {name: more, change: {trials.judge.share.options: [1 = Gladly, 0 = No, 2 = Perhaps]}}
      - {name: usual}
steps:
  - name: trials
    kind: block
    count: 2
    screens:
      - name: judge
        ask:
          - {name: verdict, kind: real_or_fake, confidence: 5}
          - {name: share, kind: choice, label: "Share it?", options: [1 = Yes, 0 = No]}
"""


def test_one_column_never_holds_confidence_on_two_scales():
    with pytest.raises(InputError, match='"response_verdict_confidence" would hold two different things'):
        make_design(RATED % 7)


def test_the_codebook_lists_what_any_arm_could_answer():
    make_design(RATED % 0)
    run("simulate", "study", "--participants", 3)
    codebook = csv.DictReader(StringIO(export_study("study").files["codebook.csv"].decode("utf-8-sig")))
    values = {row["column"]: row["values"].splitlines() for row in codebook}
    assert values["response_share"] == ["1 = Yes / Gladly", "0 = No", "2 = Perhaps"]
    assert values["response_verdict_confidence"] == ["1", "2", "3", "4", "5"]


def test_loading_a_file_lists_what_is_left_to_do_and_claims_no_amendment_that_it_did_not_make(tmp_path):
    make_study()
    (path := tmp_path / "study.yaml").write_text(run("dump_study", "study"))
    make_set("small", pairs=2)
    assert "too few stimuli" in run("load_study", path, "--slug", "draft", "--set", "small")
    assert "no new revision" in run("load_study", path, "--amend", "A typo")
