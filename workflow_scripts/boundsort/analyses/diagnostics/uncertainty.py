"""Whether intervals hold what they should, and whether a measure foretells the size of errors."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.statistics import mean, t_stat
from boundsort.bounds.volatility import FIFTHS, volatility_groups
from boundsort.data.ranks import cross_sections, rank_rows
from boundsort.portfolios.stocks import MEASURES
from boundsort.study.settings import Study

FEWEST_STOCKS = 10  # in a month's regression


@per_model(settings=["interval_coverage", "min_pool"], pools=True, residuals=True, uncertainty=True)
def intervals(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Three ways to an interval, on the same stock-months. A lower score is better."""
    coverage = study.interval_coverage
    widths = {
        "pooled": _pooled(backtest, coverage),
        "own_pool": backtest.filled(backtest.own_quantiles([coverage])[0][0], study.min_pool),
        "calibrated": backtest.measures["interval_half_width"],
    }
    rows = (backtest.month >= backtest.held_months.start) & ~np.isnan(backtest.errors)
    size, year = np.abs(backtest.errors[rows]), backtest.month[rows] // 12
    fifth = volatility_groups(backtest.measures["volatility"], backtest.month)[rows]
    table = []
    for method, half_width in widths.items():
        width = half_width[rows]
        held = pd.Series(size <= width, dtype=float)
        by_fifth, by_year = held.groupby(fifth).mean(), held.groupby(year).mean()
        score = 2 * width + 2 / (1 - coverage) * np.maximum(size - width, 0)
        table.append(
            {"method": method, "coverage": mean(held), "interval_score": mean(score)}
            | {"mean_half_width": mean(width)}
            | {f"volatility_{at + 1}": by_fifth.get(at, np.nan) for at in range(FIFTHS)}
            | {"worst_year": by_year.min(), "best_year": by_year.max()}
        )
    return pd.DataFrame(table)


def _pooled(backtest: Backtest, coverage: float) -> np.ndarray:
    """Split conformal: one quantile a year, of all the residuals or else of all earlier errors."""
    width, first = np.full(len(backtest.rows), np.nan), backtest.held_months.start
    for year, rows in backtest.years():
        if backtest.residuals is None:
            errors = backtest.errors[: max(rows.start, backtest.month.searchsorted(first))]
        else:
            errors = backtest.residuals(year)
        if len(errors := errors[~np.isnan(errors)]):
            width[rows] = np.quantile(np.abs(errors), coverage, method="inverted_cdf")
    return width


@per_model(settings=["headline_level", "newey_west_lags"], uncertainty=True)
def error_size(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Month by month, regress the rank of the error's size on those of a measure and volatility."""
    given = {"half_width": backtest.half_widths[study.headline_level]} | backtest.measures
    names = [name for name in ("half_width", *MEASURES) if not np.isnan(given[name]).all()]
    columns = np.array([np.abs(backtest.errors), given["volatility"], *map(given.get, names)])
    usable = np.isfinite(columns).all(axis=0) & (backtest.month >= backtest.held_months.start)
    columns, monthly = columns[:, usable], []
    for rows in cross_sections(backtest.month[usable]):
        if columns[:, rows].shape[1] >= FEWEST_STOCKS:
            monthly.append(_slopes(rank_rows(columns[:, rows])[0].astype(float)))
    by_measure = np.reshape(monthly, (-1, 3, len(names))).T
    return pd.DataFrame(
        {
            "measure": name,
            "correlation": mean(alone),
            "volatility_correlation": mean(with_volatility),
            "slope": mean(beyond),
            "t_stat": t_stat(beyond, study.newey_west_lags),
        }
        for name, (alone, with_volatility, beyond) in zip(names, by_measure, strict=True)
    )


def _slopes(ranks: np.ndarray) -> np.ndarray:
    """Each measure's correlations with the size and with volatility, and its standardised slope."""
    products = ranks @ ranks.T
    scale = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), np.nan))
    size, volatility = (products / np.outer(scale, scale))[:2]
    unexplained = 1 - volatility[2:] ** 2
    slope = (size[2:] - size[1] * volatility[2:]) / np.where(
        unexplained > 1e-9, unexplained, np.nan
    )
    return np.array([size[2:], volatility[2:], slope])
