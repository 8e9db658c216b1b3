"""Placebos: permute the half-widths, leave the forecasts, and sort again."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models, per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.shuffles import shuffled
from boundsort.analyses.tools.sorts import evaluated_universe
from boundsort.analyses.tools.statistics import ROUNDING, sharpe
from boundsort.bounds.volatility import trailing_volatility, volatility_groups
from boundsort.portfolios.legs import form_legs
from boundsort.portfolios.returns import long_short, net_long_short
from boundsort.portfolios.sorts import (
    PAPER_SORT,
    POINT_SORT,
    Sort,
)
from boundsort.portfolios.stocks import Stocks
from boundsort.portfolios.universe import Universe
from boundsort.study.settings import POINT, Study

ACTUAL = "none"
STEPS = (ACTUAL, "time", "stock", "all", POINT)
SIMILAR = "similar_volatility"
VOLATILITY_GROUPS = 10
SUMMARY = ["sharpe", "low", "high", "p_value"]


def shuffle_groups(backtest: Backtest, universe: Universe) -> dict[str, np.ndarray]:
    """For each shuffle, the groups of stock-months that trade widths among themselves."""
    volatility = trailing_volatility(backtest.panel, backtest.rows)[universe.kept]
    similar = volatility_groups(volatility, universe.period, VOLATILITY_GROUPS)
    return {
        "time": universe.stock,
        "stock": universe.period,
        "all": np.zeros_like(universe.period),
        SIMILAR: universe.period * (VOLATILITY_GROUPS + 1) + similar,
    }


@per_model(settings=["portfolio", "headline_level", "placebo", "seed"])
def placebo_draws(backtest: Backtest, study: Study) -> pd.DataFrame:
    """The Sharpe ratio of every draw of every shuffle, beside the actual one and the point's."""
    universe = evaluated_universe(backtest, study.portfolio)
    forecast = backtest.forecast[universe.kept]
    width = backtest.half_widths[study.headline_level][universe.kept]

    def sharpes(widths: np.ndarray, sort: Sort = PAPER_SORT) -> list[tuple[float, float]]:
        """Gross, and net where the costs are spreads: those differ with what a shuffle holds."""
        legs = form_legs(universe, sort.scores(Stocks(forecast, widths)))
        gross = np.atleast_2d(long_short(universe, *legs))
        net = gross * np.nan
        if universe.half_spreads is not None:
            net = np.atleast_2d(net_long_short(universe, *legs, backtest.market, cost_bps=0))
        return list(zip(map(sharpe, gross), map(sharpe, net), strict=True))

    results = {ACTUAL: sharpes(width), POINT: sharpes(width, POINT_SORT)}
    for shuffle, group in shuffle_groups(backtest, universe).items():
        generator = np.random.default_rng([study.seed, *f"{backtest.model} {shuffle}".encode()])
        batches = shuffled(width, group, study.placebo.draws, generator)
        results[shuffle] = [value for batch in batches for value in sharpes(batch)]
    return pd.DataFrame(
        {"shuffle": shuffle, "draw": draw, "sharpe": gross, "net_sharpe": net}
        for shuffle in (*STEPS, SIMILAR)
        for draw, (gross, net) in enumerate(results[shuffle], 1)
    )


@across_models("placebo_draws")
def placebo(draws: pd.DataFrame) -> pd.DataFrame:
    """Each shuffle's mean Sharpe ratio, 5% to 95% range, and p-value against the actual one."""
    rows = [
        (model, shuffle, *_summarize(own, shuffle), _net(own, shuffle))
        for model, own in draws.groupby("model", sort=False)
        for shuffle in STEPS
    ]
    return pd.DataFrame(rows, columns=["model", "shuffle", *SUMMARY, "net_sharpe"])


@across_models("placebo_draws")
def placebo_differences(draws: pd.DataFrame) -> pd.DataFrame:
    """The four steps from the actual Sharpe ratio down to the point sort's."""
    means = placebo(draws).set_index(["model", "shuffle"])["sharpe"]
    rows = [
        (model, f"{first} - {second}", means[model, first] - means[model, second])
        for model in draws["model"].unique()
        for first, second in pairwise(STEPS)
    ]
    return pd.DataFrame(rows, columns=["model", "difference", "value"])


@across_models("placebo_draws")
def volatility_placebo(draws: pd.DataFrame) -> pd.DataFrame:
    """The shuffle among stocks of similar volatility, beside the actual Sharpe ratio."""
    rows = [
        (model, _sharpes(own, ACTUAL).mean(), *_summarize(own, SIMILAR), _net(own, SIMILAR))
        for model, own in draws.groupby("model", sort=False)
    ]
    return pd.DataFrame(rows, columns=["model", "actual", *SUMMARY, "net_sharpe"])


def _sharpes(draws: pd.DataFrame, shuffle: str) -> pd.Series:
    return draws.loc[draws["shuffle"] == shuffle, "sharpe"].dropna()


def _net(draws: pd.DataFrame, shuffle: str) -> float:
    return draws.loc[draws["shuffle"] == shuffle, "net_sharpe"].mean()


def _summarize(draws: pd.DataFrame, shuffle: str) -> tuple[float, float, float, float]:
    values, actual = _sharpes(draws, shuffle), _sharpes(draws, ACTUAL).mean()
    if shuffle in (ACTUAL, POINT) or values.empty:
        return values.mean(), math.nan, math.nan, math.nan
    low, high = values.quantile([0.05, 0.95])
    p_value = (1 + (values >= actual - ROUNDING).sum()) / (1 + len(values))
    return values.mean(), low, high, math.nan if math.isnan(actual) else p_value
