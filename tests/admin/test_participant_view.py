"""The participant's view beside the editor."""

import json
import re

import pytest

from experiments.admin.pages import find_page
from experiments.drafts.presets import PRESETS
from experiments.models import Participant, Protocol
from experiments.runs.previews import PARAMETER, make_preview_path
from experiments.simulation.cohorts import simulate
from tests.admin.helpers import Tab
from tests.support.people import Person, choose_answer
from tests.support.studies import make_design, make_set_for, make_study


class View:
    def __init__(self, account, study, *page, key="", typed=()):
        self.account, self.requests = account, []
        self.response = Tab(account, study, *page).send(typed, view=key)
        self.data = json.loads(
            re.search(r'id="view" type="application/json">(.*?)</script>', self.response.text)[1]
        )

    def request(self, path="participants", **body):
        self.requests.append([path, body])
        sent = {"design": self.data["design"], "requests": json.dumps(self.requests)}
        return self.account.post(self.data["address"], sent).json()

    @property
    def lists(self):
        return {
            each["name"]: (each["chosen"], [value for value, _ in each["options"]])
            for each in self.data["lists"]
        }


@pytest.mark.parametrize("preset", PRESETS)
def test_it_opens_on_each_step_of_each_preset_and_stores_nothing(researcher, preset):
    study = researcher.own(make_study(preset, make_set_for(preset, pairs=10), trials=2, draft=True))
    for step in study.steps:
        shown = View(researcher, study, "step", step["name"]).request()["step"]
        assert ("media" in shown, shown["kind"] == "done") == (
            step["kind"] == "block",
            step["kind"] == "break",
        )
        assert shown.get("title") == step.get("title", shown.get("title"))
    assert not Participant.objects.exists() and not Protocol.objects.exists()


def test_it_shows_what_is_typed_on_the_screen_being_edited_and_goes_on_from_there(researcher, draft):
    view = View(
        researcher, draft, "step", "trials", key="screens-update", typed={"screens-update-title": "Sure?"}
    )
    step = view.request()["step"]
    assert (step["title"], step["first_fake_percent"], step["advice"] is None) == ("Sure?", 70, False)
    assert "Sure?" not in str(draft.steps)
    reply = view.request("answers", step=step["id"], answer=choose_answer(step, 10))
    assert "is_fake" in reply["feedback"] and reply["step"]["position"] == step["position"] + 1


def test_it_offers_only_the_arms_that_meet_what_is_edited(researcher, clips):
    study = researcher.own(make_study("advice", trials=2, draft=True))
    assert View(researcher, study, "step", "test", key="screens-update").lists["view:arm:advice"] == (
        "after",
        ["after"],
    )
    assert View(researcher, study, "step", "test").request()["step"]["advice"] is None
    assert View(researcher, study, "step", "test", typed={"view:arm:advice": "before"}).request()["step"][
        "advice"
    ]
    assert View(researcher, study, "factor", "advice", key="arms-before").request()["step"]["advice"]


def test_it_shows_a_level_and_an_ask_that_depends_on_an_earlier_answer(researcher, clips):
    design = """
    steps:
      - {name: one, kind: questionnaire, ask: [{name: age, kind: number}]}
      - {name: two, kind: questionnaire, ask: [{name: school, kind: text, show_if: age < 20}]}
      - {name: test, kind: block, count: 2, within: {display_s: [1, 5]}}
    """
    study = researcher.own(make_design(design, draft=True))
    assert View(researcher, study, "step", "two").request()["step"]["asks"][0]["name"] == "school"
    for level in (1, 5):
        view = View(researcher, study, "step", "test", key=f"within-display_s-arms-{level}")
        assert view.request()["step"]["display_s"] == level


def test_it_says_what_keeps_it_from_showing(researcher, draft):
    assert (
        View(researcher, draft, "step", "trials", typed={"count": ""}).data["problem"].startswith("Trials: ")
    )
    assert "too few" in View(researcher, draft, "step", "trials", typed={"count": 500}).request()["problem"]
    researcher.save(draft, "step", "trials", count=500)
    assert View(researcher, draft, "step", "instructions").request()["step"]["title"] == "How it works"


def test_it_shows_an_amendment_before_it_is_made(researcher, study):
    assert "<em>New</em>" in View(researcher, study, "wording", typed={"consent": "*New*"}).response.text
    view = View(researcher, study, "wording", key="debrief", typed={"debrief": "Bye"})
    assert view.request()["step"]["html"] == "<p>Bye</p>\n"


def test_a_preview_of_a_changed_draft_keeps_its_simulated_people(researcher, draft):
    list(simulate(draft, 2, 0, []))
    researcher.save(draft, "wording", debrief="Changed.")
    link = make_preview_path(draft, "organic", {})
    Person(draft, params={PARAMETER: link.partition("=")[2].replace("%3A", ":")})
    assert Participant.objects.filter(cohort="simulated").count() == 2
    assert researcher.get(find_page(draft, "live"), {"cohort": "simulated"}).status_code == 200
    list(simulate(draft, 1, 0, []))
    assert Participant.objects.filter(cohort="simulated").count() == 1


def test_it_shows_either_side_of_a_break(researcher, clips):
    study = researcher.own(make_study("follow-up", trials=1, draft=True))
    leaving, back = (
        View(researcher, study, "step", "next_week", key=key).request() for key in ("", "(return)")
    )
    assert "come back in a week" in leaving["step"]["html"] and "As before" in back["step"]["html"]
