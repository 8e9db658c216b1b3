"""The ways to sort. Each buys the highest long scores and sells the lowest short scores.

A rule in `RIVALS` is a target of the workflow, a row of the contest and a `rule` of the API.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from boundsort.bounds.dispersion import centred
from boundsort.data.ranks import cross_sections
from boundsort.errors import InputError
from boundsort.portfolios.own_rules import OwnRule
from boundsort.portfolios.stocks import MEASURES, Scores, Stocks
from boundsort.study.settings import POINT, Study, level_name

FLOOR_PERCENTILE = 5


@dataclass(frozen=True)
class Sort:
    name: str
    scores: Callable[[Stocks], Scores]  # of one month's stocks, before any screen
    reads: tuple[str, ...] = ("half_width",)  # the fields of `Stocks` beside the forecast
    # A stock's scores rest on its own values alone, so all months and draws can go in one call.
    stock_by_stock: bool = False
    level: float = 0.0  # of the half-widths that it reads in a backtest

    @property
    def reads_widths(self) -> bool:
        return "half_width" in self.reads

    @property
    def reads_uncertainty(self) -> bool:
        return bool({*MEASURES, "volatility"} & set(self.reads))

    def at(self, level: float) -> "Sort":
        return replace(self, level=level) if self.reads_widths else self

    def score(self, stocks: Stocks, month: np.ndarray, country: np.ndarray | None) -> Scores:
        """Many months' scores. Each month, or each country in it, is scored alone."""
        if self.stock_by_stock:
            return self.scores(stocks)
        scores = np.empty((2, len(month)))
        for rows in cross_sections(month, country) if len(month) else []:
            scores[:, rows] = self.scores(stocks.take(rows))
        return scores[0], scores[1]


def on_forecasts(stocks: Stocks) -> Scores:
    return stocks.forecast, stocks.forecast


def on_outer_bounds(stocks: Stocks) -> Scores:
    return stocks.forecast + stocks.half_width, stocks.forecast - stocks.half_width


def on_inner_bounds(stocks: Stocks) -> Scores:
    return _inside(stocks.forecast, stocks.half_width)


def on_stable_forecasts(stocks: Stocks) -> Scores:
    return _inside(stocks.forecast, stocks.fold_dispersion)


def on_agreed_forecasts(stocks: Stocks) -> Scores:
    return _inside(stocks.forecast, stocks.model_dispersion)


def on_precise_forecasts(stocks: Stocks) -> Scores:
    return _per_unit(stocks.forecast, stocks.fold_dispersion)


def on_return_for_risk(stocks: Stocks) -> Scores:
    return _per_unit(stocks.forecast, stocks.interval_half_width)


def _inside(forecast: np.ndarray, margin: np.ndarray) -> Scores:
    return forecast - margin, forecast + margin


def _per_unit(forecast: np.ndarray, divisor: np.ndarray) -> Scores:
    floor = np.percentile(divisor, FLOOR_PERCENTILE)
    score = centred(forecast) / np.maximum(divisor, floor) if floor > 0 else forecast
    return score, score


POINT_SORT = Sort(POINT, on_forecasts, reads=(), stock_by_stock=True)
PAPER_SORT = Sort("paper", on_outer_bounds, stock_by_stock=True)
CAUTIOUS_SORT = Sort("cautious", on_inner_bounds, stock_by_stock=True)  # one of the controls
RIVALS = [
    Sort("stable", on_stable_forecasts, ("fold_dispersion",), stock_by_stock=True),
    Sort("precise", on_precise_forecasts, ("fold_dispersion",)),
    Sort("agreed", on_agreed_forecasts, ("model_dispersion",), stock_by_stock=True),
    Sort("risk_scaled", on_return_for_risk, ("interval_half_width",)),
]
RULES = {sort.name: sort for sort in [PAPER_SORT, POINT_SORT, CAUTIOUS_SORT, *RIVALS]}
CONTEST = ["models", "pooled_models", "sort_rules", "headline_level"]  # what `contest` reads


def own_sort(name: str, function: str | Callable[..., object]) -> Sort:
    """A user's function, or its import path."""
    return Sort(name, OwnRule(name, function), reads=Stocks._fields)


def bound_sort(level: float) -> Sort:
    """The paper's rule at one level, under that level's name."""
    return replace(PAPER_SORT, name=level_name(level), level=level)


def compared_sorts(study: Study) -> list[Sort]:
    """The point sort, then the paper's rule at each level."""
    return [POINT_SORT, *map(bound_sort, study.levels)]


def contest(study: Study, model: str | None = None) -> list[Sort]:
    """The paper's rule, each rival whose measure this model has, and the user's own."""
    lacking = {
        "fold_dispersion": model is not None and model not in study.pooled_models,
        "model_dispersion": model is not None and len(study.models) < 2,
    }
    rivals = [rival for rival in RIVALS if not any(map(lacking.get, rival.reads))]
    own = [own_sort(name, path) for name, path in study.sort_rules.items()]
    return [sort.at(study.headline_level) for sort in [PAPER_SORT, *rivals, *own]]


def every_sort(study: Study) -> dict[str, Sort]:
    if taken := [name for name in study.sort_rules if name.lower() in RULES]:
        raise InputError(f"sort_rules: {taken[0]} is a built-in rule. Give yours another name.")
    sorts = [*compared_sorts(study), CAUTIOUS_SORT.at(study.headline_level), *contest(study)]
    return {sort.name: sort for sort in sorts}
