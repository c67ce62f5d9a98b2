"""What the buttons inside a form do to its tree. None of it is saved until the form is."""

from typing import Any

from experiments.admin.editor.forms import PartForm
from experiments.admin.editor.tree import HOLDS, Node, Values, copy_node, grow, make_key
from experiments.asks import ASKS
from experiments.drafts.restructuring import find_free_name, name_copies
from experiments.protocol.ask import Verdict
from experiments.protocol.structure import USUAL_VERDICTS

FIRST_LINES = ["Yes", "No"]


def start_ask(kind: str, name: str) -> Values:
    """With something in each list that it needs, so that the participant's view can show it at once."""
    options = Node("", "ask", kind).options.items()
    lists = {name: FIRST_LINES for name, each in options if each.is_required and each.form == "lines"}
    return {"name": name, "kind": kind, **lists}


class Actions:
    def __init__(self, form: PartForm) -> None:
        self.form, self.root = form, form.root
        self.values = {name: form.peek(name) for name in form.fields}
        # The part to open and go to.
        self.fresh: Node | None = None

    def follow_choices(self) -> bool:
        """Bring the tree in line with lists that decide which fields it has. Returns whether any did."""
        has_changed = False
        for node in list(self.root.walk()):
            if picked := self.values.pop(node.name_field("pick"), ""):
                target, _, option = picked.rpartition("|")
                self._add_change(node, target, option)
                has_changed = True
            if node.role == "ask" and (kind := self._fit_kind(node)) != node.kind:
                self._change_kind(node, kind)
                has_changed = True
        return has_changed

    def _fit_kind(self, ask: Node) -> str:
        kind = self.values[ask.name_field("kind")]
        if kind in self.form.ask_kinds:
            return kind
        if not issubclass(ask.part_class, Verdict) or self.form.place not in USUAL_VERDICTS:
            return ask.kind
        # Other blocks keep their kind under this name, and a column has one meaning.
        name = ask.name_field("name")
        self.values[name] = find_free_name(self.values[name], self._list_asks_elsewhere())
        return USUAL_VERDICTS[self.form.place]

    def _change_kind(self, ask: Node, kind: str) -> None:
        before, ask.kind = ask.options, kind
        start = start_ask(kind, "")
        for name, option in ask.options.items():
            if before.get(name) != option:
                self.values[ask.name_field(name)] = start.get(name, option.default)
        self.values[ask.name_field("kind")] = kind

    def _add_change(self, arm: Node, key: str, option: str) -> None:
        target = self.form.targets.get(key)
        if target and option in target.options:
            self.fresh = Node(make_key(), "change", option, key)
            value, is_flag = target.values[option], target.options[option].form == "flag"
            self.values[self.fresh.name_field("value")] = not value if is_flag else value
            arm.inner["change"].append(self.fresh)

    def do(self, command: str) -> None:
        """Such as `up|<key>` or `add|<key>|ask|scale`. Any other changes nothing."""
        verb, key, holder, kind = [*command.split("|"), "", "", ""][:4]
        if not (node := self.root.find(key)):
            return
        if verb == "add" and holder in node.inner and (holder != "ask" or kind in ASKS):
            role = HOLDS[node.role][holder]
            self.fresh = grow(
                role, self._start(role, kind, node.inner[holder]), self.values, make_key(), False
            )
            node.inner[holder].append(self.fresh)
        elif node is not self.root:
            self._rearrange(verb, node, self.root.find_siblings(node))

    def _rearrange(self, verb: str, node: Node, siblings: list[Node]) -> None:
        index = siblings.index(node)
        if verb in ("remove", "up", "down"):
            siblings.remove(node)
        if verb in ("up", "down"):
            siblings.insert(max(index - 1, 0) if verb == "up" else index + 1, node)
        if verb == "copy":
            self.fresh = copy_node(node, self.values)
            self._name_copy(self.fresh, siblings)
            siblings.insert(index + 1, self.fresh)

    def _name_copy(self, copy: Node, siblings: list[Node]) -> None:
        nodes = [node for node in copy.walk() if node.role == "ask"]
        asks: list[Values] = [
            {key: self.values[node.name_field(key)] for key in ("name", "show_if") if key in node.options}
            for node in nodes
        ]
        name_copies(asks, self._list_ask_names())
        for node, ask in zip(nodes, asks, strict=True):
            self.values |= {node.name_field(key): value for key, value in ask.items()}
        if copy.role != "ask" and "name" in copy.options:
            name = copy.name_field("name")
            self.values[name] = find_free_name(self.values[name] or copy.role, self._list_names(siblings))

    def _start(self, role: str, kind: str, siblings: list[Node]) -> Values:
        if role == "ask":
            wanted = "verdict" if issubclass(ASKS[kind], Verdict) else kind
            return start_ask(kind, find_free_name(wanted, self._list_ask_names()))
        part: dict[str, Any] = {
            "name": find_free_name(f"{role}_{len(siblings) + 1}", self._list_names(siblings))
        }
        return part | {"arms": [{"name": "level_1"}, {"name": "level_2"}]} if role == "condition" else part

    def _list_names(self, nodes: Any) -> list[str]:
        return [self.values[node.name_field("name")] for node in nodes]

    def _list_ask_names(self) -> list[str]:
        own = self._list_names(node for node in self.root.walk() if node.role == "ask")
        return own + self._list_asks_elsewhere()

    def _list_asks_elsewhere(self) -> list[str]:
        steps = [step for step in self.form.offers.structure.steps if step.name != self.root.was]
        holders: list[Any] = [each for step in steps for each in getattr(step, "screens", [step])]
        return [ask.name for holder in holders for ask in getattr(holder, "ask", ())]
