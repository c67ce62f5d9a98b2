"""What counts as right, and which trials count.

Feedback, scores, bonuses, the live page, a model's page and the report all take these from here. All but
`measure_auc` are plain arithmetic, so they take one value or a whole column of a table alike.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean
from typing import Any

# A mean that is one half but for rounding is still a tie.
TIE = 1e-9
# The trials that make someone's score and decide their bonus, as the values of their fields.
SCORED = {"role": "trial", "skipped": False}

CHECK = "check trials"
PRACTICE = "examples and practice trials"
UNSCORED = "skipped or unanswered trials"
GROUPED = "stimuli in a group that is reported apart"
FAILED_CHECK = "people who failed the check"


def score_accuracy(fake_percent: Any, is_fake: Any) -> Any:
    """The probability that a verdict puts on the truth."""
    return (is_fake * fake_percent + (1 - is_fake) * (100 - fake_percent)) / 100


def score_pair(on_fake: Any, on_real: Any) -> Any:
    """A model's accuracy on a pair, from its two predictions: 1 if the fake's is higher, half for a tie."""
    return (on_fake > on_real) + (on_fake == on_real) / 2


def favours_truth(accuracy: Any) -> Any:
    """Above one half, so that 50, "don't know" and a tied crowd are never correct.

    A crowd's accuracy is the mean of its members' first verdicts. For plain verdicts and pairs, that
    is its majority.
    """
    return accuracy > 0.5 + TIE


def is_correct(fake_percent: Any, is_fake: Any) -> Any:
    return favours_truth(score_accuracy(fake_percent, is_fake))


def measure_auc(predictions: Sequence[tuple[float, bool]]) -> float | None:
    """The share of pairs of a fake and a real clip that are in the right order. A tie counts half."""
    reals = sorted(probability for probability, is_fake in predictions if not is_fake)
    fakes = [probability for probability, is_fake in predictions if is_fake]
    if not reals or not fakes:
        return None
    return fmean(bisect_left(reals, fake) + bisect_right(reals, fake) for fake in fakes) / (2 * len(reals))


def find_omissions(role: Any, is_unanswered: Any, is_grouped: Any, has_failed_check: Any) -> dict[str, Any]:
    """Each reason to leave a trial out of the results, and whether it applies.

    The first three also keep a trial out of `SCORED`. The others never change anyone's score or pay.
    `has_failed_check` is false throughout a study whose primary sample is everyone.
    """
    return {
        CHECK: role == "check",
        PRACTICE: (role == "example") | (role == "practice"),
        UNSCORED: is_unanswered,
        GROUPED: is_grouped,
        FAILED_CHECK: has_failed_check,
    }
