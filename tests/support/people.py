"""A participant who talks to the API as a browser would."""

from django.test import Client

from experiments.models import Participant

ANSWER_VERBS = {"sqlite": ["SELECT", "UPDATE", "INSERT"], "postgresql": ["EXECUTE", "EXECUTE"]}


def list_verbs(queries):
    """Without those that a connection runs only now and then."""
    verbs = (query["sql"].split()[0] for query in queries)
    return [verb for verb in verbs if verb not in ("PREPARE", "DISCARD")]


def choose_response(ask, fake_percent=70):
    """A valid answer to any ask, from what the API says of it."""
    first = ask.get("options", [{}])[0].get("value")
    responses = {
        "slider": fake_percent,
        "side": "left",
        "real_or_fake": {"verdict": "fake" if fake_percent > 50 else "real", "confidence": 2},
        "choices": [option["value"] for option in ask.get("options", [])[: ask.get("fewest") or 1]],
        "scale": {str(item["number"]): first for item in ask.get("items", [])} or first,
        "number": ask.get("max") or ask.get("min") or 30,
        "text": "I missed the bus.".ljust(ask.get("min_characters", 0), "."),
        "point": {"x": 0.25, "y": 0.5},
    }
    return responses.get(ask["kind"], first)


def choose_answer(step, fake_percent=70):
    if step["kind"] in ("questionnaire", "trial"):
        return {"responses": {ask["name"]: choose_response(ask, fake_percent) for ask in step["asks"]}}
    answers = {
        "page": {},
        "writing": {"text": "I missed the bus."},
        "pair": {"choice": "left"},
        "single": {"fake_percent": fake_percent},
        "update": {"fake_percent": fake_percent},
    }
    return {"value": step["options"][0]["value"]} if step["kind"] == "question" else answers[step["kind"]]


def request_enrolment(study, pid=None, **body):
    body = {"consent": True, "params": {"PROLIFIC_PID": pid} if pid else {}, **body}
    return Client().post(f"/api/studies/{study.slug}/participants/", body, "application/json")


class Person:
    def __init__(self, study, pid=None, **body):
        response = request_enrolment(study, pid, **body)
        assert response.status_code == 200, response.content
        self.token, self.step = response.json()["token"], response.json()["step"]
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    @property
    def row(self):
        return Participant.objects.get(token=self.token)

    def post(self, path, body):
        response = self.client.post(f"/api/{path}/", body, "application/json")
        if "id" in response.json().get("step", {}):
            self.step = response.json()["step"]
        return response

    def send(self, answer, step=None, **figures):
        return self.post(
            "answers", {"step": self.step["id"] if step is None else step, "answer": answer, **figures}
        )

    def answer(self, answer=None, **figures):
        """Answer the current step, and return the feedback."""
        response = self.send(choose_answer(self.step) if answer is None else answer, **figures)
        assert response.status_code == 200, response.content
        return response.json()["feedback"]

    def walk(self, until="done", choose=choose_answer):
        """Answer up to the first step of a kind, and return the steps passed."""
        passed = []
        while self.step["kind"] != until:
            passed.append(self.step)
            self.answer(choose(self.step))
        return passed

    def leave(self, reason):
        return self.post("exit", {"reason": reason})
