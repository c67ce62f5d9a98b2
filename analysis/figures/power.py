"""A power curve."""

import pandas as pd
from matplotlib.axes import Axes

from analysis.figures.style import BLACK, COLOURS, GREY, show_shares


def draw_power(axes: Axes, rows: pd.DataFrame, needed: int, power: float) -> None:
    axes.plot([0, needed, needed], [power, power, -1], "--", color=GREY, linewidth=0.8)
    axes.annotate(f" {needed:,} for {power:.0%}", (needed, power / 2), weight="bold")
    axes.plot(rows["participants"], rows["power"], color=COLOURS[0], label="Power")
    if rows["share_detected"].notna().any():
        axes.plot(rows["participants"], rows["share_detected"], "o", color=BLACK, label="Simulated studies")
    axes.set(xlabel="Participants who finish", xlim=(0, None))
    axes.legend(loc="lower right")
    show_shares(axes, "Chance of p < 0.05")
