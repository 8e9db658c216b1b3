"""Each stock's pool of absolute residuals."""

import numpy as np
import pandas as pd


def pool_order(stock: np.ndarray, value: np.ndarray) -> np.ndarray:
    """The order by stock and then by value. Several times faster than `np.lexsort`."""
    by_value = np.argsort(value)
    stock_and_rank = stock[by_value].astype(np.int64) * len(value) + np.arange(len(value))
    return by_value[np.sort(stock_and_rank) % max(len(value), 1)]


def make_pools(stock: np.ndarray, residual: np.ndarray) -> pd.DataFrame:
    """`stock` and `abs_residual`, ordered by both. A missing residual is in no pool."""
    known = ~np.isnan(residual)
    stock, size = stock[known], np.abs(residual[known])
    order = pool_order(stock, size)
    return pd.DataFrame({"stock": stock[order], "abs_residual": size[order]}, copy=False)


def find_pools(pools: pd.DataFrame, stock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row of `pools` where each of these stocks' pool starts, and the pool's size."""
    owner = pools["stock"].to_numpy()
    edges = owner.searchsorted(np.arange(int(stock.max(initial=0)) + 2, dtype=owner.dtype))
    return edges[stock], np.diff(edges)[stock]
