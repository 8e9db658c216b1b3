"""Figures of the tables: performance by width, the placebos' draws, and the gaps."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from boundsort.report.context import Context
from boundsort.report.declare import Drawing, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.formats.gap_plot import axis_label, draw_gaps, filled_key
from boundsort.report.text.wording import SHUFFLES, level_label
from boundsort.study.settings import level_name

MEASURES = {
    "annual_return": ("Return (% a year)", 100),
    "annual_volatility": ("Volatility (% a year)", 100),
    "sharpe": ("Sharpe ratio", 1),
}
PERMUTATIONS = ["time", "similar_volatility", "stock", "all"]


def bound_width(context: Context) -> Figure:
    table, models = context.table("bound_width"), context.models
    figure = Figure((style.WIDTH, 5.6 + 0.18 * len(models) / 4))
    panels = figure.subplots(3, sharex=True)
    looks = zip(models, cycle(style.COLOURS), cycle(style.MARKERS), strict=False)
    looks_by_model = {
        model: {"color": colour, "marker": marker, "ls": "-" if at < len(style.COLOURS) else "--"}
        for at, (model, colour, marker) in enumerate(looks)
    }
    for axes, (column, (title, unit)) in zip(panels, MEASURES.items(), strict=True):
        lines = []
        for model, look in looks_by_model.items():
            own = table[table["model"] == model]
            x, y = 100 * own["level"], unit * own[column]
            lines += axes.plot(x, y, ms=3, lw=1, label=style.shortened(model, 16), **look)
        axes.set_title(title, fontweight="bold")
        axes.grid(axis="y")
        if table[column].isna().all():
            style.say_empty(axes, "Undefined")
    axes.set_xlabel("Bound (%)")
    axes.set_xlim(-1, 100 * table["level"].max() + 1)
    style.legend(figure, lines, columns=5 if max(map(len, models)) < 9 else 3)
    return figure


def placebo(context: Context) -> Figure:
    draws = context.table("placebo_draws").dropna(subset="sharpe")
    figure, panels = style.model_grid(context.models)
    marks: dict[str, dict[str, Any]] = {
        "none": {"color": style.ORANGE, "lw": 1.8, "label": "Actual widths"},
        "point": {"color": style.BLUE, "ls": "--", "label": "Point sort"},
    }
    for at, (model, axes) in enumerate(panels.items()):
        own = draws[draws["model"] == model]
        if own.empty:
            style.say_empty(axes, "No Sharpe ratio is defined")
            axes.set_xticks([])
            continue
        edges = np.linspace(own["sharpe"].min() - 0.01, own["sharpe"].max() + 0.01, 41)
        for row, shuffle in enumerate(PERMUTATIONS):
            counts, _ = np.histogram(own.loc[own["shuffle"] == shuffle, "sharpe"], edges)
            # The axis runs downward, so a taller bar has a smaller value.
            tops = row + 0.4 - 0.8 * counts / max(counts.max(), 1)
            axes.stairs(tops, edges, baseline=row + 0.4, fill=True, color=style.GREY)
            axes.axhline(row + 0.4, color=style.PALE, lw=0.6, zorder=0)
        for shuffle, mark in marks.items():
            for sharpe in own.loc[own["shuffle"] == shuffle, "sharpe"]:
                axes.axvline(sharpe, **mark)
        names = [SHUFFLES[shuffle].replace(" ", "\n") for shuffle in PERMUTATIONS]
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.6, -0.6)
        axes.tick_params(left=False, labelleft=at % 2 == 0)
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=style.STEPS))
        if at >= len(panels) - 2:
            axes.set_xlabel("Sharpe ratio")
    handles: list[Artist] = [Line2D([], [], **mark) for mark in marks.values()]
    style.legend(figure, [*handles, Patch(color=style.GREY, label="Shuffled widths")])
    return figure


def headline(context: Context) -> Figure:
    level = context.study.headline_level
    figure = Figure((4.6, 1.15 + 0.22 * max(len(context.models), 3)))
    axes = figure.subplots()
    labels = {level_name(level): f"{level_label(level)} bound"}
    handles = draw_gaps(axes, context, context.table("sharpe_gaps"), "sort", labels)
    axes.set_xlabel(axis_label(context))
    style.legend(figure, [*handles, filled_key()])
    return figure


def sharpe_gaps(context: Context) -> Figure:
    models, levels = context.models, context.study.levels
    figure = Figure((5.8, 1.35 + 0.06 * len(levels) + len(models) * (0.085 * len(levels) + 0.12)))
    axes = figure.subplots()
    labels = {level_name(level): f"{level_label(level)} bound" for level in levels}
    handles = draw_gaps(axes, context, context.table("sharpe_gaps"), "sort", labels)
    axes.set_xlabel(axis_label(context))
    style.legend(figure, [*handles, filled_key()], columns=4 if len(levels) <= 3 else 3)
    return figure


EXHIBITS = [
    Drawing(
        "headline",
        Section.OPENING,
        1,
        "Each model's gain from the bound",
        "Right of the line, sorting on the {level} bound did better. A bar that crosses the line "
        "could be chance.",
        draw=headline,
        reads=("sharpe_gaps", "leg_sizes"),
    ),
    Drawing(
        "sharpe_gaps",
        Section.REALITY,
        0,
        "Every model's gap to the point sort",
        "Right of the line, the bounds have the higher long-short Sharpe ratio before costs. Each "
        "interval is for one gap alone. A filled mark is significant after allowing for all.",
        draw=sharpe_gaps,
        reads=("sharpe_gaps", "leg_sizes"),
    ),
    Drawing(
        "bound_width",
        Section.PAPER,
        8,
        "Return, volatility and Sharpe ratio against width",
        "A bound of 0% is the point sort. The paper expects volatility to fall faster than return "
        "at first, so that the Sharpe ratio has a peak.",
        draw=bound_width,
        reads=("bound_width",),
    ),
    Drawing(
        "placebo",
        Section.PAPER,
        13,
        "The placebos' distributions",
        "Each grey histogram is {draws} of the {level} widths. An orange line to the right of one "
        "means that the actual widths did better than that shuffle.",
        draw=placebo,
        reads=("placebo_draws",),
    ),
]
