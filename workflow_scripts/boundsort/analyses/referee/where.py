"""Where a gain lives: in which leg, and among which forecasts and widths."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models, per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.groups import group_shares
from boundsort.analyses.tools.series import COMPARED, each_sort
from boundsort.analyses.tools.sorts import evaluated_universe
from boundsort.study.settings import Study

FIFTHS, THIRDS = 5, ["narrow", "middle", "wide"]


@across_models("series", settings=[*COMPARED, "newey_west_lags"])
def legs(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Each leg's own excess return, as if it were bought. Shares are of the stocks sorted."""
    table = []
    for model, sort, rows in each_sort(series, study):
        for leg in ("long", "short"):
            share = rows[f"{leg}_held"] / rows["stocks"].clip(lower=1)
            table.append(
                {
                    "model": model,
                    "sort": sort,
                    "leg": leg,
                    "annual_return": statistics.annual_return(rows[leg]),
                    "annual_volatility": statistics.annual_volatility(rows[leg]),
                    "t_stat": statistics.t_stat(rows[leg], study.newey_west_lags),
                    "share": statistics.mean(share),
                    "largest_share": share.max(),
                }
            )
    return pd.DataFrame(table)


@per_model(settings=["portfolio", "headline_level", "newey_west_lags"])
def double_sort(backtest: Backtest, study: Study) -> pd.DataFrame:
    """The mean monthly return by fifth of forecast, and by third of half-width within it."""
    universe = evaluated_universe(backtest, study.portfolio)
    forecast = backtest.forecast[universe.kept]
    width = backtest.half_widths[study.headline_level][universe.kept]
    means = np.full((FIFTHS, len(THIRDS) + 1, len(universe.months)), np.nan)
    for period, rows in enumerate(universe.by_month):
        if len(forecast[rows]):
            means[:, :-1, period] = _cells(forecast[rows], width[rows], universe.realized[rows])
    means[:, -1] = means[:, -2] - means[:, 0]
    return pd.DataFrame(
        {
            "forecast_fifth": fifth,
            "width_third": third,
            "realized": statistics.mean(returns),
            "t_stat": statistics.t_stat(returns, study.newey_west_lags),
        }
        for fifth, by_third in enumerate(means, 1)
        for third, returns in zip([*THIRDS, "wide_less_narrow"], by_third, strict=True)
    )


def _cells(forecast: np.ndarray, width: np.ndarray, realized: np.ndarray) -> np.ndarray:
    """All stocks are ranked, and those with a return are averaged."""
    known, earned = ~np.isnan(realized), np.nan_to_num(realized)
    cells = np.empty((FIFTHS, len(THIRDS)))
    for cell, share in zip(cells, group_shares(forecast, FIFTHS), strict=True):
        own = np.flatnonzero(share)
        weights = group_shares(width[own], len(THIRDS), share[own]) * (share * known)[own]
        cell[:] = list(map(statistics.ratio, weights @ earned[own], weights.sum(axis=1)))
    return cells
