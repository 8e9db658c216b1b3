"""The ways to sort. Each buys the highest long scores and sells the lowest short scores.

A rule in `RIVALS` is a target of the workflow, a row of the controls and a `rule` of the API.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from boundsort.study.settings import POINT, Study, level_name


class Stocks(NamedTuple):
    """What is known of one month's stocks as they are sorted."""

    forecast: np.ndarray
    half_width: np.ndarray


Scores = tuple[np.ndarray, np.ndarray]  # long, short


@dataclass(frozen=True)
class Sort:
    name: str
    scores: Callable[[Stocks], Scores]
    reads_widths: bool = True
    # A stock's scores rest on its own values alone, so all months and draws can go in one call.
    stock_by_stock: bool = False
    level: float = 0.0  # of the half-widths that it reads in a backtest

    def at(self, level: float) -> "Sort":
        return replace(self, level=level) if self.reads_widths else self


def on_forecasts(stocks: Stocks) -> Scores:
    return stocks.forecast, stocks.forecast


def on_outer_bounds(stocks: Stocks) -> Scores:
    return stocks.forecast + stocks.half_width, stocks.forecast - stocks.half_width


def on_inner_bounds(stocks: Stocks) -> Scores:
    return stocks.forecast - stocks.half_width, stocks.forecast + stocks.half_width


POINT_SORT = Sort(POINT, on_forecasts, reads_widths=False, stock_by_stock=True)
PAPER_SORT = Sort("paper", on_outer_bounds, stock_by_stock=True)
RIVALS = [
    Sort("cautious", on_inner_bounds, stock_by_stock=True),
]
RULES = {sort.name: sort for sort in [PAPER_SORT, POINT_SORT, *RIVALS]}


def bound_sort(level: float) -> Sort:
    """The paper's rule at one level, under that level's name."""
    return replace(PAPER_SORT, name=level_name(level), level=level)


def compared_sorts(study: Study) -> list[Sort]:
    """The point sort, then the paper's rule at each level."""
    return [POINT_SORT, *map(bound_sort, study.levels)]


def every_sort(study: Study) -> dict[str, Sort]:
    """Those, and each rival at the headline level."""
    rivals = [rival.at(study.headline_level) for rival in RIVALS]
    return {sort.name: sort for sort in [*compared_sorts(study), *rivals]}
