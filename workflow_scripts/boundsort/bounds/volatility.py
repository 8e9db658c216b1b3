"""Trailing volatility: what a width could be without any model."""

import numpy as np

from boundsort.data.panel import Panel
from boundsort.data.ranks import cross_sections

MONTHS = 36
MIN_MONTHS = 12
FIFTHS = 5


def trailing_volatility(panel: Panel, rows: np.ndarray) -> np.ndarray:
    """The standard deviation of each row's stock over the calendar months before its own.

    It is NaN for a stock with too few returns. `rows` ascend.
    """
    first, last = panel.month[rows[[0, -1]]].tolist()
    volatility = np.full(len(panel.stock), np.nan)
    # Two rings of the latest months: the returns, with 0 for none, and which of them exist.
    recent, exists = np.zeros((2, len(panel.ids), MONTHS))
    for month in range(first - MONTHS, last + 1):
        now = panel.rows(month, month)
        stock, realized = panel.stock[now], panel.realized[now]
        if month >= first:
            volatility[now] = _deviation(recent[stock], exists[stock])
        slot = month % MONTHS
        recent[:, slot] = exists[:, slot] = 0
        known = ~np.isnan(realized)
        recent[stock[known], slot], exists[stock[known], slot] = realized[known], 1
    return volatility[rows]


def volatility_groups(volatility: np.ndarray, month: np.ndarray, count: int = FIFTHS) -> np.ndarray:
    """Each row's group within its month, from 0 for the calmest. Stocks with none are one more.

    `month` is in order. Ties go to the lowest group that any of them would have.
    """
    group = np.full(len(volatility), count)
    for rows in cross_sections(month):
        known = rows.start + np.flatnonzero(~np.isnan(volatility[rows]))
        if len(known):
            below = -(-np.arange(1, count) * len(known) // count)  # stocks under each later group
            values = volatility[known]
            group[known] = np.sort(values)[below - 1].searchsorted(values)
    return group


def _deviation(returns: np.ndarray, exists: np.ndarray) -> np.ndarray:
    count = exists.sum(axis=1)
    count[count < MIN_MONTHS] = np.nan
    centred = (returns - (returns.sum(axis=1) / count)[:, None]) * exists
    return np.sqrt((centred**2).sum(axis=1) / (count - 1))
