"""Steps and factors in a few words, for the Design page."""

from collections.abc import Iterator
from typing import Any

from experiments.design.forms import AUDIENCES, make_arm_form
from experiments.design.frozen import TRIAL_KINDS, Options, list_changes
from experiments.steps import KINDS
from experiments.steps.trials import list_transform_weights
from experiments.vocabulary import EVERYONE


def summarise_step(step: Options) -> dict[str, Any]:
    is_trials = step["kind"] in TRIAL_KINDS
    return {
        "name": step["name"],
        "kind": "Pledge" if step.get("is_pledge") else KINDS[step["kind"]].label,
        "heading": step["question"] if is_trials else step["title"] or step["name"],
        "is_trials": is_trials,
        "facts": list(_describe_trials(step)) if is_trials else [],
        "limits": [] if is_trials else list(_describe_limits(step)),
    }


def summarise_factor(factor: Options, trial_kind: str) -> dict[str, Any]:
    fields, total = make_arm_form(trial_kind).base_fields, sum(arm["weight"] for arm in factor["arms"])
    arms = [
        {
            "name": arm["name"],
            "percent": 100 * arm["weight"] / total,
            "changes": [
                _describe_change(name, fields[name], value) for name, value in list_changes(arm).items()
            ],
        }
        for arm in factor["arms"]
    ]
    return {"name": factor["name"], "among": dict(AUDIENCES)[factor["cohort"]].lower(), "arms": arms}


def _describe_change(name: str, field: Any, value: Any) -> str:
    words = {True: "yes", False: "no"} if isinstance(value, bool) else dict(getattr(field, "choices", ()))
    return f"{field.label or name.replace('_', ' ').capitalize()}: {words.get(value, value)}"


def _describe_limits(step: Options) -> Iterator[str]:
    if step["after_trial"]:
        yield f"after trial {step['after_trial']}"
    if step["cohort"] != EVERYONE:
        yield f"{step['cohort']} only"
    yield from (arm.replace("=", ": ") for arm in step["arms"])


def _describe_trials(step: Options) -> Iterator[str]:
    yield f"{step['count']} trials" + ", after the check video" * step.get("has_check", False)
    weights = list_transform_weights(step)
    yield ", ".join(
        f"{weight / sum(weights.values()):.0%} {'untouched' if name == 'none' else name}"
        for name, weight in weights.items()
    )
    if step["kind"] == "single":
        yield f"{step['share_of_fakes']}% fakes"
        yield "No model is revealed" if step["reveal"] == "none" else f'Reveals the model "{step["model"]}"'
    yield "Tells the truth after each trial" if step["feedback"] else "Gives no feedback"
