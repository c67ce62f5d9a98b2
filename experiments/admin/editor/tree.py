"""A step or factor as it is being edited: a tree of parts, whose values are the fields of one form."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core import signing
from django.core.exceptions import BadRequest

from experiments.asks import ASKS
from experiments.protocol.options import Option, list_options
from experiments.protocol.steps import STEPS, Arm, Factor, PlannedAnalysis, Screen

Values = dict[str, Any]

CLASSES: dict[str, type] = {
    "screen": Screen,
    "factor": Factor,
    "arm": Arm,
    "condition": Factor,
    "level": Arm,
    "analysis": PlannedAnalysis,
}
# For each role, the lists of parts that it holds, with their role.
HOLDS = {
    "questionnaire": {"ask": "ask"},
    "block": {"screens": "screen", "within": "condition"},
    "screen": {"ask": "ask"},
    "factor": {"arms": "arm"},
    "condition": {"arms": "level"},
    "arm": {"change": "change"},
    "level": {"change": "change"},
    "plan": {"analyses": "analysis"},
}
SIGNER_SALT = "editor"


@dataclass(eq=False)
class Node:
    # Starts the names of its fields. It outlasts a new name, and is "" for the root.
    key: str
    # A kind of step, or a role in `HOLDS`.
    role: str
    # Of an ask: its kind. Of a change: the option that it changes, in the part with the key `target`.
    kind: str = ""
    target: str = ""
    # The name under which it is stored, if it is.
    was: str = ""
    inner: dict[str, list["Node"]] = field(default_factory=dict)

    @property
    def part_class(self) -> Any:
        return ASKS[self.kind] if self.role == "ask" else (STEPS | CLASSES).get(self.role)

    @property
    def options(self) -> dict[str, Option]:
        options = list_options(self.part_class) if self.part_class else {}
        return {"name": options["name"]} if self.role == "condition" else options

    def name_field(self, option: str) -> str:
        return f"{self.key}-{option}" if self.key else option

    def walk(self) -> Iterator["Node"]:
        yield self
        for nodes in self.inner.values():
            for node in nodes:
                yield from node.walk()

    def find(self, key: str) -> "Node | None":
        return next((node for node in self.walk() if node.key == key), None)

    def find_siblings(self, node: "Node") -> list["Node"]:
        return next(nodes for each in self.walk() for nodes in each.inner.values() if node in nodes)


def make_key() -> str:
    return f"new{secrets.token_hex(4)}"


def grow(role: str, part: Mapping[str, Any], values: Values, key: str = "", is_stored: bool = True) -> Node:
    """The tree of a part's plain values, which go into `values` under their fields' names."""
    stored_name = part.get("name", "") if is_stored else ""
    node = Node(key, role, part["kind"] if role == "ask" else "", was=stored_name)
    values |= {node.name_field(name): part.get(name, each.default) for name, each in node.options.items()}
    if role == "ask":
        values[node.name_field("kind")] = node.kind
    if role == "arm":
        values[node.name_field("order")] = list(part.get("order", ()))
    for holder, inner_role in HOLDS.get(role, {}).items():
        if holder == "change":
            changes = part.get(holder, {}).items()
            node.inner[holder] = [_grow_change(node, path, value, values) for path, value in changes]
        else:
            node.inner[holder] = [
                grow(inner_role, each, values, node.name_field(f"{holder}-{each['name']}"), is_stored)
                for each in part.get(holder, ())
            ]
    return node


def _grow_change(arm: Node, path: str, value: Any, values: Values) -> Node:
    target, _, option = path.rpartition(".")
    if arm.role == "level" and target:
        target = "screens-" + target.replace(".", "-ask-")
    node = Node(arm.name_field(path), "change", option, target)
    values[node.name_field("value")] = value
    return node


def copy_node(node: Node, values: Values) -> Node:
    inner = {holder: [copy_node(each, values) for each in nodes] for holder, nodes in node.inner.items()}
    copy = Node(make_key(), node.role, node.kind, node.target, inner=inner)
    for name in (*node.options, "kind", "order", "value"):
        if node.name_field(name) in values:
            values[copy.name_field(name)] = values[node.name_field(name)]
    return copy


def write_shape(root: Node) -> str:
    """The tree without its values. It is signed, so what comes back needs no checking."""

    def write(node: Node) -> list[Any]:
        inner = {holder: list(map(write, nodes)) for holder, nodes in node.inner.items()}
        return [node.key, node.role, node.kind, node.target, node.was, inner]

    return signing.Signer(salt=SIGNER_SALT).sign_object(write(root), compress=True)


def read_shape(signed: str) -> Node:
    def read(written: list[Any]) -> Node:
        node = Node(*written[:-1])
        node.inner = {holder: list(map(read, nodes)) for holder, nodes in written[-1].items()}
        return node

    try:
        return read(signing.Signer(salt=SIGNER_SALT).unsign_object(signed))
    except signing.BadSignature as error:
        raise BadRequest("The form is not one of ours.") from error
