"""Scripted people, whose answers follow from a seed. The recorded conversations rest on these answers."""

from random import Random
from urllib.parse import parse_qsl, urlsplit

from django.test import Client

from experiments.models import Study
from experiments.runs.previews import make_preview_path
from tests.support import people


def choose_answer(step, seed):
    random = Random(f"{seed} {step['id']}")
    if step["kind"] in ("questionnaire", "trial"):
        return people.choose_answer(step, random.choice([20, 85]))
    if step["kind"] == "page":
        return {}
    if step["kind"] == "writing":
        return {"text": "Scripted text."}
    if "videos" in step and step["position"] > 1 and random.random() < 0.08:
        return {"skipped": True}
    if step["kind"] == "pair":
        return {"choice": random.choice(["left", "right"])}
    if step["kind"] == "question":
        is_pledge = step["id"] < 2 and "videos" not in step
        return {"value": (step["options"][0] if is_pledge else random.choice(step["options"]))["value"]}
    return {"fake_percent": random.choice([0, 20, 50, 51, 85, 100])}


def begin(slug, recruiter_id, steps):
    """Enrol someone who stops after this many steps, and return their token."""
    person = people.Person(Study.named(slug), recruiter_id)
    for _ in range(steps):
        person.answer()
    return person.token


def finish(token, seed):
    """Every reply that someone gets, from where they stand to the end."""
    client = Client(headers={"Authorization": f"Bearer {token}"})
    replies = [client.get("/api/step/").json()]
    while (step := replies[-1]["step"])["kind"] != "done":
        body = {"step": step["id"], "answer": choose_answer(step, seed), "response_ms": 900 + step["id"]}
        if "videos" in step:
            body |= {"watched_ms": 500 + step["id"], "replays": step["id"] % 3}
        replies.append(client.post("/api/answers/", body, "application/json").json())
    return replies


def walk_route(slug, cohort, arms):
    """What is stored for a preview of these arms that skips nothing, and takes every trial on offer."""

    def choose(step):
        offers_more = any(option["value"] == "more" for option in step.get("options", ()))
        return {"value": "more"} if offers_more else people.choose_answer(step)

    study = Study.named(slug)
    person = people.Person(
        study, params=dict(parse_qsl(urlsplit(make_preview_path(study, cohort, arms)).query))
    )
    person.walk(choose=choose)
    stored = person.row.answers.order_by("step")
    return " ".join(f"{answer.kind}:{answer.name}:{answer.position or ''}" for answer in stored)
