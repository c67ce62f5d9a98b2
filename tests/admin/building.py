"""Building a design from an empty draft in a Playwright page, by the controls that a researcher would use."""

from playwright.sync_api import expect

from experiments.asks import ASKS
from experiments.protocol.options import list_options
from experiments.protocol.steps import STEPS, Arm, Factor, PlannedAnalysis, Screen
from tests.support.browsing import PATIENCE_MS

expect.set_options(timeout=PATIENCE_MS)


def log_in(page, account, site):
    """Returns the list that collects the page's errors."""
    page.context.add_cookies(
        [{"name": "sessionid", "value": account.cookies["sessionid"].value, "url": site}]
    )
    page.set_default_timeout(PATIENCE_MS)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    return errors


def press(page, name):
    either = page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    )
    either.first.click()


class Builder:
    """`design` is as `describe_study` gives it."""

    def __init__(self, page, site):
        self.page, self.site = page, site

    def build(self, slug, design):
        self.page.goto(f"{self.site}/admin/experiments/study/add/")
        self.page.get_by_label("Short name").fill(slug)
        self.page.get_by_label("Set of stimuli").select_option(label=design["set"])
        self.page.get_by_label("An empty draft").check()
        self.submit("Create the draft")
        shuffled = [factor for factor in design["factors"] if factor["arms"][0]["order"]]
        factors = [factor for factor in design["factors"] if factor not in shuffled]
        for factor in factors:
            self.open("+ Factor")
            self.fill_factor(self.root, factor)
            self.submit("Add the factor")
        self.add_steps(design["steps"])
        for factor in (each for each in factors if any(arm["change"] for arm in each["arms"])):
            self.open(f"Edit the factor {factor['name']}")
            for index, arm in enumerate(factor["arms"]):
                self.add_changes(self.root.locator(".df-part.arm").nth(index), arm)
            self.submit("Save")
        for factor in shuffled:
            self.open("Counterbalance")
            for box in self.page.locator("[name=steps]").all():
                box.set_checked(box.get_attribute("value") in factor["arms"][0]["order"])
            self.submit("Counterbalance")
        if design["analyses"]:
            self.open("Planned analyses")
            for analysis in design["analyses"]:
                self.fill(self.add(self.root, "analysis", "Planned analysis"), PlannedAnalysis, analysis)
            self.submit("Save")

    @property
    def root(self):
        return self.page.locator("#editor")

    def open(self, name):
        with self.page.expect_navigation():
            press(self.page, name)

    def submit(self, name):
        self.open(name)
        assert self.page.locator(".errorlist, .df-note.bad").all_inner_texts() == []

    def redraw(self, act):
        self.root.evaluate("form => form.dataset.old = ''")
        act()
        self.page.locator("#editor:not([data-old])").wait_for()

    def add_steps(self, steps):
        """The draft's own block becomes the first. A break is added last, when it has a step after it."""
        first = next(step for step in steps if step["kind"] == "block")
        self.open("Edit trials")
        self.fill_step(first)
        self.submit("Save")
        added = {first["name"]}
        for step in sorted(
            (each for each in steps if each is not first), key=lambda each: each["kind"] == "break"
        ):
            self.open(f"+ {STEPS[step['kind']].kind_title}")
            earlier = [each["name"] for each in steps[: steps.index(step)] if each["name"] in added]
            self.page.get_by_label("Comes").select_option(
                label=f"After {earlier[-1]}" if earlier else "First"
            )
            self.fill_step(step)
            self.submit("Add the step")
            added.add(step["name"])

    def fill_step(self, step):
        self.fill(self.root, STEPS[step["kind"]], step)
        self.fill_asks(self.root, step.get("ask", ()))
        for index, screen in enumerate(step.get("screens", ())):
            card = self.find_or_add(self.root, "screen", index, "Screen")
            self.fill(card, Screen, screen)
            self.fill_asks(card, screen["ask"])
        for factor in step.get("within", ()):
            card = self.add(self.root, "condition", "Condition")
            self.fill_factor(card, factor, "level")
            for index, level in enumerate(factor["arms"]):
                self.add_changes(card.locator(".df-part.level").nth(index), level)

    def fill_asks(self, holder, asks):
        for index, ask in enumerate(asks):
            card = self.find_or_add(holder, "ask", index, ASKS[ask["kind"]].title)
            self.choose(self.find_field(card, "kind"), ask["kind"])
            self.fill(card, ASKS[ask["kind"]], ask)

    def fill_factor(self, card, factor, role="arm"):
        self.fill(card, Factor, factor if role == "arm" else {"name": factor["name"]})
        for index, arm in enumerate(factor["arms"]):
            self.fill(self.find_or_add(card, role, index, role.capitalize()), Arm, arm)

    def add_changes(self, card, arm):
        for path, value in arm["change"].items():
            *names, option = path.split(".")
            pick = self.find_field(card, "pick")
            group = pick.locator(f'optgroup[label="{" › ".join(names) or "This block"}"]')
            choice = group.locator(f'option[value$="|{option}"]').get_attribute("value")
            self.choose(pick, choice)
            self.put(card.locator(".df-part.change").last, "value", value)

    def find_or_add(self, holder, role, index, words):
        cards = holder.locator(f".df-part.{role}")
        return cards.nth(index) if index < cards.count() else self.add(holder, role, words)

    def add(self, holder, role, words):
        self.redraw(holder.get_by_role("button", name=f"+ {words}", exact=True).click)
        cards = holder.locator(f".df-part.{role}")
        return cards.nth(cards.count() - 1)

    def fill(self, card, part_class, values):
        """Only what differs from what the form shows."""
        shown = card.evaluate(
            """card => {
                const data = new FormData(card.closest("form")), key = card.dataset.key;
                const prefix = key ? `${key}-` : "";
                const names = [...data.keys()].filter(name => name.startsWith(prefix));
                return Object.fromEntries(names.map(name => [name.slice(prefix.length), data.get(name)]));
            }"""
        )
        for name, option in list_options(part_class).items():
            value = values.get(name, option.default)
            is_same = _spell(value) == shown.get(name, "") or (name not in shown and value == {"none": 1})
            if name in values and not is_same:
                self.put(card, name, value)

    def find_field(self, card, name):
        """Unfolds whatever hides it."""
        key = card.get_attribute("data-key")
        name = f"{key}-{name}" if key else name
        field = card.locator(f'[name="{name}"], [name^="{name}:"]')
        for summary in field.first.locator("xpath=ancestor::details[not(@open)]/summary").element_handles():
            summary.click(position={"x": 30, "y": 8})
        return field

    def put(self, card, name, value):
        field = self.find_field(card, name)
        kind = field.first.evaluate("field => field.type")
        if isinstance(value, dict):
            self.weigh(field, value)
        elif kind == "checkbox":
            for box in field.all():
                box.set_checked(value if isinstance(value, bool) else box.get_attribute("value") in value)
        elif kind == "select-one":
            self.choose(field, value)
        else:
            field.fill(_spell(value))

    def weigh(self, boxes, weights):
        for box in boxes.all():
            name = box.get_attribute("name")
            weight = weights.get(name.partition(":")[2], 0)
            if weight and not box.is_visible():
                box.locator("xpath=../..").get_by_label("Add a transform").select_option(name)
            if box.is_visible():
                box.fill(str(weight))

    def choose(self, field, value):
        if field.input_value() == value:
            return
        if field.get_attribute("data-redraw") is None:
            field.select_option(value)
        else:
            self.redraw(lambda: field.select_option(value))


def _spell(value):
    if isinstance(value, bool):
        return "on" if value else ""
    return "\n".join(value) if isinstance(value, list) else "" if value is None else str(value)
