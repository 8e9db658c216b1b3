"""What each sort holds in the last month that was forecast."""

import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import sort_legs
from boundsort.portfolios.returns import positions
from boundsort.portfolios.sorts import (
    compared_sorts,
)
from boundsort.portfolios.universe import make_universe
from boundsort.study.settings import Study


@per_model(settings=["portfolio", "levels"], all_levels=True)
def holdings(backtest: Backtest, study: Study) -> pd.DataFrame:
    """One row for each sort and stock in a leg, from the largest net weight down."""
    # Under a buffer, what is held depends on every earlier month.
    months = backtest.held_months[0 if study.portfolio.hold_bins > 1 else -1 :]
    universe = make_universe(backtest.panel, backtest.rows, study.portfolio, months)
    tables = []
    for sort in compared_sorts(study):
        held = positions(universe, *sort_legs(backtest, universe, sort))
        held = held[held["month"].isin(months[-1:])]
        rows = universe.kept[held.index]
        forecast, width = backtest.forecast[rows], backtest.widths_of(sort)[rows]
        table = pd.DataFrame(
            {
                "sort": sort.name,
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
