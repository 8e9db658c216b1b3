"""Is a gap between two Sharpe ratios more than chance?

Ledoit and Wolf's (2008) studentised circular block bootstrap, and Romano and Wolf's step-down.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from boundsort.analyses.tools.statistics import ROUNDING, sharpe
from boundsort.study.settings import Bootstrap

SIGNIFICANCE = 0.05  # a p-value at or under this is called significant
MIN_BLOCKS = 4  # fewer cannot estimate the standard error of a resample
MIN_MONTHS = 24
MOST_PERSISTENT = 0.97  # keeps prewhitening from dividing by nearly zero
BLOCKS_AT_ONCE = 20_000  # keeps the working arrays in the processor's cache


class Gap(NamedTuple):
    gap: float  # between annual Sharpe ratios
    low: float  # the 95% interval, which excludes 0 exactly when p_value <= 0.05
    high: float
    p_value: float  # two-sided


class Resampled(NamedTuple):
    """One pair of series after the bootstrap. Where it has no test, all but `gap` is NaN."""

    gap: float
    error: float  # the gap's standard error
    null: np.ndarray  # each draw's |its gap - gap| / its error; NaN where that is undefined

    @property
    def statistic(self) -> float:
        return abs(self.gap) / self.error

    def test(self) -> Gap:
        descending = np.sort(self.null[~np.isnan(self.null)])[::-1]
        tail = (len(descending) + 1) // 20
        margin = float(descending[tail - 1]) * self.error if tail else math.nan
        p_value = _p_value(self.statistic, self.null)
        return Gap(self.gap, self.gap - margin, self.gap + margin, p_value)


def gap_test(returns: ArrayLike, reference: ArrayLike, settings: Bootstrap, seed: int) -> Gap:
    """Test the Sharpe ratio of `returns` less that of `reference`, over the months both have."""
    return resample(returns, reference, settings, seed).test()


def resample(returns: ArrayLike, reference: ArrayLike, settings: Bootstrap, seed: int) -> Resampled:
    """Bootstrap one pair. With one seed, all pairs of one length resample the same months."""
    pair = np.array([returns, reference], dtype=float)
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    months, length = pair.shape[1], settings.block_months
    gap = sharpe(pair[0]) - sharpe(pair[1])
    null = np.full(settings.draws, np.nan)
    if math.isnan(gap) or months < max(MIN_MONTHS, MIN_BLOCKS * length):
        return Resampled(gap, math.nan, null)

    # A Sharpe ratio is a function of two moments, so a block is summed up by its means of them.
    moments = np.array([pair, pair**2])
    centre, influence = _gap_and_influence(moments)
    if np.isnan(_spread(_block_means(influence, length))):  # the series are one, but for leverage
        return Resampled(gap, math.nan, null)
    error = _prewhitened_error(influence, length)
    blocks = _block_means(moments, length)

    count = math.ceil(months / length)
    generator = np.random.default_rng([seed, months])
    for part in np.array_split(null, math.ceil(settings.draws * count / BLOCKS_AT_ONCE)):
        starts = generator.integers(months, size=(len(part), count))
        # A resample's blocks are independent, so its error needs no kernel.
        gaps, influence = _gap_and_influence(blocks.take(starts, axis=-1))
        part[:] = np.abs(gaps - centre) / _spread(influence) * math.sqrt(count)
    # The moments divide by n, and the reported Sharpe ratios are annual and divide by n - 1.
    return Resampled(gap, error * math.sqrt(12 * (months - 1) / months), null)


def adjusted_p_values(family: Sequence[Resampled]) -> np.ndarray:
    """Step down from the most extreme pair, comparing each with the extremes of those left."""
    adjusted = np.full(len(family), np.nan)
    scores = {i: _rarity(pair) for i, pair in enumerate(family) if not np.isnan(pair.null).all()}
    ascending = sorted(scores, key=lambda i: scores[i][0])
    extremes = np.array(np.nan)
    for i in ascending:
        observed, draws = scores[i][0], scores[i][1:]
        extremes = np.fmax(extremes, draws)
        # Its own p-value can be the larger only where some of its draws are undefined.
        adjusted[i] = max(_p_value(observed, extremes), _p_value(observed, draws))
    descending = ascending[::-1]
    adjusted[descending] = np.maximum.accumulate(adjusted[descending])
    return adjusted


def _rarity(pair: Resampled) -> np.ndarray:
    """The statistic and then its draws, each as the share of them that lie below it.

    Raw statistics cannot be compared between pairs: one that is invested for only a year or two
    has such wild draws that it would hide every other pair's gap. Raw size only breaks ties.
    """
    values = np.append(pair.statistic, pair.null)
    ordered = np.sort(values[~np.isnan(values)])
    return ordered.searchsorted(values) / len(ordered) + ROUNDING * np.log1p(values)


def _gap_and_influence(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The monthly gap, and each block's first-order effect on it (the delta method).

    `blocks` has the axes: moment (two), series (two), any number of resamples, block or month.
    """
    first, second = means = blocks.mean(axis=-1)
    variance = second - first**2
    variance[variance <= ROUNDING * second + ROUNDING**2] = np.nan
    ratios = first / np.sqrt(variance)
    gradient = np.array([second, -first / 2]) / variance**1.5
    gradient[:, 1] *= -1
    influence = np.einsum("ms...,ms...b->...b", gradient, blocks - means[..., None])
    return ratios[0] - ratios[1], influence


def _spread(influence: np.ndarray) -> np.ndarray:
    variance = np.mean(influence**2, axis=-1)
    return np.sqrt(np.where(variance > ROUNDING, variance, np.nan))


def _prewhitened_error(influence: np.ndarray, length: int) -> float:
    """The error of the mean, from overlapping blocks of what an AR(1) leaves unexplained.

    Blocks alone cut off the autocorrelation at their ends, and the test then rejects too often.
    """
    previous = np.roll(influence, 1)
    rho = min(influence @ previous / (influence @ influence), MOST_PERSISTENT)
    blocks = _block_means(influence - rho * previous, length)
    return math.sqrt(np.mean(blocks**2) * length / len(influence)) / (1 - rho)


def _block_means(values: np.ndarray, length: int) -> np.ndarray:
    """The mean of the block that starts in each month, wrapping around the end."""
    wrapped = np.concatenate([values, values[..., : length - 1]], axis=-1)
    return sliding_window_view(wrapped, length, axis=-1).mean(axis=-1)


def _p_value(statistic: float, null: np.ndarray) -> float:
    draws = np.count_nonzero(~np.isnan(null))
    return float((1 + np.count_nonzero(null >= statistic)) / (1 + draws)) if draws else math.nan
