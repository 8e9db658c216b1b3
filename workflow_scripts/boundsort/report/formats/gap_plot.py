"""Gaps with their intervals, a band of rows for each model."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from boundsort.analyses.tools.inference import SIGNIFICANCE
from boundsort.report.context import Context
from boundsort.report.formats import figure_style as style
from boundsort.report.text.ties import tied_models
from boundsort.report.text.wording import DAGGER


def draw_gaps(
    axes: Axes, context: Context, table: pd.DataFrame, column: str, labels: dict[str, str]
) -> list[Artist]:
    """One mark for each model and each value of `column` in `labels`. Returns their keys."""
    models, tied = context.models, tied_models(context).index
    handles: list[Artist] = []
    looks = zip(labels, cycle(style.COLOURS), cycle(style.MARKERS), strict=False)
    for at, (case, colour, marker) in enumerate(looks):
        rows = table[table[column] == case].set_index("model").reindex(models)
        y = np.arange(len(models)) + 0.8 * ((at + 0.5) / len(labels) - 0.5)
        axes.hlines(y, rows["low"], rows["high"], color=colour, lw=1.3)
        faces = np.where(rows["adjusted_p_value"] <= SIGNIFICANCE, colour, "#FFFFFF")
        axes.scatter(rows["gap"], y, 20, faces, marker=marker, edgecolors=colour, zorder=3)
        key = Line2D([], [], color=colour, marker=marker, mfc="w", ms=4.5, label=labels[case])
        handles.append(key)
    for row, model in enumerate(models):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color=style.WASH, lw=0, zorder=0)
        if table.loc[table["model"] == model, "gap"].isna().all():
            axes.annotate("undefined", (0, row), (4, 0), textcoords="offset points", va="center")
    axes.axvline(0, color=style.INK, lw=0.8)
    axes.set_yticks(range(len(models)), [style.shortened(m) + DAGGER * (m in tied) for m in models])
    axes.set_ylim(len(models) - 0.5, -0.5)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    return handles


def axis_label(context: Context) -> str:
    mark = f"\n{DAGGER} Forecasts tie: the portfolios differ in size"
    label = "Gain in Sharpe ratio, with 95% interval"
    return label + mark * (not tied_models(context).empty)


def filled_key() -> Artist:
    label = f"Filled: adjusted p \N{LESS-THAN OR EQUAL TO} {SIGNIFICANCE}"
    return Line2D([], [], color=style.INK, marker="o", ls="", ms=4.5, label=label)
