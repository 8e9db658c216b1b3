"""Controls: other half-widths, and the other direction, set against the paper's rule."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.inference import gap_test
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.bounds.forward import first_forward_month, forward_half_widths
from boundsort.bounds.pools import pool_order
from boundsort.bounds.volatility import trailing_volatility
from boundsort.bounds.widths import fill_with_median, pool_quantiles, pool_root_mean_squares
from boundsort.months import january, month_name, year_of
from boundsort.portfolios.returns import long_short, net_long_short, overlap
from boundsort.portfolios.sorts import (
    CAUTIOUS_SORT,
    PAPER_SORT,
    POINT_SORT,
    Sort,
    bound_sort,
)
from boundsort.study.settings import Study

SEASONED_POOL = 60


class Control(NamedTuple):
    half_width: np.ndarray  # one for each of the backtest's rows
    first_month: int  # in which it exists
    sort: Sort = PAPER_SORT


def make_controls(backtest: Backtest, study: Study) -> dict[str, Control]:
    """Outside forecasts have no pools, and their own widths are already the forward ones."""
    level, month, start = study.headline_level, backtest.month, backtest.held_months.start
    normal_quantile = NormalDist().inv_cdf((1 + level) / 2)

    def control(width: np.ndarray) -> Control:
        return Control(fill_with_median(width, month), start)

    found = {"paper": Control(backtest.half_widths[level], start)}
    if backtest.pools is not None:
        spread, seasoned = np.empty((2, len(month)))
        for year, rows in backtest.years():
            pools, stock = backtest.pools(year), backtest.stock[rows]
            spread[rows] = pool_root_mean_squares(pools, stock, study.min_pool)
            seasoned[rows] = pool_quantiles(pools, stock, level, SEASONED_POOL)
        found["normal"] = control(spread * normal_quantile)
        found["seasoned"] = control(seasoned)
    found["no_model"] = control(_return_quantiles(backtest, study))
    volatility = trailing_volatility(backtest.panel, backtest.rows)
    found["volatility"] = control(volatility * normal_quantile)
    if backtest.pools is not None:
        width, size = forward_half_widths(backtest.stock, month, np.abs(backtest.errors), level)
        found["forward"] = Control(width, first_forward_month(month, size))
    return found | {CAUTIOUS_SORT.name: found["paper"]._replace(sort=CAUTIOUS_SORT)}


@per_model(
    settings=["portfolio", "headline_level", "min_pool", "window", "bootstrap", "seed"],
    pools=True,
)
def controls(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Each control beside the paper's rule and the point sort, over the months that it has."""
    universe = evaluated_universe(backtest, study.portfolio)
    found = make_controls(backtest, study)
    point = long_short(universe, *sort_legs(backtest, universe, POINT_SORT))
    paper = long_short(universe, *sort_legs(backtest, universe, bound_sort(study.headline_level)))

    rows = []
    for name, control in found.items():
        legs = sort_legs(backtest, universe, control.sort, control.half_width)
        shared = universe.months >= control.first_month
        returns, months = long_short(universe, *legs)[shared], universe.months[shared].tolist()
        gap = gap_test(returns, paper[shared], study.bootstrap, study.seed)
        net = net_long_short(universe, *legs, backtest.market, study.portfolio.cost_bps)
        rows.append(
            {
                "control": name,
                "sharpe": statistics.sharpe(returns),
                "annual_return": statistics.annual_return(returns),
                "annual_volatility": statistics.annual_volatility(returns),
                "overlap": statistics.mean(overlap(universe, *legs)[shared]),
                "first_month": month_name(months[0]) if months else None,
                "months": len(months),
                "paper_sharpe": statistics.sharpe(paper[shared]),
                "point_sharpe": statistics.sharpe(point[shared]),
                **gap._asdict(),
                "net_sharpe": statistics.sharpe(net[shared]),
            }
        )
    return pd.DataFrame(rows)


def _return_quantiles(backtest: Backtest, study: Study) -> np.ndarray:
    """The widths of a model that always forecasts zero: its residuals are the returns."""
    panel, sizes = backtest.panel, np.abs(backtest.outcomes)
    known, first_year = np.flatnonzero(~np.isnan(sizes)), year_of(int(backtest.month[0]))
    # One sort serves every year: any window of an ordered table is ordered too.
    known = known[pool_order(panel.stock[known], sizes[known])]
    stock, month, size = panel.stock[known], panel.month[known], sizes[known]

    widths = np.empty(len(backtest.rows))
    for year, rows in backtest.years():
        years = study.window.in_year(year, first_year).years
        window = (month >= january(year - years)) & (month < january(year))
        pools = pd.DataFrame({"stock": stock[window], "abs_residual": size[window]}, copy=False)
        widths[rows] = pool_quantiles(
            pools, backtest.stock[rows], study.headline_level, study.min_pool
        )
    return widths
