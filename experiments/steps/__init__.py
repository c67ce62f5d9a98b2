"""The kinds of step that a study can hold."""

from experiments.steps.base import Screen
from experiments.steps.page import Page
from experiments.steps.pair import Pair
from experiments.steps.question import Question
from experiments.steps.single import Single
from experiments.steps.writing import Writing

KINDS: dict[str, type[Screen]] = {kind.kind: kind for kind in (Page, Writing, Question, Pair, Single)}
