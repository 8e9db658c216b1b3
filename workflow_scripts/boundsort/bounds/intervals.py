"""Intervals that hold their coverage: each stock's scale, times a level that follows the errors.

Both walk forward, and learn from a month only after they have served it. The constants were chosen
on simulated stocks and on years before any test year that we report.
"""

from collections.abc import Iterator

import numpy as np

from boundsort.bounds.volatility import FIFTHS
from boundsort.data.panel import Panel

HALF_LIVES = np.array([2, 8, 32])  # in months, of a stock's mean absolute return
BASE = 1  # the one of those that the regression corrects
PRIOR_MONTHS = 2  # of the typical stock's returns, which a short history leans on
RIDGE, SLOPE_HALF_LIFE, LARGEST_SURPRISE = 100, 60, 5
LEVEL_HALF_LIFE = 24
STEP, FIFTH_STEP = 0.15, 0.09  # after a month that misses one standard deviation too many
TINY = 1e-8  # stands in for a size of 0, which has no logarithm


def _months(panel: Panel) -> Iterator[slice]:
    return (panel.rows(month, month) for month in range(panel.month[0], panel.month[-1] + 1))


def stock_scales(panel: Panel, outcomes: np.ndarray) -> np.ndarray:
    """How large each row's outcome should be beside its month's others. NaN before any is known."""
    scale, decay = np.full(len(outcomes), np.nan), 0.5 ** (1 / HALF_LIVES)
    sums, weights = np.zeros((2, len(panel.ids), len(HALF_LIVES)))
    slopes = _Slopes(len(HALF_LIVES) + 1 + panel.features.shape[1])
    for rows in _months(panel):
        stock, size = panel.stock[rows], np.abs(outcomes[rows])
        known, total, weight = ~np.isnan(size), sums[stock], weights[stock]
        if (seen := weight[:, 0] > 0).any():
            typical = np.median(total[seen] / weight[seen], axis=0) + TINY
            history = np.log((total + PRIOR_MONTHS * typical) / (weight + PRIOR_MONTHS))
            youth = PRIOR_MONTHS / (weight[:, -1] + PRIOR_MONTHS)
            terms = np.column_stack([history, youth, panel.features[rows]])
            terms -= terms.mean(axis=0)
            correction = slopes.correction(terms)
            scale[rows] = np.exp(history[:, BASE] + correction)
            if size[known].any():
                slopes.learn(terms[known], correction[known], (size / scale[rows])[known])
        sums *= decay
        weights *= decay
        sums[stock[known]] += size[known, None]
        weights[stock[known]] += 1
    return scale


class _Slopes:
    """A gamma regression of sizes, with a log link, which takes one Newton step a month."""

    def __init__(self, terms: int) -> None:
        self.gram, self.moments = np.zeros((terms, terms)), np.zeros(terms)

    def correction(self, terms: np.ndarray) -> np.ndarray:
        # Without the terms that have never varied, the rounding is the same whatever appears later.
        used = np.flatnonzero(self.gram.diagonal())
        ridged = self.gram[np.ix_(used, used)] + RIDGE * np.eye(len(used))
        return (terms[:, used] * np.linalg.solve(ridged, self.moments[used])).sum(axis=1)

    def learn(self, terms: np.ndarray, correction: np.ndarray, surprise: np.ndarray) -> None:
        surprise = np.minimum(surprise / surprise.mean(), LARGEST_SURPRISE)
        used, memory = np.flatnonzero(terms.any(axis=0)), 0.5 ** (1 / SLOPE_HALF_LIFE)
        terms = terms.take(used, axis=1)
        self.gram *= memory
        self.moments *= memory
        self.gram[np.ix_(used, used)] += terms.T @ terms
        self.moments[used] += (correction + surprise / surprise.mean() - 1) @ terms


def calibrated_half_widths(
    panel: Panel, errors: np.ndarray, scale: np.ndarray, fifth: np.ndarray, coverage: float
) -> np.ndarray:
    """A half-width for each row, or NaN before any error is known. `fifth` is of volatility."""
    width, decay = np.full(len(errors), np.nan), 0.5 ** (1 / LEVEL_HALF_LIFE)
    log_quantiles = months = 0.0
    corrections, deviation = np.zeros(FIFTHS + 1), np.sqrt(coverage * (1 - coverage))
    for rows in _months(panel):
        if months:
            width[rows] = scale[rows] * np.exp(log_quantiles / months + corrections[fifth[rows]])
        scaled = np.abs(errors[rows]) / scale[rows]
        if not (known := ~np.isnan(scaled)).any():
            continue
        if months:
            missed, group = (np.abs(errors[rows]) > width[rows])[known], fifth[rows][known]
            sizes = np.maximum(np.bincount(group, minlength=FIFTHS + 1), len(group) / (2 * FIFTHS))
            beyond_others = np.bincount(group, missed - missed.mean(), FIFTHS + 1) / sizes
            excess = missed.mean() - (1 - coverage)
            corrections += (STEP * excess + FIFTH_STEP * beyond_others) / deviation
        if (quantile := np.quantile(scaled[known], coverage)) > 0:
            log_quantiles, months = decay * log_quantiles + np.log(quantile), decay * months + 1
    return width


def errors_with_history(
    outcomes: np.ndarray, rows: np.ndarray, forecast: np.ndarray, month: np.ndarray
) -> np.ndarray:
    """The errors of these rows. In the months before them, a forecast of zero stands in."""
    errors = np.where(month < month[rows[0]], outcomes, np.nan)
    errors[rows] = outcomes[rows] - forecast
    return errors
