"""One form for a tree of parts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst

from experiments.admin.editor.fields import MOST_HINTS, Hint, Offers, OrderInput, describe_value, reword_fault
from experiments.admin.editor.tree import Node, Values
from experiments.admin.sent_forms import ShapeField
from experiments.asks import ASKS
from experiments.asks.values import parse_pick
from experiments.drafts.editing import write_structure
from experiments.drafts.forms import NameField
from experiments.drafts.parts import LEVEL_NAME
from experiments.drafts.restructuring import walk_parts
from experiments.protocol.options import Option, list_options
from experiments.protocol.steps import STEPS


@dataclass(frozen=True)
class Target:
    """A step, screen or ask whose options an arm or level can change."""

    path: str
    options: Mapping[str, Option]
    values: Mapping[str, Any]

    @property
    def title(self) -> str:
        return self.path.replace(".", " › ") or "This block"


class PartForm(forms.Form):
    """`initial` has what is stored, or, when the form is only drawn again, what has been typed."""

    def __init__(self, root: Node, offers: Offers, data: QueryDict | None, initial: Values) -> None:
        super().__init__(data, initial=initial, use_required_attribute=False)
        self.root, self.offers = root, offers
        # The option behind each field that has one.
        self.declared: dict[str, Option] = {}
        self.is_wording_only = False
        self.fields["shape"] = ShapeField()
        for node in root.walk():
            for name, option in node.options.items():
                self._add_option(node.name_field(name), name, option)
            self._add_own_fields(node)
        for arm in (node for node in root.walk() if "change" in node.inner):
            self._add_changes(arm)
        self._note_changes_by_arm()

    def peek(self, name: str) -> Any:
        """A field's value as it stands, unchecked."""
        field = self.fields[name]
        if self.is_bound and not field.disabled:
            return field.widget.value_from_datadict(self.data, self.files, name)
        return self.initial.get(name)

    def peek_name(self, node: Node) -> str:
        return str(self.peek(node.name_field("name")) or "").strip().lower()

    def _add_option(self, field_name: str, name: str, option: Option) -> None:
        field = self.offers.make_field(option, self.initial.get(field_name), self.root.was)
        field.hints, field.notes = self._list_hints(name, option), []
        field.takes_pictures = option.form == "markdown"
        if field.takes_pictures:
            field.help_text = "In Markdown: **bold**, - a list, [words](address)."
        self.fields[field_name], self.declared[field_name] = field, option

    def _list_hints(self, name: str, option: Option) -> list[Hint]:
        if option.form == "markdown":
            return self.offers.picture_hints
        if name == "formula":
            return self.offers.column_hints
        return self.offers.subset_hints if name == "only" else []

    def _note_changes_by_arm(self) -> None:
        """So that nobody edits a value in the belief that every arm gets it."""
        nodes = {old: node for node, old, _new in self._trace(self.root, self.root.was, "") if node.was}
        arms = (arm for factor in self.offers.structure.factors for arm in factor.arms)
        for arm in arms if self.root.role in STEPS else ():
            for path, value in arm.change.items():
                part, _, option = path.rpartition(".")
                if part in nodes and (name := nodes[part].name_field(option)) in self.declared:
                    field: Any = self.fields[name]
                    field.notes.append(f"In the arm {arm.name}: {describe_value(self.declared[name], value)}")

    def _add_own_fields(self, node: Node) -> None:
        if node is not self.root and "name" in node.options:
            self.fields[node.name_field("name")].help_text = ""
        if node.role == "block":
            self.fields["layout"].widget.attrs["data-redraw"] = True
        if node.role == "level":
            self.fields[node.name_field("name")] = NameField(LEVEL_NAME, label="Name")
        if node.role == "arm":
            movable = [
                each.name for each in self.offers.structure.steps if not getattr(each, "after_trial", 0)
            ]
            self.fields[node.name_field("order")] = forms.Field(
                label="Order of steps",
                required=False,
                widget=OrderInput(movable),
                help_text="These steps take each other's places, in this order.",
            )
        if node.role == "ask":
            kinds = {kind: each.title for kind, each in ASKS.items() if kind in (node.kind, *self.ask_kinds)}
            self.fields[node.name_field("kind")] = forms.ChoiceField(
                label="Kind", choices=list(kinds.items()), widget=forms.Select({"data-redraw": True})
            )
            if (name := node.name_field("show_if")) in self.fields:
                self.fields[name].hints = self._list_tests(node)  # type: ignore[attr-defined]

    @property
    def place(self) -> str:
        return self.peek("layout") if self.root.role == "block" else "questionnaire"

    @property
    def ask_kinds(self) -> list[str]:
        return [kind for kind, each in ASKS.items() if self.place in each.places]

    def _list_tests(self, ask: Node) -> list[Hint]:
        """Tests of the nearest earlier answers that are picked from a few."""
        picks: dict[str, Sequence[Any]] = {}
        for step in self.offers.structure.steps:
            if step.name == self.root.was:
                break
            picks |= {each.name: getattr(each, "picks", ()) for each in getattr(step, "ask", ())}
        for node in (node for node in self.root.walk() if node.role == "ask"):
            if node is ask:
                break
            lines = self.peek(node.name_field("options")) or () if "options" in node.options else ()
            lines = lines.splitlines() if isinstance(lines, str) else lines
            typed = [parse_pick(line) for line in lines if line.strip()]
            picks[self.peek_name(node)] = typed or getattr(node.part_class(), "picks", ())
        few = [(name, each) for name, each in reversed(picks.items()) if len(each) < MOST_HINTS // 2]
        tests = [f"{name} = {pick.value}" for name, each in few for pick in each]
        return [Hint(test, test, "whole") for test in tests[:MOST_HINTS]]

    @cached_property
    def targets(self) -> dict[str, Target]:
        """In a block, its own parts by their keys. For a factor, the study's by their paths."""
        if self.root.role != "block":
            steps = write_structure(self.offers.structure)["steps"]
            parts = (part for step in steps for part in walk_parts(step))
            return {
                path: Target(path, _keep(list_options(part_class), "between", "within"), values)
                for path, part_class, values in parts
            }
        return {
            node.key: Target(
                path, _keep(node.options, "within"), {n: self.peek(node.name_field(n)) for n in node.options}
            )
            for node, _old, path in self._trace(self.root, "", "")
        }

    def _trace(self, node: Node, old: str, new: str) -> Iterator[tuple[Node, str, str]]:
        """A step, its screens and its asks, with the stored and the typed path of each."""
        yield node, old, new
        for inner in (*node.inner.get("screens", ()), *node.inner.get("ask", ())):
            yield from self._trace(inner, f"{old}.{inner.was}", f"{new}.{self.peek_name(inner)}".lstrip("."))

    def _add_changes(self, arm: Node) -> None:
        changes = arm.inner["change"]
        changes[:] = [each for each in changes if each.kind in self._get_options(each.target)]
        for change in changes:
            target = self.targets[change.target]
            option = target.options[change.kind]
            usual = describe_value(option, target.values[change.kind])
            name = change.name_field("value")
            self._add_option(name, change.kind, replace(option, label=f"{target.title}: {option.label}"))
            self.fields[name].help_text = f"Otherwise: {usual[:120]}"
        taken = {(each.target, each.kind) for each in changes}
        choices = [
            (
                target.title,
                [(f"{key}|{n}", o.label) for n, o in target.options.items() if (key, n) not in taken],
            )
            for key, target in self.targets.items()
        ]
        self.fields[arm.name_field("pick")] = forms.ChoiceField(
            required=False,
            choices=[("", f"+ Change an option in this {arm.role}…"), *choices],
            widget=forms.Select({"data-redraw": True, "aria-label": f"Change an option in this {arm.role}"}),
        )

    def _get_options(self, key: str) -> Mapping[str, Option]:
        return self.targets[key].options if key in self.targets else {}

    def freeze(self, but_wording: bool) -> None:
        self.is_wording_only = but_wording
        for name, field in self.fields.items():
            is_wording = name in self.declared and self.declared[name].is_wording
            field.disabled = name != "shape" and not (but_wording and is_wording)

    def read(self, node: Node) -> Values:
        """A valid form's part, as a study file would hold it."""
        part = {name: self.cleaned_data[node.name_field(name)] for name in node.options}
        if node.role == "ask":
            part["kind"] = node.kind
        if node.role == "arm":
            part["order"] = self.cleaned_data[node.name_field("order")]
        for holder, nodes in node.inner.items():
            part[holder] = (
                dict(map(self._read_change, nodes)) if holder == "change" else [*map(self.read, nodes)]
            )
        return part

    def _read_change(self, change: Node) -> tuple[str, Any]:
        path = f"{self.targets[change.target].path}.{change.kind}".lstrip(".")
        return path, self.cleaned_data[change.name_field("value")]

    def list_renames(self, was: str) -> dict[str, str]:
        """The new path of each stored part that is kept, and each such arm or level as `factor=arm`."""
        traced = self._trace(self.root, was, self.peek_name(self.root))
        renames = {old: new for node, old, new in traced if node.was}
        for factor in (node for node in self.root.walk() if "arms" in node.inner and node.was):
            for arm in (arm for arm in factor.inner["arms"] if arm.was):
                renames[f"{factor.was}={arm.was}"] = f"{self.peek_name(factor)}={self.peek_name(arm)}"
        return renames

    def place_error(self, message: str) -> None:
        """A fault that names an ask or an option as a study file does goes beside that field."""
        found = re.fullmatch(r'Step "(\w+)"(?:, ask "(\w+)")?(?:, (\w+))?: (.*)', message, re.DOTALL)
        if not found or found.group(1) != self.peek_name(self.root):
            self.add_error(None, reword_fault(self.offers.structure, message))
            return
        _step, ask, option, fault = found.groups()
        asks = {self.peek_name(node): node for node in self.root.walk() if node.role == "ask"}
        name = asks.get(ask, self.root).name_field(option or "kind")
        self.add_error(name if name in self.fields else None, capfirst(fault))


def _keep(options: Mapping[str, Option], *varies: str) -> dict[str, Option]:
    return {name: option for name, option in options.items() if option.varies in varies}
