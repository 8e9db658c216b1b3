"""A small seeded market and a backtest on it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import run_sort
from boundsort.bounds.dispersion import dispersion
from boundsort.bounds.forward import forward_half_widths
from boundsort.bounds.intervals import calibrated_half_widths, errors_with_history, stock_scales
from boundsort.bounds.pools import make_pools
from boundsort.bounds.volatility import trailing_volatility, volatility_groups
from boundsort.bounds.widths import pool_half_widths
from boundsort.data.panel import Market, Panel
from boundsort.months import january, year_of
from boundsort.portfolios.sorts import POINT_SORT, bound_sort, compared_sorts, contest
from boundsort.study.settings import Study

FIRST_YEAR = 2000
WINDOW_YEARS = 6
FIRST_TEST_YEAR = FIRST_YEAR + WINDOW_YEARS
LEVELS = (0.01, 0.05, 0.10)


def make_study(**settings):
    defaults = {
        "results": Path("unused"),
        "panel": {"layout": "simulated"},
        "window": {"train_years": WINDOW_YEARS - 1, "validation_years": 1},
        "placebo": {"draws": 20},
        "bootstrap": {"draws": 99},
    }
    return Study(**defaults | settings)


def make_panel(stocks=60, years=10, seed=0):
    """Stocks enter, leave and skip months. Some lack a return or a cap; the last month has none."""
    rng = np.random.default_rng(seed)
    months = 12 * years
    age = np.arange(months)[:, None] - rng.integers(-months, months * 3 // 4, stocks)
    alive = (age >= 0) & (age < rng.integers(months, 3 * months, stocks))
    period, stock = np.nonzero(alive & (rng.random(alive.shape) > 0.01))
    rows = len(stock)

    features = rng.uniform(-1, 1, (rows, 4)).astype(np.float32)
    volatility = rng.uniform(0.03, 0.2, stocks)[stock]
    realized = 0.02 * features[:, 0] + rng.normal(0.005, 0.03, months)[period]
    realized = np.maximum(realized + volatility * rng.standard_t(6, rows), -0.95)
    realized[(rng.random(rows) < 0.02) | (period == months - 1)] = np.nan
    market_cap = rng.lognormal(0, 0.3, rows) / volatility**2
    market_cap[rng.random(rows) < 0.03] = np.nan
    names = ["size", "beme", "op", "inv"]
    return Panel(
        ids=np.array([f"S{number:05d}" for number in range(stocks)]),
        stock=stock.astype(np.int32),
        month=(january(FIRST_YEAR) + period).astype(np.int32),
        realized=realized,
        features=features,
        feature_names=["a", "b", "c", "d"],
        market_cap=market_cap,
        price=rng.lognormal(2.5, 1, rows),
        spread=np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(-5, 1, rows)),
        nyse=stock % 2 == 0,
        regressors=dict(zip(names, features.T, strict=True)),
    )


def make_market(panel, seed=0):
    rng = np.random.default_rng([seed, 1])
    months = pd.RangeIndex(panel.month[0] - 1, panel.month[-1] + 1)
    names = ["Mkt-RF", "SMB", "HML", "RMW", "CMA"]
    factors = pd.DataFrame(rng.normal(0.003, 0.03, (len(months), 5)), months, names)
    rf = pd.Series(rng.uniform(0, 0.004, len(months)), months)
    return Market(
        rf=rf,
        benchmark=factors["Mkt-RF"] + rf,
        benchmark_name="the simulated market",
        ff3=factors[names[:3]],
        ff5=factors,
        volatility_index=pd.Series(rng.lognormal(3, 0.3, len(months)), months),
    )


def make_backtest(panel=None, *, market=None, model="enet", levels=LEVELS, outside=False):
    """Forecast from the first two features. `outside` gives forward widths and no pools."""
    panel = make_panel() if panel is None else panel
    prediction = panel.features[:, 0].astype(float) * 0.02 + panel.features[:, 1] * 0.005
    error = panel.realized - prediction
    rows = np.flatnonzero(panel.month >= january(FIRST_TEST_YEAR))
    stock, month = panel.stock[rows], panel.month[rows]

    @cache
    def pools(year):
        window = panel.rows(january(year - WINDOW_YEARS), january(year) - 1)
        return make_pools(panel.stock[window], error[window].astype(np.float32))

    def widths(level):
        if outside:
            return forward_half_widths(stock, month, np.abs(error[rows]), level)
        year = year_of(month)
        parts = [
            pool_half_widths(pools(y), stock[year == y], month[year == y], level, 1)
            for y in np.unique(year).tolist()
        ]
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    by_level = {level: widths(level) for level in levels}
    return Backtest(
        model=model,
        panel=panel,
        market=make_market(panel) if market is None else market,
        rows=rows,
        forecast=prediction[rows],
        half_widths={level: width for level, (width, _) in by_level.items()},
        pool_size=by_level[levels[0]][1],
        pools=None if outside else pools,
        residuals=None if outside else lambda year: pools(year).abs_residual.to_numpy(),
        measures=make_measures(panel, rows, prediction, outside),
    )


def make_measures(panel, rows, prediction, outside):
    """Other fits differ from the forecast in their slopes on the last two features."""
    month, others = panel.month[rows], panel.features[rows, 2:].astype(float)
    fits = [prediction[rows] + others @ slopes for slopes in [[0, 0], [0.01, 0], [0.002, 0.005]]]
    volatility = trailing_volatility(panel, np.arange(len(panel.month)))
    errors = errors_with_history(panel.realized, rows, prediction[rows], panel.month)
    scale, fifth = stock_scales(panel, panel.realized), volatility_groups(volatility, panel.month)
    return {
        "fold_dispersion": dispersion(fits, month) * (np.nan if outside else 1),
        "model_dispersion": dispersion(fits[1:], month),
        "interval_half_width": calibrated_half_widths(panel, errors, scale, fifth, 0.9)[rows],
        "volatility": volatility[rows],
    }


def sort_at(level):
    return bound_sort(level) if level else POINT_SORT


def make_series(backtests, study, rules=False):
    """Every sort's series in one frame, as the analyses across models take it."""
    frames = [
        run_sort(backtest, study.portfolio, sort)[1].assign(model=backtest.model, sort=sort.name)
        for backtest in backtests
        for sort in compared_sorts(study) + (contest(study, backtest.model) if rules else [])
    ]
    return pd.concat(frames, ignore_index=True)
