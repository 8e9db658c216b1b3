"""The usual price characteristics, over calendar windows that end in the row's month.

Monthly frames have one row for every calendar month and one column for each stock. A window that
reaches a missing month is missing, except in the market model. No signal reveals a price's level.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

MARKET_MODEL_MONTHS = 36
MARKET_MODEL_FEWEST = 24
FEWEST_DAYS = 10
LONGEST_GAP = np.timedelta64(7, "D")

Signals = Iterator[tuple[str, pd.DataFrame]]


def on_calendar(frame: pd.DataFrame) -> pd.DataFrame:
    """Insert absent months, so that a shift by rows is a shift in time."""
    return frame.reindex(range(frame.index.min(), frame.index.max() + 1))


def at_rows(frame: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """A monthly frame's values at each `month` and `id` of `rows`."""
    months, stocks = frame.index.get_indexer(rows["month"]), frame.columns.get_indexer(rows["id"])
    return np.where((months >= 0) & (stocks >= 0), frame.to_numpy(float)[months, stocks], np.nan)


def _compound(returns: pd.DataFrame, oldest: int, newest: int) -> pd.DataFrame:
    """The return from month t - oldest to month t - newest, both included."""
    growth = 1 + returns.shift(newest)
    for lag in range(newest + 1, oldest + 1):
        growth *= 1 + returns.shift(lag)
    return growth - 1


def momentum_signals(returns: pd.DataFrame) -> Signals:
    yield "mom1m", returns
    yield "mom6m", _compound(returns, 5, 1)
    yield "mom12m", _compound(returns, 11, 1)
    yield "mom36m", _compound(returns, 35, 12)
    yield "vol12m", returns.rolling(12).std()


def monthly_signals(returns: pd.DataFrame, last: pd.DataFrame, high: pd.DataFrame) -> Signals:
    """From each month's return, last price and highest price."""
    yield from momentum_signals(returns)
    yield "chmom", _compound(returns, 5, 0) - _compound(returns, 11, 6)
    yield "seas12", returns.shift(11)
    yield "high52", last / high.rolling(12).max()
    yield from _market_model(returns)


def _market_model(returns: pd.DataFrame) -> Signals:
    """Regress each stock's returns on the equal-weighted mean of all stocks."""

    def window(frame: pd.DataFrame) -> "pd.api.typing.Rolling":
        return frame.rolling(MARKET_MODEL_MONTHS, min_periods=MARKET_MODEL_FEWEST)

    market = (returns * 0).add(returns.mean(axis=1), axis=0)  # missing where the stock is
    months = window(returns).count()
    products = window(returns * market).mean() - window(returns).mean() * window(market).mean()
    beta = products / window(market).var(ddof=0)
    unexplained = (window(returns).var(ddof=0) - beta * products).clip(lower=0)
    yield "beta", beta
    yield "betasq", beta**2
    yield "idiovol", np.sqrt(unexplained * months / (months - 2))


def daily_signals(days: pd.DataFrame) -> Signals:
    """From `id`, `date`, `month`, `price` and perhaps `dollars` traded, ordered by id and date."""
    follows = (days["id"] == days["id"].shift()) & (days["date"].diff() <= LONGEST_GAP)
    daily = pd.DataFrame({"ret": (days["price"] / days["price"].shift() - 1).where(follows)})
    statistics = {"maxret": ("ret", "max"), "minret": ("ret", "min"), "retvol": ("ret", "std")}
    if "dollars" in days:
        dollars = days["dollars"].where(days["dollars"] > 0)
        daily = daily.assign(impact=daily["ret"].abs() / dollars * 1e6, log=np.log(dollars))
        statistics |= {"ill": ("impact", "mean"), "std_dolvol": ("log", "std")}
    months = daily.groupby([days["month"], days["id"]])
    enough = months.count() >= FEWEST_DAYS
    for name, (column, statistic) in statistics.items():
        yield name, months[column].agg(statistic).where(enough[column]).unstack()
