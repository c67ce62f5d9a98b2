"""Times Table 1's regression here and in pyfixest, on the same simulated rows in the same run.

python -m benchmarks.regression
"""

import statistics
import time

import numpy as np
import pandas as pd
import pyfixest

from analysis.regression.estimator import regress

FORMULA = "accuracy ~ transform + arm_emotion | stimulus"
TRANSFORMS = ["none", "inversion", "misalignment", "occlusion"]
REPEATS = 15


def make_rows(count):
    """Text columns are categorical, as a dataset's are. That is also pyfixest's faster case."""
    rng = np.random.default_rng(0)
    person, video = np.sort(rng.integers(count // 7, size=count)), rng.integers(50, size=count)
    transform = rng.choice(4, count, p=[1 / 2, 1 / 6, 1 / 6, 1 / 6])
    return pd.DataFrame(
        {
            "participant": pd.Categorical([f"p{number}" for number in person]),
            "stimulus": pd.Categorical([f"v{number}" for number in video]),
            "transform": pd.Categorical.from_codes(transform, TRANSFORMS),
            "arm_emotion": pd.Categorical.from_codes(person % 2, ["control", "anger"]),
            "accuracy": rng.normal(0.5 + video / 200 - 0.05 * (transform > 0), 0.3),
        }
    )


def fit_here(rows):
    return regress(rows, FORMULA).terms["se"]


def fit_pyfixest(rows, **options):
    return pyfixest.feols(FORMULA, rows, vcov={"CRV1": "participant"}, **options).se()


def fit_pyfixest_lean(rows):
    return fit_pyfixest(rows, copy_data=False, lean=True)


def time_fits(fits, rows):
    """Median seconds for each, taking turns so that a busy moment slows them alike."""
    seconds = {fit: [] for fit in fits}
    for _ in range(REPEATS):
        for fit in fits:
            start = time.perf_counter()
            fit(rows)
            seconds[fit].append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds.values()]


def main():
    print(f"{FORMULA}, clustered on participant; pyfixest {pyfixest.__version__}, the faster of two settings")
    for count in (54_000, 540_000):
        rows = make_rows(count)
        errors = fit_here(rows)
        np.testing.assert_allclose(errors, fit_pyfixest(rows)[errors.index], rtol=1e-6)
        ours, *others = time_fits([fit_here, fit_pyfixest, fit_pyfixest_lean], rows)
        theirs = min(others)
        print(f"{count:>8,} rows: Detect Fakes {ours:.4f} s, pyfixest {theirs:.4f} s, {theirs / ours:.1f}×")


if __name__ == "__main__":
    main()
