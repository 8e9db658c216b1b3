"""What a pair of legs holds and earns."""

import numpy as np
import pandas as pd

from boundsort.data.panel import Market
from boundsort.portfolios.legs import Leg, dense_weights
from boundsort.portfolios.trading import make_trades
from boundsort.portfolios.universe import Universe


def leg_return(universe: Universe, leg: Leg) -> np.ndarray:
    return leg.total(leg.weight * universe.earned[leg.row])


def long_short(universe: Universe, long: Leg, short: Leg) -> np.ndarray:
    """The gross return, by month or by draw and month."""
    return leg_return(universe, long) - leg_return(universe, short)


def net_long_short(
    universe: Universe, long: Leg, short: Leg, market: Market, cost_bps: float
) -> np.ndarray:
    cost = make_trades(universe, market, long, short).cost(cost_bps)
    return long_short(universe, long, short) - cost


def overlap(universe: Universe, long: Leg, short: Leg) -> np.ndarray:
    """Each month's weight that is in both legs, and so nets out."""
    return long.total(np.minimum(long.weight, dense_weights(universe, short)[long.row]))


def positions(universe: Universe, long: Leg, short: Leg) -> pd.DataFrame:
    """One row for each stock-month in a leg, indexed by its row in the universe."""
    long_weight, short_weight = dense_weights(universe, long), dense_weights(universe, short)
    held = np.flatnonzero((long_weight > 0) | (short_weight > 0))
    columns = {
        "stock": universe.stock[held],
        "month": universe.months[universe.period[held]],
        "long_weight": long_weight[held],
        "short_weight": short_weight[held],
    }
    return pd.DataFrame(columns, index=held)


def series(
    universe: Universe, long: Leg, short: Leg, market: Market, cost_bps: float
) -> pd.DataFrame:
    """One row for each of the universe's months."""
    rf = market.rf.reindex(universe.months).to_numpy(float)
    benchmark = market.benchmark.reindex(universe.months).to_numpy(float)
    long_return, short_return = leg_return(universe, long), leg_return(universe, short)
    spread, long_only = long_return - short_return, long_return + rf - benchmark
    both, long_alone = (
        make_trades(universe, market, long, short),
        make_trades(universe, market, long),
    )

    picked, held = np.zeros((2, len(universe.stock)), bool)
    for leg in (long, short):
        picked[leg.row], held[leg.row] = True, leg.weight > 0

    def count(which: np.ndarray) -> np.ndarray:
        return np.bincount(universe.period[which], minlength=len(universe.months))

    return pd.DataFrame(
        {
            "month": universe.months,
            "long": long_return,
            "short": short_return,
            "long_short": spread,
            "long_short_net": spread - both.cost(cost_bps),
            "long_only": long_only,
            "long_only_net": long_only - long_alone.cost(cost_bps),
            "traded": both.traded(),
            "traded_long": long_alone.traded(),
            "overlap": overlap(universe, long, short),
            "missing_returns": count(held & np.isnan(universe.realized)),
            "held": count(held),
            "excluded": count(picked & ~held),
            "stocks": np.bincount(universe.period, minlength=len(universe.months)),
            "long_held": long.total(long.weight > 0).astype(int),
            "short_held": short.total(short.weight > 0).astype(int),
        }
    )
