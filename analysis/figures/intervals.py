"""Estimates with their intervals: a regression's terms, conditions and blocks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from analysis.figures.style import COLOURS, GREY, shorten, style_series
from analysis.wording import capitalise, say_term


def draw_effects(axes: Axes, terms: pd.DataFrame, beside: pd.DataFrame) -> None:
    """The axis also spans the terms `beside` these, so that panels can be compared."""
    ends = 100 * beside[["low", "estimate", "high"]].stack().dropna()
    axes.update_datalim([(ends.min(), 0), (ends.max(), 0)])
    names = pd.Index(terms["term"].unique())
    subsets = list(terms.groupby("videos", sort=False))
    axes.axvline(0, color=GREY, linewidth=0.6)
    for number, (videos, rows) in enumerate(subsets):
        places = names.get_indexer(rows["term"]) + (number - (len(subsets) - 1) / 2) * 0.22
        style = style_series(number, linestyle="none")
        axes.hlines(places, rows["low"] * 100, rows["high"] * 100, color=style["color"], linewidth=1.2)
        axes.plot(rows["estimate"] * 100, places, label=capitalise(videos), **style)
    axes.set_yticks(range(len(names)), [shorten(say_term(name), 26) for name in names])
    axes.set(xlabel="Change in accuracy (points)", ylim=(len(names) - 0.5, -0.5))
    if len(subsets) > 1:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=3, handletextpad=0.1)


def draw_conditions(axes: Axes, rows: pd.DataFrame, beside: pd.DataFrame) -> None:
    """The axis also spans the rows `beside` these, so that panels can be compared."""
    places, colours = (
        np.arange(len(rows)),
        [COLOURS[each % len(COLOURS)] for each in rows["factor"].factorize()[0]],
    )
    axes.axvline(0.5, color=GREY, linewidth=0.6)
    axes.hlines(places, rows["share_low"], rows["share_high"], colors=colours, linewidth=1.2)
    axes.scatter(rows["share_correct"], places, s=16, c=colours)
    axes.set_yticks(places, [shorten(name, 28) for name in rows["condition"]])
    shares = beside[["share_low", "share_correct", "share_high"]]
    span = (min(shares.min().min(), 0.5) - 0.02, max(shares.max().max(), 0.5) + 0.02)
    axes.set(xlabel="Correct", xlim=span, ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.locator_params(axis="x", nbins=4, steps=[1, 5, 10])


def draw_blocks(axes: Axes, rows: pd.DataFrame) -> None:
    blocks, arms = pd.Index(rows["block"].unique()), list(rows.groupby("condition", sort=False))
    axes.axhline(0.5, color=GREY, linewidth=0.6)
    for number, (arm, own) in enumerate(arms):
        places, style = (
            blocks.get_indexer(own["block"]) + (number - (len(arms) - 1) / 2) * 0.06,
            style_series(number),
        )
        axes.vlines(places, own["share_low"], own["share_high"], color=style["color"], linewidth=1.2)
        axes.plot(places, own["share_correct"], label=shorten(str(arm)), **style)
    axes.set_xticks(range(len(blocks)), [shorten(name, 14) for name in blocks])
    axes.set(ylabel="Correct", xlim=(-0.4, len(blocks) - 0.6))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2)
