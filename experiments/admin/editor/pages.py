"""The pages on which a step, a factor or the planned analyses are edited."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from experiments.admin.editor.actions import Actions, start_ask
from experiments.admin.editor.cards import Card
from experiments.admin.editor.fields import Offers, reword_fault
from experiments.admin.editor.forms import PartForm
from experiments.admin.editor.tree import Node, Values, grow, read_shape, write_shape
from experiments.admin.pages import StudyFormPage, explaining_freeze, find_page
from experiments.admin.participant_view import ViewedPage
from experiments.drafts.amendments import Rewording
from experiments.drafts.checklist.analyses import explain_slip
from experiments.drafts.editing import write_structure
from experiments.drafts.parts import clean_structure
from experiments.drafts.protocols import load_structure
from experiments.drafts.restructuring import Restructuring, find_free_name, name_copies
from experiments.protocol.steps import STEPS, Block, Break, Questionnaire
from experiments.protocol.structure import USUAL_VERDICTS, Structure, write_part
from experiments.runs.viewing import RETURN, Start

FIRST = "-"


class RestructuringPage(StudyFormPage):
    tab = "Design"
    changes_design = True

    def save_design(self, design: Restructuring, what: str) -> str:
        self.save(design.values, what)
        if design.remarks:
            messages.warning(self.request, " ".join(dict.fromkeys(design.remarks)))
        return find_page(self.study, "change")

    def show_error(self, form: Any, message: str) -> None:
        super().show_error(form, reword_fault(load_structure(self.study), message))


class PartPage(ViewedPage, RestructuringPage):
    template_name = "admin/studies/editor/part.html"
    # The part to open, in a form that was drawn again.
    fresh: Node | None = None

    def find_stored(self) -> tuple[str, Values, bool]:
        """The part's role and plain values, and whether it is stored or only about to be."""
        raise NotImplementedError

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        """Put a valid form's part into the design, and say what was done."""
        raise NotImplementedError

    def add_fields(self, form: PartForm) -> None:
        """Add the fields that are not options of the part."""

    def get_form(self, form_class: Any = None) -> PartForm:
        role, part, is_stored = self.find_stored()
        stored: Values = {}
        root = grow(role, part, stored, is_stored=is_stored)
        stored["shape"] = write_shape(root)
        if self.request.method != "POST":
            return self.make_form(root, None, stored)
        posted = self.request.POST
        # What a new part starts with is not stored, so nobody else can have changed it.
        self.submission.marks = self.submission.marks if is_stored else {}
        if (root := read_shape(posted.get("shape", ""))).role != role:
            raise BadRequest("The form is for another kind of part.")
        return self.make_form(root, posted, stored)

    def make_form(self, root: Node, data: Any, initial: Values) -> PartForm:
        offers = Offers(self.study, self.request.user, self.request.POST.values())  # type: ignore[arg-type]
        form = PartForm(root, offers, data, initial)
        self.add_fields(form)
        # A form that was drawn before the study opened keeps its fields, so that its changes are refused.
        if self.is_amending and (self.request.method != "POST" or "amendment" in self.request.POST):
            form.freeze(but_wording=True)
        self.ask_for_reason(form)
        return form

    def post_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            actions = Actions(self.get_form())
        except Http404:
            return self._keep_orphan(request)
        # Once drawn as a new part, a form has no marks.
        is_orphan = "was" in request.GET and request.POST.get("loaded") != "{}"
        if not actions.follow_choices() and "do" not in request.POST and not is_orphan:
            return super().post_form(request, *args, **kwargs)
        actions.do(request.POST.get("do", ""))
        self.fresh = actions.fresh
        form = self.make_form(actions.root, None, actions.values)
        form.initial["shape"] = write_shape(actions.root)
        return self.render_to_response(self.get_context_data(form=form))

    @transaction.atomic
    def _keep_orphan(self, request: HttpRequest) -> HttpResponse:
        """The part is gone. Unless this very form renamed it, what was typed is drawn as a new one."""
        if address := self.submission.find_earlier_result():
            return self.finish(address)
        was = self.kwargs.get("step") or self.kwargs.get("factor")
        if not was or "shape" not in request.POST:
            raise Http404
        role = read_shape(request.POST["shape"]).role
        page = ("new_step", role) if role in STEPS else ("new_factor",)
        return HttpResponseRedirect(f"{find_page(self.study, *page)}?was={was}", preserve_request=True)

    def read_typed(self, form: PartForm) -> Values:
        design = Restructuring(self.study)
        self.restructure(design, form)
        structure = clean_structure(design.factors, design.steps, self.study.set.name)
        if self.study.is_frozen:
            with explaining_freeze():
                structure = Rewording(design.before, structure).structure
        return write_structure(structure)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        return context | {"card": Card(context["form"], context["form"].root, self.fresh)}

    def act(self, form: PartForm) -> str:
        design = Restructuring(self.study)
        return self.save_design(design, self.restructure(design, form))

    def show_error(self, form: PartForm, message: str) -> None:
        if message.startswith("Step "):
            form.place_error(message)
        else:
            super().show_error(form, message)


class StepPage(PartPage):
    changes_wording = True

    @cached_property
    def title(self) -> str:  # type: ignore[override]
        return STEPS[self.find_stored()[0]].kind_title

    def find_stored(self) -> tuple[str, Values, bool]:
        if not (step := Restructuring(self.study).get_step(self.kwargs["step"])):
            raise Http404
        return step["kind"], step, True

    def add_fields(self, form: PartForm) -> None:
        names = [step["name"] for step in self.study.steps]
        others = [(name, f"After {name}") for name in names if name != self.kwargs.get("step")]
        form.fields["after"] = forms.ChoiceField(label="Comes", choices=[(FIRST, "First"), *others])
        if form.root.role == Break.kind:
            form.fields["return_text"].view_key = RETURN  # type: ignore[attr-defined]
        form.initial.setdefault("after", [FIRST, *names][self.find_place(names)])

    def find_place(self, names: list[str]) -> int:
        return names.index(self.kwargs["step"])

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        was, step = self.kwargs["step"], form.read(form.root) | {"kind": form.root.role}
        if form.cleaned_data["after"] != form.initial["after"]:
            design.move_step(was, form.cleaned_data["after"])
        design.replace_step(was, step, form.list_renames(was))
        return f'Saved the step "{step["name"]}".'

    def find_start(self, form: PartForm, structure: Structure, key: str) -> Start:
        parts = {node.role: node for node in form.root.walk() if node.find(key)}
        names = {role: form.peek_name(node) for role, node in parts.items() if role != "change"}
        screen = RETURN if key == RETURN else names.get("screen", "")
        if "change" in parts:
            screen = form.targets[parts["change"].target].path.partition(".")[0]
        levels = {names["condition"]: names["level"]} if "level" in names else {}
        return Start(form.peek_name(form.root), screen, levels=levels)


class NewStepPage(StepPage):
    changes_wording = False
    button = "Add the step"

    def find_stored(self) -> tuple[str, Values, bool]:
        if (kind := self.kwargs["kind"]) not in STEPS:
            raise Http404
        design = Restructuring(self.study)
        model = design.get_step(self.request.GET.get("like", ""))
        step = model if model and model["kind"] == kind else self._start(kind, design)
        step["name"] = find_free_name(step["name"], [each["name"] for each in self.study.steps])
        if kind == Questionnaire.kind:
            asks = [ask for each in self.study.steps for ask in each.get("ask", ())]
            name_copies(step["ask"], [ask.get(key, "") for ask in asks for key in ("name", "counts_toward")])
        if kind == Block.kind:
            step |= {"has_check": False, "extra_count": 0}
        return kind, step, False

    def _start(self, kind: str, design: Restructuring) -> Values:
        if kind == Block.kind:
            first = design.before.blocks[0]
            usual = {"name": "verdict", "kind": USUAL_VERDICTS[first.layout]}
            verdict = write_part(first.verdicts[0]) if first.verdicts else usual
            screen = {"name": "judge", "ask": [verdict]}
            return {"name": kind, "layout": first.layout, "count": min(first.count, 10), "screens": [screen]}
        if kind == Questionnaire.kind:
            return {"name": "questions", "ask": [start_ask("choice", "choice")]}
        return {"name": kind}

    def find_place(self, names: list[str]) -> int:
        if (after := self.request.GET.get("after") or self.request.GET.get("like")) in [FIRST, *names]:
            return [FIRST, *names].index(after)
        if self.kwargs["kind"] in (Block.kind, Break.kind):
            return len(names)
        return [step["kind"] for step in self.study.steps].index(Block.kind)

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        design.add_step(form.read(form.root) | {"kind": form.root.role}, form.cleaned_data["after"])
        return f'Added the step "{form.cleaned_data["name"]}".'


class FactorPage(PartPage):
    title = "Factor"
    changes_wording = True

    def find_stored(self) -> tuple[str, Values, bool]:
        if not (factor := Restructuring(self.study).get_factor(self.kwargs["factor"])):
            raise Http404
        return "factor", factor, True

    def describe(self) -> dict[str, Any]:
        own_steps: dict[str, list[str]] = {}
        for step in self.study.steps:
            named = [arm for arm in step.get("arms", ()) if arm.startswith(f"{self.kwargs.get('factor')}=")]
            if len(named) == 1:
                own_steps.setdefault(named[0].partition("=")[2], []).append(step["name"])
        return {"own_steps": own_steps}

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        was = self.kwargs["factor"]
        design.replace_factor(was, form.read(form.root), form.list_renames(was))
        return f'Saved the factor "{form.cleaned_data["name"]}".'

    def find_start(self, form: PartForm, structure: Structure, key: str) -> Start:
        """Where the change, or else the arm, first makes a difference."""
        arm = next((each for each in form.root.inner["arms"] if each.find(key)), form.root.inner["arms"][0])
        factor, name = form.peek_name(form.root), form.peek_name(arm)
        changes = sorted(arm.inner["change"], key=lambda change: change.key != key)
        places = [change.target for change in changes] + form.cleaned_data[arm.name_field("order")]
        places += [step.name for step in structure.steps if f"{factor}={name}" in step.arms]
        step, _, inner = (places[0] if places else structure.blocks[0].name).partition(".")
        return Start(step, inner.partition(".")[0], arms={factor: name})


class NewFactorPage(FactorPage):
    changes_wording = False
    button = "Add the factor"

    def find_stored(self) -> tuple[str, Values, bool]:
        name = find_free_name("group", [factor["name"] for factor in self.study.factors])
        return "factor", {"name": name, "arms": [{"name": "control"}, {"name": "treatment"}]}, False

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        design.factors.append(form.read(form.root))
        return f'Added the factor "{form.cleaned_data["name"]}".'


class AnalysesPage(PartPage):
    title = "Planned analyses"
    has_view = False

    def add_fields(self, form: PartForm) -> None:
        for node in form.root.inner["analyses"]:
            form.fields[node.name_field("formula")].validators.append(self._check_formula)

    def _check_formula(self, formula: str) -> None:
        if slip := explain_slip(formula, load_structure(self.study)):
            raise forms.ValidationError(slip)

    def find_stored(self) -> tuple[str, Values, bool]:
        return "plan", {"analyses": self.study.analyses}, True

    def restructure(self, design: Restructuring, form: PartForm) -> str:
        design.analyses = form.read(form.root)["analyses"]
        return "Saved the planned analyses."
