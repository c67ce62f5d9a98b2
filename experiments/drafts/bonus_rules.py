"""A study's rules for bonuses. Each person falls under the first that names their arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django import forms

from detectfakes.errors import InputError
from experiments.drafts.cleaning import clean_with, read_list
from experiments.drafts.forms import LinesField
from experiments.models import Study
from experiments.protocol.steps import Arms, Step
from experiments.protocol.structure import Structure

TOP_SHARE, PER_CORRECT, LOTTERY = "top_share", "per_correct", "lottery"
KINDS = {
    TOP_SHARE: "The top share of scores",
    PER_CORRECT: "So much for each correct answer",
    LOTTERY: "One trial, drawn by lot",
}
# With no rule at all, the usual one would apply.
NO_BONUS: dict[str, Any] = {"kind": TOP_SHARE, "amount": "0.00"}
CENT = Decimal("0.01")
MAX_RULES = 50


@dataclass(frozen=True)
class Rule:
    kind: str
    arms: tuple[str, ...]
    # None until the study has a payment to work it out from.
    amount: Decimal | None
    top_percent: int

    def is_for(self, arms: Arms) -> bool:
        """Arms are named as a step names them."""
        return Step(name=self.kind, arms=self.arms).is_for("", arms)

    def __str__(self) -> str:
        amount = "A bonus" if self.amount is None else self.amount
        sentences = {
            TOP_SHARE: f"{amount} for the top {self.top_percent}% of scores, rounded up",
            PER_CORRECT: f"{amount} for each correct answer",
            LOTTERY: f"{amount} if one trial, drawn by lot, was answered correctly",
        }
        return (sentences[self.kind] if self.amount != 0 else "No bonus") + (
            f", in {', '.join(self.arms)}" if self.arms else ""
        )


class RuleForm(forms.Form):
    kind = forms.ChoiceField(label="Pay for", choices=list(KINDS.items()))
    arms = LinesField(required=False)
    amount = forms.DecimalField(
        label="Amount",
        required=False,
        min_value=0,
        max_digits=7,
        decimal_places=2,
        help_text="In pounds or dollars. Leave it empty for the share of the payment that Recruiting sets.",
    )
    top_percent = forms.IntegerField(
        label="Top share, in %",
        required=False,
        min_value=0,
        max_value=100,
        help_text="Leave it empty for the share that Recruiting sets.",
    )

    def clean(self) -> None:
        if self.cleaned_data.get("kind") == PER_CORRECT and self.cleaned_data.get("amount", 0) is None:
            self.add_error("amount", "Say how much each correct answer earns.")


def clean_rules(written: Any, structure: Structure) -> list[dict[str, Any]]:
    """The rules as they are stored, with only the settings that were given."""
    if len(listed := read_list(written, "bonuses")) > MAX_RULES:
        raise InputError(f"Give at most {MAX_RULES} rules for bonuses.")
    rules = []
    for number, values in enumerate(listed, 1):
        rule = clean_with(RuleForm, values, f"Bonus rule {number}")
        rule["arms"] = ["".join(named.lower().split()) for named in rule["arms"]]
        rule["amount"] = None if rule["amount"] is None else f"{rule['amount']:.2f}"
        rules.append({name: value for name, value in rule.items() if value not in (None, [])})
    if fault := find_rule_fault(rules, structure):
        raise InputError(fault)
    return rules


def list_arm_names(structure: Structure) -> list[str]:
    return [f"{factor.name}={arm.name}" for factor in structure.factors for arm in factor.arms]


def find_rule_fault(rules: Sequence[dict[str, Any]], structure: Structure) -> str:
    known = list_arm_names(structure)
    for number, rule in enumerate(rules, 1):
        if strays := [named for named in rule.get("arms", ()) if named not in known]:
            return (
                f'Bonus rule {number} is for "{strays[0]}", which is no arm of this study. '
                f"The arms are: {', '.join(known) or 'none'}."
            )
    return ""


def read_rules(study: Study) -> list[Rule]:
    usual = None
    if study.payment:
        usual = (study.payment * study.bonus_percent / 100).quantize(CENT, ROUND_HALF_UP)
    return [
        Rule(
            rule["kind"],
            tuple(rule.get("arms", ())),
            Decimal(rule["amount"]) if "amount" in rule else usual,
            rule.get("top_percent", study.bonus_top_percent),
        )
        for rule in study.bonuses or [{"kind": TOP_SHARE}]
    ]
