"""Half-widths: a low order statistic of a stock's pool, or the month's median without one."""

from fractions import Fraction

import numpy as np
import pandas as pd

from boundsort.bounds.pools import find_pools


def order_ranks(level: float, largest_pool: int) -> np.ndarray:
    """`ceil(level * n)` for each `n` from 0, in integers: as floats, 0.07 * 100 exceeds 7."""
    top, bottom = Fraction(str(level)).as_integer_ratio()
    return np.array([-(-top * n // bottom) for n in range(largest_pool + 1)])


def pool_quantiles(
    pools: pd.DataFrame, stock: np.ndarray, level: float, min_pool: int
) -> np.ndarray:
    """Each stock's order statistic, or NaN where its pool is shorter than `min_pool`."""
    start, size = find_pools(pools, stock)
    rank = order_ranks(level, int(size.max(initial=0)))[size]
    enough = size >= min_pool
    width = np.full(len(stock), np.nan)
    width[enough] = pools["abs_residual"].to_numpy()[(start + rank - 1)[enough]]
    return width


def pool_root_mean_squares(pools: pd.DataFrame, stock: np.ndarray, min_pool: int) -> np.ndarray:
    """Each stock's root mean square, or NaN where its pool is shorter than `min_pool`."""
    size = find_pools(pools, stock)[1]
    squares = pools["abs_residual"].to_numpy(float) ** 2
    totals = np.bincount(pools["stock"], squares, int(stock.max(initial=0)) + 1)
    return np.sqrt(totals[stock] / np.where(size >= min_pool, size, np.nan))


def fill_with_median(width: np.ndarray, month: np.ndarray) -> np.ndarray:
    """Give a stock with no width the median of its month's widths, or 0 if there are none."""
    missing = np.isnan(width)
    if not missing.any():
        return width
    median = pd.Series(width, copy=False).groupby(month).transform("median").fillna(0)
    return np.where(missing, median, width)


def pool_half_widths(
    pools: pd.DataFrame, stock: np.ndarray, month: np.ndarray, level: float, min_pool: int
) -> tuple[np.ndarray, np.ndarray]:
    """The half-width and the pool's size for each row of whole cross-sections."""
    width = pool_quantiles(pools, stock, level, min_pool)
    return fill_with_median(width, month), find_pools(pools, stock)[1]
