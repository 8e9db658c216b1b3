"""Run a model's forecasts through the portfolio engine."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.portfolios import returns
from boundsort.portfolios.legs import Leg, form_legs
from boundsort.portfolios.sorts import Sort
from boundsort.portfolios.trading import make_trades
from boundsort.portfolios.universe import Universe, make_universe
from boundsort.study.settings import Portfolio


def evaluated_universe(backtest: Backtest, settings: Portfolio) -> Universe:
    """The stocks sorted in the months that have a row in a portfolio series."""
    return make_universe(backtest.panel, backtest.rows, settings, backtest.evaluated_months)


def sort_legs(
    backtest: Backtest, universe: Universe, sort: Sort, half_width: np.ndarray | None = None
) -> tuple[Leg, Leg]:
    """The long and short legs. A width for each of the backtest's rows replaces the sort's own."""
    long, short = backtest.scores(sort, half_width)
    return form_legs(universe, (long[universe.kept], short[universe.kept]))


class Sorted(NamedTuple):
    positions: pd.DataFrame  # they go on after the last return
    series: pd.DataFrame
    orders: pd.DataFrame  # for the last month forecast


def run_sort(backtest: Backtest, settings: Portfolio, sort: Sort) -> Sorted:
    universe = make_universe(backtest.panel, backtest.rows, settings, backtest.held_months)
    legs = sort_legs(backtest, universe, sort)
    series = returns.series(universe, *legs, backtest.market, settings.cost_bps)
    return Sorted(
        returns.positions(universe, *legs).reset_index(drop=True),
        series.head(len(backtest.evaluated_months)),
        make_trades(universe, backtest.market, *legs).last_orders(),
    )
