import pytest
from django.core.management import CommandError, call_command
from django.db.models import Avg, Count, IntegerField, Q
from django.db.models.functions import Cast
from PIL import Image

from experiments.models import Answer, Participant
from experiments.simulation import cohorts
from stimuli.models import Rendition, StimulusSet
from tests.support.site import product_environment
from tests.support.studies import make_design, make_set, make_study

pytestmark = pytest.mark.django_db


def test_simulated_people_are_marked_and_finish_like_recruits():
    make_study()
    call_command("simulate", "study", participants=4)
    people = Participant.objects.annotate(answered=Count("answers"))
    assert set(people.values_list("cohort", "status", "answered")) == {("simulated", "finished", 46)}


def test_a_seed_gives_the_same_answers():
    def simulate(slug, seed):
        study = make_study("paper-pairs", slug=slug, seed=1)
        call_command("simulate", slug, participants=3, seed=seed)
        return list(
            Answer.objects.filter(participant__study=study).order_by("pk").values("stimulus", "given")
        )

    assert simulate("a", 5) == simulate("b", 5) != simulate("c", 6)


def test_an_effect_lands_only_where_it_was_planted():
    make_study(seed=1, options={"update.is_shown": False})
    call_command("simulate", "study", participants=200, effect=["anger:real=-0.2"])
    angry = Q(participant__arms__emotion="anger")
    gap = Avg("fake_percent", filter=angry) - Avg("fake_percent", filter=~angry)
    gaps = dict(Answer.objects.filter(role="trial").values_list("is_fake").annotate(gap=gap))
    assert gaps == pytest.approx({False: 20, True: 0}, abs=5)


@pytest.mark.parametrize(
    "effect", ["anger", "rage=-0.1", "anger=-5", "anger:true=0.1", "anger:real:fake=0.1"]
)
def test_a_bad_effect_is_refused(effect):
    make_study()
    with pytest.raises(CommandError, match=effect):
        call_command("simulate", "study", participants=1, effect=[effect])


def test_an_effect_falls_only_in_the_block_that_it_names():
    make_study("training", make_set(pairs=40))
    call_command("simulate", "study", participants=200, effect=["feedback:posttest=-0.25"])
    trained, right = Q(participant__arms__training="feedback"), Cast("correct", IntegerField())
    gap = Avg(right, filter=trained) - Avg(right, filter=~trained)
    gaps = dict(Answer.objects.filter(role="trial").values_list("name").annotate(gap=gap))
    assert gaps == pytest.approx({"pretest": 0, "training": 0, "posttest": -0.25}, abs=0.07)


@pytest.mark.django_db(transaction=True)
def test_all_cores_give_the_people_that_one_gives(monkeypatch):
    def simulate(slug):
        study = make_study("paper-pairs", slug=slug, trials=1, admits_organic=False, recruiter="prolific")
        call_command("simulate", slug, participants=250)
        answers = Answer.objects.filter(participant__study=study).order_by("pk")
        return list(answers.values("participant__number", "participant__arms", "step", "given", "shown"))

    alone = simulate("alone")
    monkeypatch.setattr(cohorts, "BATCHES_FOR_ALL_CORES", 2)
    for name, value in product_environment().items():
        monkeypatch.setenv(name, value)
    assert simulate("shared") == alone
    assert {answer["participant__number"] for answer in alone} == set(range(250))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("command", ["simulate study --participants 1", "set_study_state study open"])
def test_a_command_renders_what_a_draft_lacks_with_no_server_running(tmp_path, command):
    for label, shade in (("real", 0), ("fake", 200)):
        (tmp_path / label).mkdir()
        Image.new("L", (32, 32), shade).save(tmp_path / label / f"{label}.png")
    call_command("import_stimuli", tmp_path, "--set", "squares", "--transforms", "none")
    design = "steps: [{name: test, kind: block, count: 1, transforms: {blur_5: 1}}]"
    make_design(design, StimulusSet.objects.get(), draft=True)
    assert not Rendition.objects.filter(transform="blur_5").exists()
    call_command(*command.split())
    assert Rendition.objects.filter(transform="blur_5").count() == 2
