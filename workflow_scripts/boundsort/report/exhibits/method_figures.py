"""The paper's figures of the method: one stock's bands, and the windows and folds."""

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from boundsort.forecasting.windows import Split, split
from boundsort.report.context import Context
from boundsort.report.declare import FITS, Drawing, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.text.wording import level_label
from boundsort.study.settings import level_name

BAND_YEARS = 5  # over more, narrow bands vanish behind the forecast's line
ROLES = {"Train": style.SKY, "Validate": style.ORANGE, "Calibrate": style.GREEN, "Test": style.INK}


def bands(context: Context) -> Figure:
    study, rows = context.study, context.example_bands()
    figure, panels = style.model_grid(context.models)
    rows = rows[rows["month"] > rows["month"].max() - 12 * BAND_YEARS]
    shades = colormaps["Oranges"](np.linspace(0.7, 0.2, len(study.levels)))
    for model, axes in panels.items():
        own = rows[rows["model"] == model]
        if own.empty:
            style.say_empty(axes, "No forecasts for this stock")
            axes.set_xticks([])
            continue
        # Each value holds for its whole month, and a month without the stock stays blank.
        months = np.arange(own["month"].min(), own["month"].max() + 1)
        edges = style.as_years(np.append(months, months[-1] + 1))
        for level, shade in reversed(list(zip(study.levels, shades, strict=True))):
            band = own[own["sort"] == level_name(level)].set_index("month").reindex(months)
            x = np.repeat(edges, 2)[1:-1]
            lower, upper = (100 * band[side].repeat(2) for side in ("lower", "upper"))
            axes.fill_between(x, lower, upper, color=shade, linewidth=0)
        axes.plot(x, 100 * band["forecast"].repeat(2), color=style.INK, linewidth=0.7)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=style.STEPS))
        axes.grid(axis="y")
        style.year_axis(axes, int(edges[0]), int(edges[-2]))
    stock = style.shortened(str(rows["id"].iloc[0]), 24) if len(rows) else "the stock"
    figure.supylabel(f"Excess return of {stock}\n(% a month)", ma="center")
    handles: list[Artist] = [Line2D([], [], color=style.INK, label="Forecast")]
    for level, shade in zip(study.levels, shades, strict=True):
        handles.append(Patch(color=shade, label=f"{level_label(level)} band"))
    style.legend(figure, handles)
    return figure


def windows(context: Context) -> Figure:
    window, years = context.study.window, context.years
    heights = [0.22 * (window.folds + 1) + 0.2, min(0.16 * len(years), 2.2) + 0.2]
    figure = Figure((style.WIDTH, sum(heights) + 1.5))
    folds, rolling = figure.subplots(2, height_ratios=heights)

    for fold in range(window.folds + 1):
        _bar(folds, fold, split(years[0], fold, window), "Calibrate" if fold else "Test")
    names = ["Point fit", *(f"Fold {fold}" for fold in range(1, window.folds + 1))]
    folds.set_yticks(range(len(names)), names)
    folds.set_title(f"The fits for test year {years[0]}", fontweight="bold")
    style.year_axis(folds, years[0] - window.years, years[0], ticks=10)

    for year in years:
        _bar(rolling, year, split(year, 0, window.in_year(year, years[0])), "Test")
    named = years[:: -(-len(years) // 10)]
    rolling.set_yticks(named, [str(year) for year in named])
    rolling.set_title("The point fit of each test year", fontweight="bold")
    style.year_axis(rolling, years[0] - window.years, years[-1], ticks=10)

    for axes in (folds, rolling):
        axes.margins(y=0.02)
        axes.invert_yaxis()
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
    style.legend(figure, [Patch(color=colour, label=role) for role, colour in ROLES.items()])
    return figure


def _bar(axes: Axes, row: int, months: Split, target: str) -> None:
    for role, part in zip(("Train", "Validate", target), months, strict=True):
        runs = np.split(part, np.flatnonzero(np.diff(part) > 1) + 1)
        spans = [(style.as_years(run)[0], len(run) / 12) for run in runs]
        axes.broken_barh(spans, (row - 0.38, 0.76), facecolor=ROLES[role], label=role)


EXHIBITS = [
    Drawing(
        "bands",
        Section.PAPER,
        1,
        "One stock's forecasts and bands",
        "The long leg ranks stocks on the top of a band, and the short leg on its bottom. Bands "
        "are narrow by design. The stock's last five test years at most are drawn; example_stock "
        "names another.",
        draw=bands,
        reads=("example_bands",),
        names_stocks=True,
    ),
    Drawing(
        "windows",
        Section.PAPER,
        2,
        "Windows and folds",
        "The point fit gives the forecasts, and the folds' calibration blocks give the errors "
        "behind the bounds. A fold may train on months after its block, but not on the test year.",
        draw=windows,
        reads=(),
        needs=FITS,
    ),
]
