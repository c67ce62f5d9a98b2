"""Format 1, of version 0.1, as format 2. The rest of the product knows only format 2.

It takes a study file, whose values are all still text, as well as a stored study or protocol. What it cannot
make sense of it passes on, for the cleaning of format 2 to name.
"""

import re
from collections.abc import Mapping
from typing import Any

FORMAT = 2
NO_WORDS = ("", "false", "no", "off", "none")
QUESTIONS = {"single": "Is this video a deepfake?", "pair": "Which video is the deepfake?"}


def upgrade(study: Mapping[str, Any], features: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """For a protocol, give the `features` of each stimulus by its name: format 1 did not hold them."""
    is_current = str(study.get("format", 1)) == str(FORMAT)
    return dict(study) if is_current else upgrade_format_1(study, features)


def upgrade_format_1(study: Mapping[str, Any], features: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A released migration calls this, so it must give format 2 whatever format comes later."""
    upgraded = {**study, "format": 2}
    steps, factors = _list_mappings(study.get("steps")), _list_mappings(study.get("factors") or [])
    if steps is None or factors is None:
        return upgraded
    trials = next((step for step in steps if _word(step.get("kind")) in QUESTIONS), {})
    changed = {
        name for factor in factors for arm in _list_mappings(factor.get("arms")) or () for name in _given(arm)
    }
    among = [step for step in steps if step is not trials and step.get("after_trial")]
    upgraded["steps"] = []
    for step in steps:
        if step is trials:
            upgraded["steps"] += [_upgrade_trials(step, "reveal" in changed), *map(_upgrade_sheet, among)]
        elif not step.get("after_trial"):
            upgraded["steps"].append(_upgrade_sheet(step))
    upgraded["factors"] = [_upgrade_factor(factor, _word(trials.get("name"))) for factor in factors]
    if features is not None:
        upgraded["clips"] = [_upgrade_clip(clip, features) for clip in study["clips"]]
    return upgraded


def _upgrade_sheet(step: dict[str, Any]) -> dict[str, Any]:
    """A question or a writing task becomes a questionnaire of one ask, which takes its name."""
    kinds = {"question": ("choice", ("options", "is_pledge")), "writing": ("text", ("min_characters",))}
    if _word(step.get("kind")) not in kinds:
        return step
    kind, moved = kinds[_word(step["kind"])]
    ask = {"name": step.get("name"), "kind": kind, **{name: step[name] for name in moved if name in step}}
    if isinstance(options := ask.get("options"), list):
        ask["options"] = [_space_option(line) for line in options]
    elif options:
        ask["options"] = _space_option(options)
    kept = {name: value for name, value in step.items() if name not in moved}
    return kept | {"kind": "questionnaire", "ask": [ask]}


def _space_option(text: Any) -> Any:
    """Format 1 read `1=<18` as a value and its words. Format 2 would see one comparison."""
    return re.sub(r"(?m)^([^<>!=\n]+)=(?=[<>=])", r"\1= ", text) if isinstance(text, str) else text


def _upgrade_trials(step: dict[str, Any], arms_reveal: bool) -> dict[str, Any]:
    block = _given(step)
    layout = _word(block.pop("kind"))
    weights = {"none": 1} | {
        name.removeprefix("weight_"): block.pop(name) for name in list(block) if name.startswith("weight_")
    }
    verdict = {"name": "verdict", "kind": "side" if layout == "pair" else "slider"}
    screens = [{"name": "judge", "title": block.pop("question", QUESTIONS[layout]), "ask": [verdict]}]
    if _word(guesses := block.pop("asks_crowd_guess", "")) not in NO_WORDS:
        screens.append(
            {"name": "guess", "is_shown": guesses, "ask": [{"name": "others", "kind": "crowd_guess"}]}
        )
    if (update := _read_reveal(block.pop("reveal", "none")))["is_shown"] or arms_reveal:
        screens.append(
            {"name": "update", "advice": "percent", **update, "ask": [{"name": "updated", "kind": "slider"}]}
        )
    transforms = {name: weight for name, weight in weights.items() if _word(weight) != "0"}
    return block | {"kind": "block", "layout": layout, "transforms": transforms, "screens": screens}


def _upgrade_factor(factor: dict[str, Any], block: str) -> dict[str, Any]:
    if (arms := _list_mappings(factor.get("arms"))) is None:
        return factor
    return factor | {"arms": [_upgrade_arm(_given(arm), block) for arm in arms]}


def _upgrade_arm(arm: dict[str, Any], block: str) -> dict[str, Any]:
    own = {name: arm.pop(name) for name in ("name", "weight") if name in arm}
    if "reveal" in arm:
        arm |= {f"update.{name}": value for name, value in _read_reveal(arm.pop("reveal")).items()}
    return own | {"change": {f"{block}.{path}": value for path, value in arm.items()}}


def _read_reveal(reveal: Any) -> dict[str, Any]:
    return {"is_shown": False} if _word(reveal) == "none" else {"is_shown": True, "advice_for": reveal}


def _upgrade_clip(clip: Mapping[str, Any], features: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in clip.items() if name != "urls"}
    renditions = {transform: ["video", url] for transform, url in clip["urls"].items()}
    return kept | {"renditions": renditions, "features": features.get(clip["name"], {})}


def _list_mappings(items: Any) -> list[dict[str, Any]] | None:
    if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
        return None
    return [{_word(name): value for name, value in item.items()} for item in items]


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}


def _word(value: Any) -> str:
    return str(value).strip().lower()
