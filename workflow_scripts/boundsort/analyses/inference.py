"""Is a gap between two Sharpe ratios more than chance?

Ledoit and Wolf's (2008) studentised circular block bootstrap, and Romano and Wolf's step-down.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from boundsort.analyses.statistics import ROUNDING, sharpe
from boundsort.study.settings import Bootstrap

MIN_BLOCKS = 4  # fewer cannot estimate the standard error of a resample
MIN_MONTHS = 24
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
    wrapped = np.concatenate([moments, moments[..., : length - 1]], axis=-1)
    blocks = sliding_window_view(wrapped, length, axis=-1).mean(axis=-1)

    # The sample's error comes from all of its blocks, as a resample's comes from those it drew.
    centre, spread = _gap_and_spread(blocks)
    error = float(spread) / math.sqrt(months / length)
    if math.isnan(error):
        return Resampled(gap, error, null)

    count = math.ceil(months / length)
    generator = np.random.default_rng([seed, months])
    for part in np.array_split(null, math.ceil(settings.draws * count / BLOCKS_AT_ONCE)):
        starts = generator.integers(months, size=(len(part), count))
        gaps, spreads = _gap_and_spread(blocks.take(starts, axis=-1))
        part[:] = np.abs(gaps - centre) / spreads * math.sqrt(count)
    # The moments divide by n, and the reported Sharpe ratios are annual and divide by n - 1.
    return Resampled(gap, error * math.sqrt(12 * (months - 1) / months), null)


def adjusted_p_values(family: Sequence[Resampled]) -> np.ndarray:
    """Step down from the largest statistic, comparing each with the most extreme of those left."""
    adjusted = np.full(len(family), np.nan)
    tested = [i for i, member in enumerate(family) if not np.isnan(member.null).all()]
    ascending = sorted(tested, key=lambda i: family[i].statistic)
    most_extreme = np.array(np.nan)
    for i in ascending:
        statistic, null = family[i].statistic, family[i].null
        most_extreme = np.fmax(most_extreme, null)
        # Its own p-value can be the larger only where some of its draws are undefined.
        adjusted[i] = max(_p_value(statistic, most_extreme), _p_value(statistic, null))
    descending = ascending[::-1]
    adjusted[descending] = np.maximum.accumulate(adjusted[descending])
    return adjusted


def _gap_and_spread(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The monthly gap, and the standard deviation over blocks of its first-order expansion.

    `blocks` has the axes: moment (first, second), series (two), any number of resamples, block.
    """
    first, second = means = blocks.mean(axis=-1)
    variance = second - first**2
    variance[variance <= ROUNDING * second + ROUNDING**2] = np.nan
    ratios = first / np.sqrt(variance)
    gradient = np.array([second, -first / 2]) / variance**1.5
    gradient[:, 1] *= -1
    influence = np.einsum("ms...,ms...b->...b", gradient, blocks - means[..., None])
    spread = np.sqrt(np.mean(influence**2, axis=-1))
    return ratios[0] - ratios[1], np.where(spread > math.sqrt(ROUNDING), spread, np.nan)


def _p_value(statistic: float, null: np.ndarray) -> float:
    draws = np.count_nonzero(~np.isnan(null))
    return float((1 + np.count_nonzero(null >= statistic)) / (1 + draws)) if draws else math.nan
