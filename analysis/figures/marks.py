"""A map of the points that people marked on a picture."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from analysis.figures.style import COLOURS
from analysis.wording import say_count

BINS = 20


def draw_marks(axes: Axes, rows: pd.DataFrame) -> None:
    *_, image = axes.hist2d(
        rows["x"], rows["y"], bins=BINS, range=[(0, 1), (0, 1)], cmap="Blues", rasterized=True
    )
    axes.figure.colorbar(
        image, ax=axes, label=f"Marks, of {len(rows):,}", shrink=0.8, ticks=MaxNLocator(5, integer=True)
    )
    axes.set(xlabel="From the left", ylabel="From the top", ylim=(1, 0), aspect="equal")
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))


def draw_marks_on(axes: Axes, rows: pd.DataFrame, picture: Image.Image) -> None:
    axes.imshow(picture, extent=(0, picture.width, picture.height, 0))
    opacity = min(0.9, max(0.1, 6 / len(rows) ** 0.5))
    x, y = rows["x"] * picture.width, rows["y"] * picture.height
    axes.scatter(
        x, y, s=10, color=COLOURS[1], edgecolors="black", linewidths=0.3, alpha=opacity, rasterized=True
    )
    axes.set(xlim=(0, picture.width), ylim=(picture.height, 0), xticks=[], yticks=[])
    axes.set_xlabel(say_count(len(rows), "mark"))
