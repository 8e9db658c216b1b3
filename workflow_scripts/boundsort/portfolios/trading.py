"""What must be traded to get from last month's drifted weights to this month's, and its cost."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from boundsort.data.panel import Market
from boundsort.portfolios.legs import Leg, dense_weights
from boundsort.portfolios.universe import Universe

# A total loss, less the risk-free rate and plus it again, can leave a rounding error behind.
WORTHLESS = 1e-12


class Trades(NamedTuple):
    """Net weights for each of the universe's stock-months, by draw if there are several."""

    universe: Universe
    drifted: np.ndarray  # what last month left in it
    target: np.ndarray  # what the sort wants
    sold: np.ndarray  # what this month leaves in it, if it then leaves the universe

    def traded(self) -> np.ndarray:
        """Each month's sum over stocks of the change in net weight, starting from nothing."""
        return self._by_month(1, 1)

    def cost(self, cost_bps: float) -> np.ndarray:
        if self.universe.half_spreads is None:
            return cost_bps / 10_000 * self.traded()
        return self._by_month(*self.universe.half_spreads)

    def _by_month(self, to_trade: ArrayLike, to_leave: ArrayLike) -> np.ndarray:
        period, months = self.universe.period, len(self.universe.months)

        def total(amounts: np.ndarray, price: ArrayLike, delay: int) -> np.ndarray:
            rows = np.flatnonzero(amounts != 0)  # most stocks are in neither leg
            paid = np.abs(amounts[rows]) * np.broadcast_to(price, amounts.shape)[rows]
            return np.bincount(period[rows] + delay, paid, months)[:months]

        draws = zip(*np.atleast_2d(self.target - self.drifted, self.sold), strict=True)
        sums = [total(change, to_trade, 0) + total(left, to_leave, 1) for change, left in draws]
        return np.array(sums, float).reshape(*self.target.shape[:-1], months)

    def last_orders(self) -> pd.DataFrame:
        """One row for each stock that is held or was, from the largest purchase down."""
        universe, last = self.universe, len(self.universe.months) - 1
        now, before = universe.period == last, universe.period == last - 1
        columns = {
            "stock": np.append(universe.stock[now], universe.stock[before]),
            "month": universe.months[last],
            "drifted_weight": np.append(self.drifted[now], self.sold[before]),
            "net_weight": np.append(self.target[now], 0 * self.sold[before]) + 0.0,
        }
        orders = pd.DataFrame(columns).query("drifted_weight != 0 or net_weight != 0")
        orders = orders.assign(trade=orders["net_weight"] - orders["drifted_weight"])
        return orders.sort_values(["trade", "stock"], ascending=[False, True], ignore_index=True)


def make_trades(universe: Universe, market: Market, long: Leg, short: Leg | None = None) -> Trades:
    rf = market.rf.reindex(universe.months).to_numpy(float)

    def net(weights: Callable[[Leg], np.ndarray]) -> np.ndarray:
        bought = dense_weights(universe, long._replace(weight=weights(long)))
        if short is None:
            return bought
        return bought - dense_weights(universe, short._replace(weight=weights(short)))

    at_end = net(lambda leg: _drifted(universe, rf, leg))
    drifted = at_end.take(universe.previous, axis=-1)
    np.copyto(drifted, 0, where=universe.previous < 0)
    return Trades(universe, drifted, net(lambda leg: leg.weight), at_end * universe.leaves)


def _drifted(universe: Universe, rf: np.ndarray, leg: Leg) -> np.ndarray:
    """Weights at the month's end: grown by total returns, and rescaled to sum to one."""
    # Excess returns can outlast the risk-free rate. They then stand in for total returns.
    growth = 1 + universe.earned[leg.row] + np.nan_to_num(rf)[universe.period[leg.row]]
    value = leg.weight * np.where(growth > WORTHLESS, growth, 0)
    total = leg.total(value)
    return value / np.where(total > 0, total, 1).take(leg.cell)
