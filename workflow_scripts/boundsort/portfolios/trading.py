"""How much must be traded to get from last month's drifted weights to this month's."""

import numpy as np

from boundsort.portfolios.legs import Leg
from boundsort.portfolios.universe import Universe

# A total loss, less the risk-free rate and plus it again, can leave a rounding error behind.
WORTHLESS = 1e-12


def traded(universe: Universe, rf: np.ndarray, long: Leg, short: Leg | None = None) -> np.ndarray:
    """Each month's sum over stocks of |new net weight - drifted net weight|, from nothing."""
    legs = [(long, 1)] if short is None else [(long, 1), (short, -1)]
    stocks, months = int(universe.stock.max(initial=0)) + 1, len(universe.months)
    new = [(leg.cell, leg.row, sign * leg.weight) for leg, sign in legs]
    old = [(leg.cell + 1, leg.row, -sign * _drifted(universe, rf, leg)) for leg, sign in legs]
    period, row, change = map(np.concatenate, zip(*new, *old, strict=True))

    stock_months, which = np.unique(period * stocks + universe.stock[row], return_inverse=True)
    trades = np.abs(np.bincount(which, change))
    return np.bincount(stock_months // stocks, trades, months)[:months].astype(float)


def _drifted(universe: Universe, rf: np.ndarray, leg: Leg) -> np.ndarray:
    """Weights at the month's end: grown by total returns, and rescaled to sum to one."""
    # Excess returns can outlast the risk-free rate. They then stand in for total returns.
    growth = 1 + universe.earned[leg.row] + np.nan_to_num(rf)[leg.cell]
    value = leg.weight * np.where(growth > WORTHLESS, growth, 0)
    total = leg.total(value)
    return value / np.where(total > 0, total, 1)[leg.cell]
