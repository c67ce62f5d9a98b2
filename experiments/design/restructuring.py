"""Changes to a design's steps and factors that leave no step naming an arm that has gone."""

from collections.abc import Mapping, Sequence

from experiments.design.frozen import Options
from experiments.vocabulary import EVERYONE

Parts = Sequence[Options]


def without(parts: Parts, name: str) -> list[Options]:
    return [part for part in parts if part["name"] != name]


def place_step(steps: Parts, step: Options, was: str, position: int) -> list[Options]:
    """Put a step at a position, counted from 0, instead of the one that was called `was`."""
    others, position = without(steps, was), max(position, 0)
    return [*others[:position], step, *others[position:]]


def replace_factor(
    factors: Parts, steps: Parts, was: str, factor: Options, new_names: Mapping[str, str]
) -> dict[str, list[Options]]:
    """Add or change a factor. `new_names` has, by its former name, each arm that is kept."""
    is_new = all(each["name"] != was for each in factors)
    listed = [*factors, factor] if is_new else [factor if each["name"] == was else each for each in factors]
    renamed = {f"{was}={old}": f"{factor['name']}={new}" for old, new in new_names.items()}
    return {"factors": listed, "steps": _rename_arms(steps, was, renamed)}


def remove_factor(factors: Parts, steps: Parts, factor: Options) -> dict[str, list[Options]]:
    """Steps that all its arms see stay. Those that only some see go, or everyone would get a treatment."""
    every_arm = {f"{factor['name']}={arm['name']}" for arm in factor["arms"]}
    freed = [_free(step, every_arm, factor["cohort"]) for step in steps]
    return {"factors": without(factors, factor["name"]), "steps": _rename_arms(freed, factor["name"], {})}


def list_steps_only_for(steps: Parts, factor: str, arm: str) -> list[str]:
    return [step["name"] for step in steps if _list_arms_of(step, factor) == [f"{factor}={arm}"]]


def _free(step: Options, every_arm: set[str], cohort: str) -> Options:
    if not every_arm <= set(step.get("arms", ())):
        return step
    # Naming the arms also kept the step to the cohort that has them.
    kept_to = cohort if step["cohort"] == EVERYONE else step["cohort"]
    return {**step, "cohort": kept_to, "arms": [arm for arm in step["arms"] if arm not in every_arm]}


def _rename_arms(steps: Parts, factor: str, renamed: Mapping[str, str]) -> list[Options]:
    """A step that none of the factor's remaining arms would see is dropped."""
    kept = []
    for step in steps:
        named = _list_arms_of(step, factor)
        if not named:
            kept.append(step)
        elif remaining := [renamed[arm] for arm in named if arm in renamed]:
            kept.append({**step, "arms": [arm for arm in step["arms"] if arm not in named] + remaining})
    return kept


def _list_arms_of(step: Options, factor: str) -> list[str]:
    return [arm for arm in step.get("arms", ()) if arm.startswith(f"{factor}=")]
