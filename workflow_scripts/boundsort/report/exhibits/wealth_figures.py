"""Each model's wealth under the point sort and the headline level, put on one scale in two ways."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from boundsort.analyses.tools.statistics import annual_volatility, ratio
from boundsort.report.context import Context
from boundsort.report.declare import Drawing, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.text.wording import TIMES, level_label
from boundsort.study.settings import POINT, level_name

# From the point sort's returns and the bound's: the bound's path, and its multiplier or NaN.
Scaling = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]


def wealth_path(returns: np.ndarray) -> np.ndarray:
    """Wealth from 1. Once it is all lost it stays at 0."""
    return np.cumprod(np.append(1, np.maximum(1 + returns, 0)))


def ending_together(point: np.ndarray, bound: np.ndarray) -> tuple[np.ndarray, float]:
    path, target = wealth_path(bound), wealth_path(point)[-1]
    if path[-1] > 0 and target > 0:
        return path * target / path[-1], target / path[-1]
    return path, np.nan


def at_equal_volatility(point: np.ndarray, bound: np.ndarray) -> tuple[np.ndarray, float]:
    leverage = ratio(annual_volatility(point), annual_volatility(bound))
    if leverage > 0:
        return wealth_path(leverage * bound), leverage
    return wealth_path(bound), np.nan


def wealth(context: Context) -> Figure:
    return _paths(context, ending_together, "path", "scaled to end at the same wealth")


def wealth_equal_volatility(context: Context) -> Figure:
    return _paths(context, at_equal_volatility, "returns", "at the point sort's volatility")


def _paths(context: Context, scale: Scaling, scaled: str, how: str) -> Figure:
    study, series = context.study, context.series()
    figure, panels = style.model_grid(context.models)
    ruined = False
    for model, axes in panels.items():
        own = series[series["model"] == model]
        returns = own.pivot(index="month", columns="sort", values="long_short")
        pair = returns.reindex(columns=[POINT, level_name(study.headline_level)]).dropna()
        style.year_axis(axes, context.years[0], context.years[-1])
        if pair.empty:
            style.say_empty(axes, "No returns yet")
            continue
        point, bound = pair.to_numpy().T
        bound_path, factor = scale(point, bound)
        paths = {style.BLUE: wealth_path(point), style.ORANGE: bound_path}
        ruined |= _plot(axes, pair.index, paths)
        remark = f"{scaled} {TIMES} {factor:.3g}" if factor > 0 else "cannot be scaled"
        axes.set_title(remark, loc="right", fontsize=8)
    figure.supylabel("Wealth from 1 (log scale)")
    handles = [
        Line2D([], [], color=style.BLUE, label="Point sort"),
        Line2D([], [], color=style.ORANGE, label=f"{level_label(study.headline_level)}, {how}"),
    ]
    if ruined:
        handles.append(Line2D([], [], color=style.INK, marker="X", ls="", label="All lost"))
    style.legend(figure, [*handles])
    return figure


def _plot(axes: Axes, months: pd.Index, paths: dict[str, np.ndarray]) -> bool:
    """Draw on a log scale, where a path that reaches 0 ends in a cross. True if one does."""
    years = style.as_years(np.append(months[0], months + 1))
    for colour, path in paths.items():
        alive = path > 0
        axes.plot(years[alive], path[alive], color=colour)
        if not alive.all():
            axes.plot(years[alive][-1], path[alive][-1], "X", color=colour, mec=style.INK, ms=7)
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    steps = (1,) if high > 100 * low else (1, 3) if high > 20 * low else (1, 2, 5)
    axes.yaxis.set_major_locator(
        LogLocator(subs=steps, numticks=6) if high > 5 * low else MaxNLocator(5, steps=style.STEPS)
    )
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
    axes.grid(axis="y")
    return any(path[-1] == 0 for path in paths.values())


EXHIBITS = [
    Drawing(
        "wealth",
        Section.PAPER,
        6,
        "Wealth, scaled to end together",
        "As in the paper, the orange path is multiplied by a constant so that both end level. That "
        "shows smoothness only: it is not leverage, and it hides any difference in return.",
        draw=wealth,
        reads=("series",),
    ),
    Drawing(
        "wealth_equal_volatility",
        Section.PAPER,
        7,
        "Wealth at equal volatility",
        "Here the {level} portfolio's returns are levered to the point sort's volatility, measured "
        "afterwards. The path that ends higher earned more for the same risk, before costs.",
        draw=wealth_equal_volatility,
        reads=("series",),
    ),
]
