"""Return, volatility and Sharpe ratio as the bounds widen."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.bounds.forward import forward_quantiles
from boundsort.bounds.widths import fill_with_median, pool_quantiles
from boundsort.portfolios.returns import long_short, overlap
from boundsort.portfolios.sorts import (
    PAPER_SORT,
    POINT_SORT,
)
from boundsort.study.settings import Study

LEVELS = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


@per_model(settings=["portfolio", "levels", "min_pool"], all_levels=True, pools=True)
def bound_width(backtest: Backtest, study: Study) -> pd.DataFrame:
    """One row for the point sort (level 0), each of `LEVELS` and each of the study's levels."""
    universe = evaluated_universe(backtest, study.portfolio)
    others = [level for level in LEVELS if level not in study.levels]
    widths = {level: backtest.half_widths[level] for level in study.levels}
    for level, quantiles in zip(others, _quantiles(backtest, others, study.min_pool), strict=True):
        widths[level] = fill_with_median(quantiles, backtest.month)

    rows = []
    for level in [0.0, *sorted(widths)]:
        legs = sort_legs(backtest, universe, PAPER_SORT if level else POINT_SORT, widths.get(level))
        returns = long_short(universe, *legs)
        rows.append(
            {
                "level": level,
                "annual_return": statistics.annual_return(returns),
                "annual_volatility": statistics.annual_volatility(returns),
                "sharpe": statistics.sharpe(returns),
                "overlap": statistics.mean(overlap(universe, *legs)),
            }
        )
    return pd.DataFrame(rows)


def _quantiles(backtest: Backtest, levels: list[float], min_pool: int) -> np.ndarray:
    if backtest.pools is None:
        errors = np.abs(backtest.realized - backtest.forecast)
        return forward_quantiles(backtest.stock, backtest.month, errors, levels)[0]
    quantiles = np.empty((len(levels), len(backtest.rows)))
    for year, rows in backtest.years():
        pools = backtest.pools(year)
        for index, level in enumerate(levels):
            quantiles[index, rows] = pool_quantiles(pools, backtest.stock[rows], level, min_pool)
    return quantiles
