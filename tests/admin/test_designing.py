import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from detectfakes.models import Job
from experiments.admin.pages import find_page
from experiments.drafts.editing import describe_study, save_study
from experiments.drafts.lifecycle import open_study
from experiments.drafts.presets import PRESETS
from experiments.models import Study
from stimuli.models import Rendition
from tests.support.people import Person, request_enrolment
from tests.support.studies import add_model, make_set, make_set_for, make_study

ADD, UPLOAD = "/admin/experiments/study/add/", "/admin/experiments/study/upload/"


def upload(account, text, **values):
    return account.submit(UPLOAD, file=SimpleUploadedFile("study.yaml", text.encode()), **values)


@pytest.mark.parametrize("preset", PRESETS)
def test_saving_every_form_untouched_changes_nothing(researcher, preset):
    study = researcher.own(
        make_study(
            preset, make_set_for(preset, pairs=6), trials=2, draft=True, admits_organic=False, payment="1.50"
        )
    )
    before = describe_study(study)
    # These are alike in every design, but for the codes of its sessions.
    shared = ("basics", "wording", "recruiting", "phrases") if preset in ("paper-single", "follow-up") else ()
    for page in (*shared, "analyses"):
        researcher.save(study, page)
    for page, parts in (("step", study.steps), ("factor", study.factors)):
        for part in parts:
            researcher.save(study, page, part["name"])
    assert describe_study(study) == before


def test_a_new_study_belongs_to_its_maker_and_admits_only_recruited_people(researcher, clips):
    researcher.submit(ADD, slug="new", model="detector")
    study = Study.objects.get()
    assert (study.owner, study.contact) == (researcher.user, "researcher@example.org")
    assert study.admitted_cohorts == ["recruited"]
    assert study.steps[-1]["model"] == "detector"


def test_a_new_study_takes_no_model_of_another_set_and_no_taken_name(researcher, draft):
    other = make_set("other", pairs=1)
    other.members.add(researcher.user)
    add_model(other, "elsewhere")
    response = researcher.submit(ADD, slug="draft", set=draft.set_id, model="elsewhere")
    assert response.context["form"].errors.keys() == {"slug", "model"}


def test_a_preset_waits_until_it_knows_what_an_upload_holds(researcher, clips):
    clips.stimuli.all().delete()
    clips.uploads.create(title="photos.zip", job=Job.objects.create(task="import"))
    assert "still being unpacked" in researcher.submit(ADD, slug="new", preset="training").text
    assert not Study.objects.exists()


def test_choosing_a_recruiter_shuts_out_everyone_else_by_default(researcher, draft):
    researcher.save(draft, "recruiting", recruiter="", admits_organic=None)
    assert draft.admitted_cohorts == ["organic"]
    researcher.save(draft, "recruiting", recruiter="sona")
    open_study(draft, tries_plan=False)
    assert request_enrolment(draft).json()["reason"] == "needs_id"
    assert "/s/draft/?survey_code=%SURVEY_CODE%" in researcher.read(find_page(draft, "launch"))


def test_a_form_loaded_before_opening_disturbs_nothing(researcher, draft):
    urls = [find_page(draft, "recruiting"), find_page(draft, "step", "trials")]
    recruiting, trials = (researcher.fill(url) for url in urls)
    open_study(draft, tries_plan=False)
    person = Person(draft)
    assert "was frozen" in researcher.post(urls[1], trials | {"count": 2}).text
    researcher.post(urls[0], recruiting | {"quota": 5})
    stored = Study.objects.get()
    assert (stored.state, stored.protocol, stored.steps, stored.quota) == (
        "open",
        draft.protocol,
        draft.steps,
        5,
    )
    assert person.walk()


def test_a_downloaded_study_file_uploads_as_the_same_design(researcher, draft):
    upload(researcher, researcher.get(find_page(draft, "file")).text, slug="again")
    assert describe_study(Study.named("again")) == describe_study(draft) | {"slug": "again"}
    assert "not valid YAML" in upload(researcher, "a: [", slug="broken").text


def test_nobody_can_name_a_set_or_study_that_they_cannot_see(researcher, draft):
    hidden = make_study(stimulus_set=make_set("hidden", pairs=2), slug="hidden", draft=True)
    text = researcher.get(find_page(draft, "file")).text.replace("shuts_out: []", "shuts_out: [hidden]")
    remarks = researcher.read(upload(researcher, text, slug="new").url)
    assert "hidden, which you cannot see here" in remarks and not Study.named("new").shuts_out.exists()
    assert researcher.submit(ADD, slug="other", set=hidden.set_id).status_code == 200
    assert researcher.submit(find_page(draft, "basics"), set="hidden").status_code == 200
    assert (Study.objects.count(), Study.named("draft").set.name) == (3, "clips")


def test_a_colleague_keeps_the_set_and_exclusions_that_they_cannot_see(stranger, draft, study):
    save_study({"shuts_out": ["study"]}, draft).members.add(stranger.user)
    stranger.save(draft, "basics", seed=7)
    stranger.save(draft, "recruiting", quota=9)
    assert (draft.seed, draft.quota, list(draft.shuts_out.all())) == (7, 9, [study])


def test_a_copy_is_a_draft_without_the_codes(researcher, study):
    researcher.save(study, "recruiting", exit_finished="CODE")
    researcher.save(study, "copy")
    copy = Study.named("study-2")
    assert (copy.state, copy.steps, copy.exit_finished, copy.owner) == (
        "draft",
        study.steps,
        "",
        researcher.user,
    )


def test_each_session_has_its_own_code_and_link(researcher, clips):
    study = researcher.own(make_study("follow-up", trials=1, admits_organic=False))
    researcher.save(study, "recruiting", exit_session_next_week="FIRST", exit_screened_out="OUT")
    assert (study.exit_sessions, study.exit_screened_out) == ({"next_week": "FIRST"}, "OUT")
    first, second = researcher.get(find_page(study, "recruiting")).context["links"]
    assert second["url"] == first["url"] + "&session=2"


def test_new_study_offers_every_preset_and_an_empty_draft(researcher, clips):
    assert all(preset.title in researcher.read(ADD) for preset in PRESETS.values())
    assert "needs a model" in researcher.submit(ADD, slug="new", preset="advice").text
    assert "is for a set of images" in researcher.submit(ADD, slug="new", preset="faces").text
    researcher.submit(ADD, slug="new", preset="empty")
    open_study(study := Study.objects.get())
    assert [step["kind"] for step in study.steps] == ["block"]


def test_the_preset_on_offer_fits_the_set_and_says_if_it_was_shortened(researcher, clips):
    voices = make_set_for("speech", name="voices", pairs=0, reals=4, fakes=4)
    Rendition.objects.filter(stimulus__set=voices).exclude(transform="none").delete()
    voices.members.add(researcher.user)
    assert researcher.fill(f"{ADD}?set={clips.pk}")["preset"] == ["paper-single"]
    assert "of faces, which" in researcher.submit(ADD, slug="new", preset="paper-single").text
    page = researcher.read(researcher.submit(ADD, slug="new").url)
    assert '"test" has 8 of the usual 16 trials' in page
    assert "Must fix" not in page
