"""What each leg really held. Tied forecasts can make a tenth of the stocks most of them."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.analyses.tools.statistics import mean
from boundsort.portfolios.legs import tied_months
from boundsort.portfolios.sorts import compared_sorts
from boundsort.study.settings import Study


@per_model(settings=["portfolio", "levels"], all_levels=True)
def leg_sizes(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Shares are of the month's sorted stocks. In a tied month, ties swell one leg or both."""
    universe = evaluated_universe(backtest, study.portfolio)
    stocks = np.bincount(universe.period, minlength=len(universe.months))
    rows = []
    for sort in compared_sorts(study):
        legs = sort_legs(backtest, universe, sort)
        shares = np.array([leg.total(leg.weight > 0) for leg in legs]) / np.maximum(stocks, 1)
        rows.append(
            {
                "sort": sort.name,
                "months": len(stocks),
                "stocks": mean(stocks),
                "long_share": mean(shares[0]),
                "short_share": mean(shares[1]),
                "largest_share": shares.max() if shares.size else np.nan,
                "tied_months": tied_months(*legs),
            }
        )
    return pd.DataFrame(rows)
