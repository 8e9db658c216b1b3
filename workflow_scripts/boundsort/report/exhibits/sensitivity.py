"""The gap under other choices: a specification curve, and its tables."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from boundsort.analyses.referee.sensitivity import varied
from boundsort.analyses.tools.inference import SIGNIFICANCE
from boundsort.report.context import Context
from boundsort.report.declare import Drawing, Need, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.formats.table_layout import (
    GAP_TEST,
    MODEL,
    Column,
    Table,
    label,
    percent,
    whole,
)
from boundsort.report.text import wording
from boundsort.study.settings import Study

VARIED = Need(lambda study, _: study.sensitivity, "List settings to vary under sensitivity.")
ROW_INCHES, MOST_GRID_INCHES = 0.15, 5.2
VARIANTS_NOTE = (
    "{sample} Each variant is the study with the settings named, and any of them may change that "
    "sample. The gap is the long-short Sharpe ratio of the headline bound less that of the point "
    "sort, before costs. {ties}"
)


def curve(context: Context) -> Figure:
    table = context.table("sensitivity")
    settings = ["model", *varied(table)]
    choices = {name: table[name].astype(str).unique() for name in settings}
    choices = {name: values for name, values in choices.items() if len(values) > 1}
    rows = table.dropna(subset="gap").sort_values("gap", kind="stable", ignore_index=True)
    lines = sum(len(values) + 1 for values in choices.values())
    heights = [2.5, min(ROW_INCHES * lines, MOST_GRID_INCHES) + 0.1]
    figure = Figure((style.WIDTH, sum(heights) + 0.9))
    top, grid = figure.subplots(2, sharex=True, height_ratios=heights)

    significant, gains = rows["p_value"] <= SIGNIFICANCE, rows["gap"] > 0
    looks = {
        f"Gain, p \N{LESS-THAN OR EQUAL TO} {SIGNIFICANCE}": (significant & gains, style.BLUE, "^"),
        "Not significant": (~significant, style.GREY, "o"),
        f"Loss, p \N{LESS-THAN OR EQUAL TO} {SIGNIFICANCE}": (
            significant & ~gains,
            style.VERMILION,
            "v",
        ),
    }
    room = min(330 / max(len(rows), 1), 5)  # points for each variant
    handles: list[Artist] = []
    for name, (chosen, colour, marker) in looks.items():
        part = rows[chosen]
        top.vlines(part.index, part["low"], part["high"], color=colour, alpha=0.35, lw=0.6 * room)
        top.plot(part.index, part["gap"], marker, color=colour, ms=max(room, 2.5), mew=0)
        handles.append(Line2D([], [], color=colour, marker=marker, ls="", ms=4.5, label=name))
        _marks(grid, part, choices, colour, room)
    top.axhline(0, color=style.INK, lw=0.8)
    top.set_ylabel("Gap in Sharpe ratio,\nwith 95% interval")
    top.tick_params(bottom=False)
    if rows.empty:
        style.say_empty(top, "No gap is defined")
    _name_rows(grid, choices, size=min(8, 0.8 * 72 * heights[1] / max(lines, 1)))
    grid.set_xlim(-1, max(len(rows), 1))
    grid.set_xlabel(f"{wording.counted(len(rows), 'pair')} of model and variant, by their gaps")
    style.legend(figure, handles)
    return figure


def _marks(
    axes: Axes, rows: pd.DataFrame, choices: dict[str, np.ndarray], colour: str, room: float
) -> None:
    start = 1
    for name, values in choices.items():
        y = start + pd.Index(values).get_indexer(pd.Index(rows[name].astype(str)))
        axes.vlines(rows.index, y - 0.32, y + 0.32, color=colour, lw=0.7 * room)
        start += len(values) + 1


def _name_rows(axes: Axes, choices: dict[str, np.ndarray], size: float) -> None:
    names = [text for name, values in choices.items() for text in (name, *values)]
    axes.set_yticks(range(len(names)), [style.shortened(name, 26) for name in names], size=size)
    start = 0
    for values in choices.values():
        axes.get_yticklabels()[start].set_fontweight("bold")
        axes.axhspan(start + 0.5, start + len(values) + 0.5, color=style.WASH, lw=0, zorder=0)
        start += len(values) + 1
    axes.set_ylim(max(len(names), 1) - 0.4, -0.5)
    axes.set_xticks([])
    axes.tick_params(left=False)
    axes.spines[["left", "bottom"]].set_visible(False)


def _with_variant(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    settings = varied(frame)
    rows = frame[settings].astype(str).itertuples(index=False)
    names = ["; ".join(map(": ".join, zip(settings, row, strict=True))) for row in rows]
    return frame.assign(variant=names)


EXHIBITS = [
    Drawing(
        "sensitivity",
        Section.CHOICES,
        1,
        "The specification curve",
        "Each mark is one model's gap in one variant, and the grid below it shows the choices "
        "behind it. A choice whose marks gather at one end moves the answer.",
        draw=curve,
        reads=("sensitivity",),
        needs=VARIED,
    ),
    Table(
        "sensitivity_spread",
        Section.CHOICES,
        2,
        "The spread of gaps across variants",
        "Where the deviation across variants rivals one gap's standard error, a single run "
        "overstates how much is known.",
        VARIANTS_NOTE + " S.d. is the standard deviation of the gaps, and s.e. the mean of their "
        "standard errors. Significant is a p of 0.05 or less, with no adjustment. {dash}",
        (
            MODEL,
            whole("variants", "Variants"),
            Column("mean_gap", "Mean\ngap"),
            Column("least_gap", "Least"),
            Column("greatest_gap", "Most"),
            Column("gap_deviation", "S.d."),
            Column("standard_error", "S.e."),
            percent("gain_share", "Gains\n(%)", 0),
            percent("significant_gain_share", "Signif.\ngains (%)", 0),
            percent("significant_loss_share", "Signif.\nlosses (%)", 0),
        ),
        needs=VARIED,
    ),
    Table(
        "sensitivity_effects",
        Section.CHOICES,
        3,
        "Each choice's mean effect on the gap",
        "A positive effect means that the bounds do better with that choice than on average.",
        VARIANTS_NOTE + " An effect is the mean gap of the variants with that choice, less the "
        "mean of all. {dash}",
        (label("setting", "Setting"), label("value", "Value"), MODEL, Column("effect", "Effect")),
        across=MODEL,
        needs=VARIED,
    ),
    Table(
        "sensitivity",
        Section.CHOICES,
        4,
        "The gap in every variant",
        "Each row equals that variant run as a study of its own.",
        VARIANTS_NOTE + " {bootstrap} They are not adjusted for the number of tests. In a tied "
        "month, ties made a leg over 1.5 times its bin. {dash}",
        (
            MODEL,
            Column("point_sharpe", "Point\nSharpe"),
            Column("sharpe", "Bound\nSharpe"),
            *GAP_TEST,
            whole("tied_months", "Tied\nmonths"),
        ),
        reshape=_with_variant,
        panel=lambda row: row["variant"],
        needs=VARIED,
    ),
]
