"""A regression's estimates and intervals."""

import pandas as pd
from matplotlib.axes import Axes

from analysis.figures.style import GREY, shorten, style_series
from analysis.wording import capitalise, say_term


def draw_effects(axes: Axes, terms: pd.DataFrame) -> None:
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
