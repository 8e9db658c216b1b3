"""What the bounds do to each leg: the stocks that they keep, add, drop and net out."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.analyses.tools.statistics import ratio
from boundsort.bounds.volatility import trailing_volatility
from boundsort.data.ranks import cross_sections
from boundsort.portfolios.legs import dense_weights
from boundsort.portfolios.sorts import (
    POINT_SORT,
    bound_sort,
)
from boundsort.study.settings import Study


@per_model(settings=["portfolio", "headline_level"])
def leg_contents(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Each group's share of the leg's weight, and its weighted mean traits.

    `kept`, `added` and `netted` divide up the bound's leg. `dropped` is part of the point's.
    """
    universe = evaluated_universe(backtest, study.portfolio)
    point, bound = (
        [dense_weights(universe, leg) for leg in sort_legs(backtest, universe, sort)]
        for sort in (POINT_SORT, bound_sort(study.headline_level))
    )
    netted = np.minimum(bound[0], bound[1])
    traits = {name: values[universe.kept] for name, values in _traits(backtest).items()}

    rows = []
    for leg, before, after in zip(("long", "short"), point, bound, strict=True):
        groups = {
            "kept": (after - netted) * (before > 0),
            "added": (after - netted) * (before == 0),
            "dropped": before * (after == 0),
            "netted": netted,
        }
        for group, weight in groups.items():
            share = ratio(weight.sum(), (before if group == "dropped" else after).sum())
            means = {name: _weighted_mean(values, weight) for name, values in traits.items()}
            rows.append({"leg": leg, "group": group, "share": share, **means})
    return pd.DataFrame(rows)


def _traits(backtest: Backtest) -> dict[str, np.ndarray]:
    panel = backtest.panel
    size = panel.regressors.get("size") if panel.market_cap is None else panel.market_cap
    percentile = np.full(len(backtest.rows), np.nan)
    if size is not None:
        for rows in cross_sections(backtest.month):
            ranks = pd.Series(size[backtest.rows[rows]]).rank()
            percentile[rows] = 100 * (ranks - 0.5) / ranks.count()
    return {
        "size_percentile": percentile,
        "volatility": trailing_volatility(panel, backtest.rows) * np.sqrt(12),
        "pool_size": backtest.pool_size,
    }


def _weighted_mean(values: np.ndarray, weight: np.ndarray) -> float:
    counted = np.flatnonzero((weight > 0) & ~np.isnan(values))
    return ratio((values[counted] * weight[counted]).sum(), weight[counted].sum())
