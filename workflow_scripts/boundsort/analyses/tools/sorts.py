"""Run a model's forecasts through the portfolio engine."""

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.portfolios import returns
from boundsort.portfolios.legs import Leg, form_legs
from boundsort.portfolios.sorts import Sort, Stocks
from boundsort.portfolios.universe import Universe, make_universe
from boundsort.study.settings import Portfolio


def evaluated_universe(backtest: Backtest, settings: Portfolio) -> Universe:
    """The stocks sorted in the months that have a row in a portfolio series."""
    return make_universe(backtest.panel, backtest.rows, settings, backtest.evaluated_months)


def sort_legs(
    backtest: Backtest, universe: Universe, sort: Sort, half_width: np.ndarray | None = None
) -> tuple[Leg, Leg]:
    """The long and short legs. A width for each of the backtest's rows replaces the sort's own."""
    width = backtest.widths_of(sort) if half_width is None else half_width
    stocks = Stocks(backtest.forecast[universe.kept], width[universe.kept])
    return form_legs(universe, sort, stocks)


def run_sort(
    backtest: Backtest, settings: Portfolio, sort: Sort
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A sort's positions and its monthly series. Positions go on after the last return."""
    universe = make_universe(backtest.panel, backtest.rows, settings, backtest.held_months)
    legs = sort_legs(backtest, universe, sort)
    series = returns.series(universe, *legs, backtest.market, settings.cost_bps)
    positions = returns.positions(universe, *legs).reset_index(drop=True)
    return positions, series.head(len(backtest.evaluated_months))
