"""What each sort holds in the last month that was forecast."""

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import sort_legs
from boundsort.portfolios.returns import positions
from boundsort.portfolios.universe import make_universe
from boundsort.study.settings import Study


def holdings(backtest: Backtest, study: Study) -> pd.DataFrame:
    """One row for each sort and stock in a leg, from the largest net weight down."""
    last_month = backtest.held_months[-1:]
    universe = make_universe(backtest.panel, backtest.rows, study.portfolio, last_month)
    tables = []
    for sort, level in study.sorts.items():
        widths = np.zeros(len(backtest.rows)) if level is None else backtest.half_widths[level]
        held = positions(universe, *sort_legs(backtest, universe, widths))
        rows = universe.kept[held.index]
        forecast, width = backtest.forecast[rows], widths[rows]
        table = pd.DataFrame(
            {
                "sort": sort,
                "stock": held["stock"],
                "month": held["month"],
                "forecast": forecast,
                "half_width": width,
                "lower": forecast - width,
                "upper": forecast + width,
                "long_weight": held["long_weight"],
                "short_weight": held["short_weight"],
                "net_weight": held["long_weight"] - held["short_weight"],
            }
        )
        tables.append(table.sort_values(["net_weight", "forecast"], ascending=False))
    return pd.concat(tables, ignore_index=True)
