"""How a tree's form is laid out: a card for each part, with its rarer options folded away."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.forms import BoundField

from experiments.admin.editor.forms import PartForm
from experiments.admin.editor.tree import HOLDS, Node
from experiments.asks import ASKS
from experiments.protocol.ask import Ask, Keyed, Verdict
from experiments.protocol.conditions import spell
from experiments.protocol.options import list_options

# By the role of the parts in a list: its heading, what it is for, and the button that adds one.
LISTS = {
    "screen": ("Screens of each trial", "The stimulus stays in view on all of them.", "Screen"),
    "condition": (
        "Conditions within the block",
        "Each person meets every level, in a balanced share of their trials.",
        "Condition",
    ),
    "ask": ("", "", ""),
    "arm": (
        "Arms",
        "Chance puts each person in one, by its weight. The report compares the others with the one called "
        "control, or else the first by alphabet. To give an arm a step of its own, tick it in that step.",
        "Arm",
    ),
    "level": ("", "", "Level"),
    "change": ("", "", ""),
    "analysis": ("", "", "Planned analysis"),
}
FIRST, LAST = ("name", "kind", "after"), ("arms", "cohort", "order")


class Group(NamedTuple):
    role: str
    title: str
    help: str
    cards: list["Card"]
    # The command and the words of each button that adds a part.
    buttons: list[tuple[str, str]]


@dataclass
class Card:
    form: PartForm
    node: Node
    fresh: Node | None = None
    is_alone: bool = True

    @property
    def name(self) -> str:
        return self.form.peek_name(self.node) if "name" in self.node.options else ""

    @property
    def title(self) -> str:
        return self.node.part_class.title if self.node.role == "ask" else self.node.role.capitalize()

    @property
    def gist(self) -> str:
        names = (self.node.name_field(name) for name in ("label", "title") if name in self.node.options)
        return next(filter(None, map(self.form.peek, names)), "")

    @property
    def is_hidden_screen(self) -> bool:
        return self.node.role == "screen" and not self.form.peek(self.node.name_field("is_shown"))

    @property
    def is_fresh(self) -> bool:
        return self.node is self.fresh

    @property
    def has_errors(self) -> bool:
        inner = (card for group in self.groups for card in group.cards)
        return any(field.errors for field in self.fields) or any(card.has_errors for card in inner)

    @property
    def is_open(self) -> bool:
        is_only_question = self.is_alone and self.form.root.role == "questionnaire"
        return self.node.role != "ask" or is_only_question or self.is_fresh or self.has_errors

    @cached_property
    def fields(self) -> list[BoundField]:
        own = [name for name in self.node.options if name not in (*FIRST, *LAST)]
        names = (self.node.name_field(name) for name in (*FIRST, *own, "value", *LAST))
        return [self.form[name] for name in names if name in self.form.fields]

    @cached_property
    def common(self) -> list[BoundField]:
        return [field for field in self.fields if not self._is_rare(field)]

    @property
    def rare(self) -> list[BoundField]:
        return [field for field in self.fields if field not in self.common and not self._is_idle(field)]

    @property
    def pick(self) -> BoundField:
        return self.form[self.node.name_field("pick")]

    def _is_rare(self, field: BoundField) -> bool:
        value, option = self.form.peek(field.name), self.form.declared.get(field.name)
        if field.errors or self.node.role == "change" or getattr(field.field, "notes", None):
            return False
        if self.form.is_wording_only:
            return field.field.disabled or bool(option and option.is_rare and not value)
        if not option:
            return field.name.endswith("-order") and not value
        return (option.is_rare and _is_default(value, option.default)) or self._is_idle(field)

    def _is_idle(self, field: BoundField) -> bool:
        """It can do nothing here, and is at its default, which is what a form without it gives."""
        if field.name == "arms":
            return not field.field.choices  # type: ignore[attr-defined]
        is_keyed = self.node.role == "ask" and issubclass(self.node.part_class, Keyed)
        marking = list_options(Keyed).keys() - list_options(Ask).keys()
        is_marking = is_keyed and field.name.rpartition("-")[2] in marking
        return is_marking and self.form.root.role == "block" and not self.form.peek(field.name)

    @cached_property
    def groups(self) -> list[Group]:
        groups = []
        for holder, role in HOLDS.get(self.node.role, {}).items():
            nodes, (title, help_text, word) = self.node.inner[holder], LISTS[role]
            command = f"add|{self.node.key}|{holder}"
            buttons = [(command, word)] if word else []
            if role == "ask":
                buttons = [(f"{command}|{kind}", ASKS[kind].title) for kind in self._list_kinds(nodes)]
            cards = [Card(self.form, node, self.fresh, len(nodes) == 1) for node in nodes]
            groups.append(Group(role, title, help_text, cards, buttons))
        return groups

    def _list_kinds(self, asks: list[Node]) -> list[str]:
        has_verdict = any(issubclass(ask.part_class, Verdict) for ask in asks)
        return [kind for kind in self.form.ask_kinds if not (has_verdict and issubclass(ASKS[kind], Verdict))]


def _is_default(value: Any, default: Any) -> bool:
    if value in (None, "", []) or default in (None, "", []):
        return value in (None, "", []) and default in (None, "", [])
    return spell(value).removesuffix(".0") == spell(default)
