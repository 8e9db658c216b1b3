"""Return, volatility and Sharpe ratio as the bounds widen."""

import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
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
    for level, quantiles in zip(others, backtest.own_quantiles(others)[0], strict=True):
        widths[level] = backtest.filled(quantiles, study.min_pool)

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
