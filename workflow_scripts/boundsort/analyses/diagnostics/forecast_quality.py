"""How good the point forecasts are, before any portfolio is formed."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models, per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.study.settings import Study

DECILES = 10


@per_model(settings=["newey_west_lags"])
def forecast_quality(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Out-of-sample R² against a forecast of zero, and the mean monthly rank correlation."""
    squared_errors = squared_returns = 0.0
    stock_months, correlations = 0, []
    for forecast, realized in _each_month(backtest):
        known = ~np.isnan(realized)
        forecast, realized = forecast[known], realized[known]
        squared_errors += np.sum((realized - forecast) ** 2)
        squared_returns += np.sum(realized**2)
        stock_months += len(realized)
        correlations.append(_rank_correlation(forecast, realized))
    quality = {
        "r2_oos": 1 - statistics.ratio(squared_errors, squared_returns),
        "rank_correlation": statistics.mean(correlations),
        "rank_correlation_t": statistics.t_stat(correlations, study.newey_west_lags),
        "stock_months": stock_months,
    }
    return pd.DataFrame([quality])


@per_model()
def decile_returns(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Each decile's mean forecast and return, averaged over months. Decile 10 is the highest."""
    table = []
    for forecast, realized in _each_month(backtest):
        # All stocks are ranked: who would have a return was not known when they were sorted.
        known = ~np.isnan(realized)
        values = np.array([forecast[known], realized[known]])
        for decile, shares in enumerate(_decile_shares(forecast)[:, known], start=1):
            if shares.any():
                table.append((decile, *(values @ shares / shares.sum())))
    monthly = pd.DataFrame(table, columns=["decile", "forecast", "realized"])
    return monthly.groupby("decile", as_index=False).mean()


@per_model()
def monthly_loss(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Each month's sum of squared errors and their count, by group of stocks.

    Outside forecasts may cover only some stocks. A model has either all of a group or none of it.
    """
    group = np.zeros(len(backtest.panel.stock), int)
    for forecast in backtest.panel.outside.values():
        group = pd.factorize(2 * group + np.isfinite(forecast))[0]
    loss = (backtest.realized - backtest.forecast) ** 2
    rows = pd.DataFrame({"month": backtest.month, "group": group[backtest.rows], "loss": loss})
    return (
        rows.dropna().groupby(["month", "group"]).loss.agg(loss="sum", stocks="size").reset_index()
    )


@across_models("monthly_loss", settings=["all_models", "newey_west_lags"])
def diebold_mariano(losses: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Each model against each rival, on the stock-months that both have. Positive: it is better."""
    own = {m: losses[losses.model == m].set_index(["month", "group"]) for m in study.all_models}
    table = []
    for model, rival in permutations(study.all_models, 2):
        both = own[model].assign(saved=own[rival].loss - own[model].loss).dropna()
        monthly = both.groupby("month")[["saved", "stocks"]].sum()
        statistic = statistics.t_stat(monthly.saved / monthly.stocks, study.newey_west_lags)
        two_normal_tails = math.erfc(abs(statistic) / math.sqrt(2))
        table.append((model, rival, statistic, two_normal_tails))
    return pd.DataFrame(table, columns=["model", "rival", "statistic", "p_value"])


def _each_month(backtest: Backtest) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The forecasts and returns of each month that has any return."""
    firsts = np.unique(backtest.month, return_index=True)[1]
    forecasts = np.split(backtest.forecast, firsts)[1:]
    returns = np.split(backtest.realized, firsts)[1:]
    for forecast, realized in zip(forecasts, returns, strict=True):
        if not np.isnan(realized).all():
            yield forecast, realized


def _rank_correlation(forecast: np.ndarray, realized: np.ndarray) -> float:
    x, y = (pd.Series(v).rank().to_numpy() - (len(v) + 1) / 2 for v in (forecast, realized))
    return statistics.ratio(x @ y, math.sqrt((x @ x) * (y @ y)))


def _decile_shares(forecast: np.ndarray) -> np.ndarray:
    """Deciles by stocks: the share of each stock that lies in each tenth of the ranking.

    Stocks with one forecast cover one stretch of the ranking together, so order never matters.
    """
    _, group, counts = np.unique(forecast, return_inverse=True, return_counts=True)
    below = np.cumsum(counts) - counts
    cuts = np.arange(DECILES + 1)[:, None] * len(forecast) / DECILES
    return np.diff(np.clip((cuts - below) / counts, 0, 1), axis=0)[:, group]
