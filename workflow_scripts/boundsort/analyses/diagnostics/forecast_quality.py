"""How good the point forecasts are, before any portfolio is formed."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models, per_model
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.groups import group_shares
from boundsort.forecasting.target import demeaned
from boundsort.study.settings import Study

DECILES = 10


@per_model(settings=["newey_west_lags"])
def forecast_quality(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Out-of-sample R², plain and within months, and the mean monthly rank correlation."""
    plain, within = np.zeros((2, 2))  # the sums of squared errors and of squared outcomes
    stock_months, correlations = 0, []
    for forecast, outcome in _each_month(backtest, backtest.outcomes[backtest.rows]):
        known = ~np.isnan(outcome)
        forecast, outcome = forecast[known], outcome[known]
        error = outcome - forecast
        plain += np.sum(error**2), np.sum(outcome**2)
        within += len(error) * np.array([error.var(), outcome.var()])
        stock_months += len(outcome)
        correlations.append(_rank_correlation(forecast, outcome))
    quality = {
        "r2_oos": 1 - statistics.ratio(*plain),
        "rank_correlation": statistics.mean(correlations),
        "rank_correlation_t": statistics.t_stat(correlations, study.newey_west_lags),
        "stock_months": stock_months,
        "r2_demeaned": 1 - statistics.ratio(*within),
    }
    return pd.DataFrame([quality])


@per_model()
def decile_returns(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Each decile's mean forecast and return, averaged over months. Decile 10 is the highest."""
    table = []
    for forecast, realized in _each_month(backtest, backtest.realized):
        # All stocks are ranked: who would have a return was not known when they were sorted.
        known = ~np.isnan(realized)
        values = np.array([forecast[known], realized[known]])
        for decile, shares in enumerate(group_shares(forecast, DECILES)[:, known], start=1):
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
    loss = backtest.errors**2
    if backtest.pools is None and backtest.target == "demeaned":  # as its rivals are scored
        loss = demeaned(backtest.errors, backtest.month) ** 2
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


def _each_month(backtest: Backtest, earned: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The forecasts and returns of each month that has any return."""
    firsts = np.unique(backtest.month, return_index=True)[1]
    forecasts = np.split(backtest.forecast, firsts)[1:]
    returns = np.split(earned, firsts)[1:]
    for forecast, realized in zip(forecasts, returns, strict=True):
        if not np.isnan(realized).all():
            yield forecast, realized


def _rank_correlation(forecast: np.ndarray, realized: np.ndarray) -> float:
    x, y = (pd.Series(v).rank().to_numpy() - (len(v) + 1) / 2 for v in (forecast, realized))
    return statistics.ratio(x @ y, math.sqrt((x @ x) * (y @ y)))
