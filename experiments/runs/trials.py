"""One trial of a person's plan, with all that its screens need to know."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from experiments.assignment.plans import Trial
from experiments.models.answers import PRACTICE
from experiments.protocol.design import Clip, Design, Shown
from experiments.protocol.route import Round
from experiments.protocol.steps import Block, Screen
from stimuli.models import Role

SHOWINGS_KEPT = 1024


@dataclass(frozen=True, eq=False)
class Showing:
    """Everyone who meets the same trial shares one, so nothing that it gives may be changed."""

    # With the changes of this trial's levels.
    block: Block
    levels: dict[str, str]
    transform: str
    fake_side: str
    # What the trial is about: in a pair, the fake.
    clip: Clip
    # In the order on the screen.
    clips: tuple[Clip, ...]

    @cached_property
    def role(self) -> str:
        return PRACTICE if self.clip.role == Role.TRIAL and not self.block.scored else self.clip.role

    @cached_property
    def truth(self) -> bool:
        """Whether the stimulus, or a pair's right half, is fake."""
        return self.clips[-1].is_fake

    @cached_property
    def media(self) -> list[Shown]:
        return [clip.renditions[self.transform] for clip in self.clips]

    @cached_property
    def listed_media(self) -> list[dict[str, str]]:
        return [shown._asdict() for shown in self.media]

    @cached_property
    def urls(self) -> list[str]:
        """The files that the browser may fetch ahead. An aid is advice, and comes only with its screen."""
        return [shown.url for shown in self.media if shown.url]

    def predict(self, screen: Screen) -> float:
        """The model's belief in what `truth` says. For a pair it picks the half that it scores higher."""
        scores = []
        for clip in self.clips:
            score = clip.find_prediction(self.block, screen, self.transform)
            assert score is not None, "a study is frozen only with every prediction that it reveals"
            scores.append(score)
        return float(scores[1] > scores[0]) if self.fake_side else scores[0]

    def advise(self, screen: Screen) -> dict[str, Any]:
        """The advice in the form that the screen gives it, and with nothing more."""
        probability = self.predict(screen)
        if self.fake_side:
            return {"side": "right" if probability else "left"}
        if screen.advice == "percent":
            return {"fake_percent": round(100 * probability)}
        return {"says_fake": probability > 0.5}

    def describe(self, screen_number: int) -> dict[str, Any]:
        """What a screen showed, to be stored with its answer."""
        return self._descriptions[screen_number]

    @cached_property
    def _descriptions(self) -> list[dict[str, Any]]:
        return [self._describe(screen) if screen.is_shown else {} for screen in self.block.screens]

    def _describe(self, screen: Screen) -> dict[str, Any]:
        shown: dict[str, Any] = {"videos": self.urls}
        if self.fake_side:
            shown["original"] = next(clip.name for clip in self.clips if not clip.is_fake)
            shown["fake_side"] = self.fake_side
        if self.levels:
            shown["within"] = self.levels
        if screen.advises:
            shown["model"] = self.block.model
            shown |= {f"model_{name}": value for name, value in self.advise(screen).items()}
        if screen.aid:
            shown["aid"] = screen.aid
        return shown


def resolve_trial(design: Design, a_round: Round, trial: Trial) -> Showing:
    if not (showing := a_round.showings.get(trial)):
        if len(a_round.showings) >= SHOWINGS_KEPT:
            a_round.showings.clear()
        showing = a_round.showings[trial] = _make_showing(design, a_round, trial)
    return showing


def _make_showing(design: Design, a_round: Round, trial: Trial) -> Showing:
    block, clip = a_round.variants[trial.levels], design.clips[trial.stimulus]
    clips: tuple[Clip, ...] = (clip,)
    if trial.fake_side:
        original = design.clips[trial.partner or clip.original]
        clips = (clip, original) if trial.fake_side == "left" else (original, clip)
    levels = {factor.name: level for factor, level in zip(block.within, trial.levels, strict=True)}
    return Showing(block, levels, trial.transform, trial.fake_side, clip, clips)
