import pytest

from experiments.models import Participant
from tests.support.browsing import complete_study


@pytest.mark.parametrize("preset", ["paper-single", "paper-pairs"])
def test_what_is_stored_is_what_was_clicked(page, publish, preset):
    clicked = complete_study(page, f"{publish(preset).link}?PROLIFIC_PID=abc")
    person = Participant.objects.get()
    stored = [(answer.given, answer.shown.get("videos", [])) for answer in person.answers.order_by("step")]
    assert stored == [(each["answer"], each["videos"]) for each in clicked]
    assert person.status == "finished"
