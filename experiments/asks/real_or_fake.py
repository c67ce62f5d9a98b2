"""Real or fake, with "don't know" and a rating of confidence if the study wants them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from experiments.asks.values import Pick, read_pick, read_whole
from experiments.phrases import gettext as _
from experiments.protocol.ask import Column, Mind, Unreadable, Verdict
from experiments.protocol.options import option, wording

FAKE_PERCENTS = {"real": 0, "unsure": 50, "fake": 100}
# A simulated person whose belief is this close to even does not know.
UNSURE_WITHIN = 5


@dataclass(frozen=True, kw_only=True)
class RealOrFake(Verdict):
    kind = "real_or_fake"
    title = "Real or fake"

    dont_know: bool = option("flag", False, 'Offer "Don\'t know"', "It is never correct.")
    confidence: int = option("whole", 0, "Points on the scale of confidence", "0 for none.", least=0, most=11)
    real_label: str = wording("Word for real", is_rare=True)
    fake_label: str = wording("Word for fake", is_rare=True)
    unsure_label: str = wording('Words for "don\'t know"', is_rare=True)
    confidence_label: str = wording("Question about confidence", is_rare=True)
    low_label: str = wording("Label for the least confidence", is_rare=True)
    high_label: str = wording("Label for the most confidence", is_rare=True)

    @property
    def picks(self) -> list[Pick]:
        return [Pick(name, name) for name in FAKE_PERCENTS if self.dont_know or name != "unsure"]

    def find_faults(self) -> Iterator[str]:
        if self.confidence == 1:
            yield "A scale of confidence needs at least 2 points. Give 0 for none."

    def suggest_question(self, medium: str) -> str:
        if medium == "image":
            return _("Is this image real or fake?")
        if medium == "audio":
            return _("Is this recording real or fake?")
        return _("Is this text real or fake?") if medium == "text" else _("Is this video real or fake?")

    def show(self, random: Random | None) -> dict[str, Any]:
        return {
            "dont_know": self.dont_know,
            "confidence": self.confidence,
            "real_label": self.real_label or _("Real"),
            "fake_label": self.fake_label or _("Fake"),
            "unsure_label": self.unsure_label or _("Don't know"),
            "confidence_label": self.confidence_label or _("How sure are you?"),
            "low_label": self.low_label or _("Guessing"),
            "high_label": self.high_label or _("Certain"),
        }

    def read(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise Unreadable('Give an object with "verdict", and "confidence" if it is asked.')
        verdict = read_pick(value.get("verdict"), self.picks)
        if not self.confidence or verdict == "unsure":
            return {"verdict": verdict}
        return {"verdict": verdict, "confidence": read_whole(value.get("confidence"), 1, self.confidence)}

    def read_fake_percent(self, value: dict[str, Any]) -> int:
        return FAKE_PERCENTS[value["verdict"]]

    def imitate(self, mind: Mind) -> dict[str, Any]:
        if self.dont_know and abs(mind.fake_percent - 50) < UNSURE_WITHIN:
            return {"verdict": "unsure"}
        support = mind.fake_percent if mind.says_fake else 100 - mind.fake_percent
        confidence = max(1, round((support - 50) / 50 * self.confidence))
        return {"verdict": "fake" if mind.says_fake else "real", "confidence": confidence}

    def list_columns(self, stem: str) -> list[Column]:
        columns = [Column(stem, "The verdict.", "nominal", self.picks)]
        if self.confidence:
            meaning = f"Confidence in the verdict, from 1 (least) to {self.confidence} (most)."
            points = [Pick(point, "") for point in range(1, self.confidence + 1)]
            columns.append(Column(f"{stem}_confidence", meaning, "ordinal", points))
        return columns

    def describe_coding(self, column: int) -> Any:
        return self.confidence if column else None

    def tabulate(self, value: dict[str, Any]) -> list[Any]:
        return [value["verdict"], value.get("confidence")] if self.confidence else [value["verdict"]]

    def list_testable(self, value: dict[str, Any]) -> list[Any]:
        return [value["verdict"]]

    def could_be(self, text: str) -> bool:
        return any(pick.value == text for pick in self.picks)
