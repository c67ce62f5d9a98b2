"""Changes to a draft's steps and factors that carry along, or clean up, whatever names them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import takewhile
from typing import Any

from detectfakes.errors import InputError
from experiments.asks import ASKS
from experiments.drafts.bonus_rules import NO_BONUS
from experiments.drafts.editing import write_structure
from experiments.drafts.parts import counterbalance
from experiments.drafts.protocols import load_structure
from experiments.models import Study
from experiments.protocol.changes import find_part
from experiments.protocol.conditions import parse_condition
from experiments.protocol.options import list_options
from experiments.protocol.steps import EVERYONE, STEPS, Block, Break, Page, Screen

Values = dict[str, Any]
# The new name or path of each part that is kept, by its former one.
Renames = Mapping[str, str]

ANALYSIS_TEXTS = ("formula", "where", "cluster")


def walk_parts(step: Values) -> Iterator[tuple[str, type, Values]]:
    """A step's own values, and its screens' and asks', each with its path and class."""
    yield step["name"], STEPS[step["kind"]], step
    holders = [(f"{step['name']}.{screen['name']}", screen) for screen in step.get("screens", ())]
    for path, holder in holders or [(step["name"], step)]:
        if holder is not step:
            yield path, Screen, holder
        yield from ((f"{path}.{ask['name']}", ASKS[ask["kind"]], ask) for ask in holder.get("ask", ()))


def find_free_name(wanted: str, taken: Collection[str]) -> str:
    stem = re.sub(r"_\d+$", "", wanted)[:35]
    names = (wanted, *(f"{stem}_{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)


def rename_test(text: str, names: Renames) -> str:
    """The same test of an ask that has a new name. With "" for its name, no test."""
    test = parse_condition(text)
    if not test or names.get(test.name, test.name) == test.name:
        return text
    return f"{names[test.name]} {test.operator} {' | '.join(test.values)}" if names[test.name] else ""


def name_copies(asks: Sequence[Values], taken: Sequence[str]) -> None:
    """Give copied asks, and the scores that they count toward, names and so columns of their own."""
    names: dict[str, str] = {}
    for ask in asks:
        for key in ("name", "counts_toward"):
            if old := ask.get(key):
                ask[key] = names.setdefault(old, find_free_name(old, [*taken, *names.values()]))
        if ask.get("show_if"):
            ask["show_if"] = rename_test(ask["show_if"], names)


def _list_asks(step: Values) -> dict[str, Values]:
    return {path: values for path, part_class, values in walk_parts(step) if part_class in ASKS.values()}


def _get_last_name(path: str) -> str:
    return path.rpartition(".")[2]


class Restructuring:
    """Works on a copy. `values` then goes to `save_study`, and `remarks` say what else had to change."""

    def __init__(self, study: Study) -> None:
        self.before = load_structure(study)
        written = deepcopy(write_structure(self.before))
        self.steps: list[Values] = written["steps"]
        self.factors: list[Values] = written["factors"]
        self.analyses: list[Values] = deepcopy(study.analyses)
        self.exits: dict[str, str] = dict(study.exit_sessions)
        self.bonuses: list[Values] = deepcopy(study.bonuses)
        self.remarks: list[str] = []

    @property
    def values(self) -> Values:
        parts = {"steps": self.steps, "factors": self.factors}
        return parts | {"analyses": self.analyses, "exit_sessions": self.exits, "bonuses": self.bonuses}

    def get_step(self, name: str) -> Values | None:
        return next((step for step in self.steps if step["name"] == name), None)

    def get_factor(self, name: str) -> Values | None:
        return next((factor for factor in self.factors if factor["name"] == name), None)

    def add_step(self, step: Values, after: str) -> None:
        """With no step to come `after`, it comes first."""
        self.steps.insert(self._find_place_after(after), step)
        if step["kind"] == Break.kind and step is self.steps[-1]:
            last = [each for each in self.steps if each["kind"] == Block.kind][-1]
            name = find_free_name("retest", [each["name"] for each in self.steps])
            fresh = {"name": name, "arms": step["arms"], "has_check": False, "extra_count": 0}
            self.steps.append(deepcopy(last) | fresh | {"cohort": step["cohort"]})
            self.remarks.append(f'The new session starts with "{name}", a copy of "{last["name"]}".')

    def replace_step(self, was: str, step: Values, paths: Renames) -> None:
        """`paths` has the step itself, its screens and asks, and as `factor=level` what varies within it."""
        old = self.get_step(was)
        assert old
        self.steps[self.steps.index(old)] = step
        self._follow_step(old, step, paths)

    def remove_step(self, name: str) -> None:
        old = self.get_step(name)
        assert old
        for step in self._list_among(old):
            step["after_trial"] = None
            self.remarks.append(f'The step "{step["name"]}" no longer stands among trials.')
        self.steps.remove(old)
        self._follow_step(old, None, {})

    def move_step(self, name: str, after: str) -> None:
        """A block takes along the steps that stand among its trials."""
        step = self.get_step(name)
        assert step
        moved = [step, *self._list_among(step)]
        if after not in [each["name"] for each in moved]:
            self.steps = [each for each in self.steps if each not in moved]
            place = self._find_place_after(after, past_trials=not step.get("after_trial"))
            self.steps[place:place] = moved

    def _find_place_after(self, name: str, past_trials: bool = False) -> int:
        if not (step := self.get_step(name)):
            return 0
        last = [step, *self._list_among(step)][-1] if past_trials else step
        return self.steps.index(last) + 1

    def _list_among(self, block: Values) -> list[Values]:
        among = []
        for step in self.steps[self.steps.index(block) + 1 :] if block["kind"] == Block.kind else ():
            if step["kind"] == Block.kind:
                break
            if step.get("after_trial"):
                among.append(step)
        return among

    def _follow_step(self, old: Values, new: Values | None, paths: Renames) -> None:
        was, name = old["name"], new["name"] if new else ""
        self._follow_changes(was, new, paths)
        self._follow_tests(old, new, paths)
        self._follow_columns(old, paths)
        code = self.exits.pop(was, None)
        if code and name:
            self.exits[name] = code
        for arm in self._list_arms():
            order = [name if each == was else each for each in arm["order"] if name or each != was]
            arm["order"] = order if len(order) > 1 else []
        for holder, key in self._list_naming("block"):
            if holder[key] == was:
                holder[key] = name
                if not name:
                    self.remarks.append(f'What showed the stimuli of "{was}" again now draws its own.')
        if name and old["kind"] == Block.kind:
            self._rename_levels("block", {was: name})

    def _list_arms(self) -> list[Values]:
        return [arm for factor in self.factors for arm in factor["arms"]]

    def _list_naming(self, kind: str) -> Iterator[tuple[Values, str]]:
        """Each mapping and key that holds the name of this kind of thing."""
        classes = {}
        for path, part_class, values in (part for step in self.steps for part in walk_parts(step)):
            classes[path] = part_class
            yield from ((values, key) for key, each in list_options(part_class).items() if each.names == kind)
        for arm in self._list_arms():
            for path in arm["change"]:
                part, _, option = path.rpartition(".")
                if (declared := list_options(classes[part]).get(option)) and declared.names == kind:
                    yield arm["change"], path

    def _follow_changes(self, was: str, new: Values | None, paths: Renames) -> None:
        classes = {path: part_class for path, part_class, _values in walk_parts(new)} if new else {}
        for arm in self._list_arms():
            kept = {}
            for path, value in arm["change"].items():
                part, _, option = path.rpartition(".")
                if path.partition(".")[0] != was:
                    kept[path] = value
                elif part in paths and option in list_options(classes[paths[part]]):
                    kept[f"{paths[part]}.{option}"] = value
                else:
                    self.remarks.append(
                        f'The arm "{arm["name"]}" no longer changes "{_get_last_name(part)}".'
                    )
            arm["change"] = kept

    def _follow_tests(self, old: Values, new: Values | None, paths: Renames) -> None:
        """An ask that is shown only after a given answer goes on testing the same ask."""
        former = _list_asks(old)
        names = {ask["name"]: _get_last_name(paths.get(path, "")) for path, ask in former.items()}
        untouched = {paths.get(path): ask.get("show_if") for path, ask in former.items()}
        for step in self.steps:
            asks = _list_asks(step)
            own = {ask["name"] for ask in asks.values()}
            for path, ask in asks.items() if step is new or old["kind"] != Block.kind else ():
                test = parse_condition(ask.get("show_if", ""))
                if not test or names.get(test.name, test.name) == test.name:
                    continue
                if test.name in own and untouched.get(path) != ask["show_if"]:
                    continue
                ask["show_if"] = rename_test(ask["show_if"], names)
                if not ask["show_if"]:
                    self.remarks.append(f'The ask "{ask["name"]}" depended on "{test.name}". All now see it.')

    def _follow_columns(self, old: Values, paths: Renames) -> None:
        is_block = old["kind"] == Block.kind
        prefix = "response_" if is_block else ""
        columns: dict[str, str] = {}
        others = [step for step in self.steps if step["name"] != paths.get(old["name"])]
        shared = {ask["name"] for step in others if "screens" in step for ask in _list_asks(step).values()}
        for path in _list_asks(old):
            ask, name = find_part(self.before.steps, path.split(".")), _get_last_name(paths.get(path, ""))
            if not (is_block and ask.name in shared):
                pairs = zip(ask.list_columns(prefix + ask.name), ask.list_columns(prefix + name), strict=True)
                columns |= {before.name: after.name if name else "" for before, after in pairs}
        shared = {factor["name"] for step in others for factor in step.get("within", ())}
        for factor in (each for each in old.get("within", ()) if each["name"] not in shared):
            name, levels = _split_arms(factor["name"], paths)
            self._rename_levels(f"within_{factor['name']}", levels)
            columns[f"within_{factor['name']}"] = f"within_{name}" if name else ""
        self._rename_columns(columns)

    def _rename_columns(self, columns: Renames) -> None:
        """A planned analysis is the researcher's own claim, so one that loses a column is kept, and named."""
        for analysis in self.analyses:

            def rename(word: re.Match[str], name: str = analysis["name"]) -> str:
                if columns.get(word[0]) == "":
                    self.remarks.append(f'The planned analysis "{name}" needs another column than {word[0]}.')
                return columns.get(word[0]) or word[0]

            for key in ANALYSIS_TEXTS:
                analysis[key] = re.sub(r"\"[^\"]*\"|'[^']*'|\w+", rename, analysis[key])

    def _rename_levels(self, column: str, levels: Renames) -> None:
        """In a comparison with the column, a list after it, or its `ref=`."""
        mention = rf"(\b{column}\s*(?:[=!]?=|,\s*ref\s*=|(?:not\s+)?in\b)\s*)([\[(][^\])]*|[\"']?[\w.]+)"

        def rename(found: re.Match[str]) -> str:
            return found[1] + re.sub(r"[\w.]+", lambda word: levels.get(word[0], word[0]), found[2])

        for analysis in self.analyses:
            analysis |= {key: re.sub(mention, rename, analysis[key]) for key in ANALYSIS_TEXTS}

    def counterbalance(self, names: Sequence[str], with_pages: bool = False) -> None:
        """`with_pages`, each takes along the page just before it."""
        arms = counterbalance(names)
        for arm in arms if with_pages else ():
            arm["order"] = [each for name in arm["order"] for each in (*self._list_pages_before(name), name)]
        name = find_free_name("order", [factor["name"] for factor in self.factors])
        self.factors.append({"name": name, "arms": arms})

    def _list_pages_before(self, name: str) -> list[str]:
        """The page just before a step. Where that is for some arms only, the other arms' pages too."""
        index = [step["name"] for step in self.steps].index(name)
        if not index or self.steps[index - 1]["kind"] != Page.kind:
            raise InputError(f'There is no page just before "{name}" for it to take along.')
        before = reversed(self.steps[:index])
        by_arm = list(takewhile(lambda step: step["kind"] == Page.kind and step.get("arms"), before))
        return [page["name"] for page in by_arm[::-1] or [self.steps[index - 1]]]

    def replace_factor(self, was: str, factor: Values, arms: Renames) -> None:
        """`arms` has each as `factor=arm`."""
        self.factors = [factor if each["name"] == was else each for each in self.factors]
        self._follow_arms(was, arms)
        self._rename_levels(f"arm_{was}", _split_arms(was, arms)[1])
        self._rename_columns({f"arm_{was}": f"arm_{factor['name']}"})

    def remove_factor(self, name: str) -> None:
        """Steps that all its arms see stay. Those that only some see go, or all would get a treatment."""
        factor = self.get_factor(name)
        assert factor
        self.factors.remove(factor)
        every_arm = {f"{name}={arm['name']}" for arm in factor["arms"]}
        for step in (step for step in self.steps if every_arm <= set(step["arms"])):
            step["arms"] = [arm for arm in step["arms"] if arm not in every_arm]
            # Naming the arms also kept the step to the cohort that has them.
            step["cohort"] = factor["cohort"] if step["cohort"] == EVERYONE else step["cohort"]
        self._follow_arms(name, {})
        self._rename_columns({f"arm_{name}": ""})

    def _follow_arms(self, factor: str, arms: Renames) -> None:
        self._follow_bonuses(factor, arms)
        for step in list(self.steps):
            named = [arm for arm in step["arms"] if arm.startswith(f"{factor}=")]
            remaining = [arms[arm] for arm in named if arm in arms]
            step["arms"] = [arm for arm in step["arms"] if arm not in named] + remaining
            if named and not remaining:
                self.remarks.append(f'The step "{step["name"]}" goes too, as no other arm saw it.')
                self.remove_step(step["name"])

    def _follow_bonuses(self, factor: str, arms: Renames) -> None:
        for rule in list(self.bonuses):
            if named := [arm for arm in rule.get("arms", ()) if arm.startswith(f"{factor}=")]:
                remaining = [arms[arm] for arm in named if arm in arms]
                rule["arms"] = [arm for arm in rule["arms"] if arm not in named] + remaining
                if not remaining:
                    self.remarks.append("A rule for bonuses goes too, as it was for no other arm.")
                    self.bonuses.remove(rule)
                    self.bonuses = self.bonuses or [NO_BONUS]


def _split_arms(factor: str, renames: Renames) -> tuple[str, dict[str, str]]:
    """A factor's new name, or "" if none of its arms is kept, and those arms' new names."""
    kept = {old: new for old, new in renames.items() if old.startswith(f"{factor}=")}
    name = next(iter(kept.values()), "").partition("=")[0]
    return name, {old.partition("=")[2]: new.partition("=")[2] for old, new in kept.items()}
