"""Pools and their half-widths."""

import numpy as np
import pytest

from boundsort.bounds.pools import make_pools
from boundsort.bounds.widths import pool_half_widths


def widths(residuals, stock, level, month=None, min_pool=1):
    owner = np.array([s for s, values in residuals.items() for _ in values], np.int32)
    pools = make_pools(owner, np.array([v for values in residuals.values() for v in values], float))
    month = np.zeros(len(stock), int) if month is None else np.array(month)
    width, size = pool_half_widths(pools, np.array(stock), month, level, min_pool)
    return width.tolist(), size.tolist()


@pytest.mark.parametrize(("level", "expected"), [(0.01, 0.01), (0.05, 0.01), (0.10, 0.02)])
def test_a_pool_of_twenty(level, expected):
    assert widths({0: np.arange(1, 21) / 100}, [0], level) == ([expected], [20])


def test_the_ceiling_is_exact():
    for percent in range(1, 100):  # in floating point 7, 14, 28, 55 and 56 would be one too high
        assert widths({0: range(1, 101)}, [0], percent / 100)[0] == [percent]
    assert widths({0: range(1, 3001)}, [0], 1 / 3)[0] == [1000]


def test_an_empty_pool_takes_the_median_of_its_own_month():
    residuals = {0: [1], 1: [-2], 2: [9], 5: [100]}
    stock, month = [0, 1, 2, 3, 0, 2, 3, 7], [0, 0, 0, 0, 1, 1, 1, 2]
    assert widths(residuals, stock, 0.05, month) == (
        [1, 2, 9, 2, 1, 9, 5, 0],
        [1, 1, 1, 0, 1, 1, 0, 0],
    )


def test_no_residuals_at_all_give_zero():
    assert widths({}, [0, 1], 0.05) == ([0, 0], [0, 0])


def test_min_pool_treats_shorter_pools_as_empty():
    assert widths({0: [1, 2], 1: [5, 6, 7]}, [0, 1], 0.05, min_pool=3) == ([5, 5], [2, 3])


def test_random_pools_match_numpy():
    rng = np.random.default_rng(0)
    stock = rng.integers(40, size=3000).astype(np.int32)
    residual = rng.normal(size=3000).astype(np.float32)
    residual[::50] = np.nan
    pools = make_pools(stock, residual)
    assert pools.abs_residual.dtype == np.float32
    assert pools.equals(pools.sort_values(["stock", "abs_residual"], ignore_index=True))
    assert pools.equals(make_pools(stock[::-1], residual[::-1]))

    width, _ = pool_half_widths(pools, np.arange(40), np.zeros(40), 0.125, 1)
    own = [np.abs(residual[stock == s]) for s in range(40)]
    assert width.dtype == np.float64
    assert width.tolist() == [np.nanquantile(pool, 0.125, method="inverted_cdf") for pool in own]
