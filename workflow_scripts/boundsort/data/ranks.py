"""Rank characteristics within each month, and measure how closely each follows the return."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

THREADS = 4


class Ranked(NamedTuple):
    values: np.ndarray  # float32, rows by columns
    missing: np.ndarray  # each column's share of rows with no finite value
    # Cross-sections by columns: the rank correlation with the return, and the stocks behind it.
    correlation: np.ndarray
    pairs: np.ndarray


def rank_rows(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's finite values ranked to [-1, 1] with ties averaged, and which were finite."""
    finite = np.isfinite(block)
    counts, width = np.count_nonzero(finite, axis=1, keepdims=True), block.shape[1]
    block = np.where(finite, block, np.inf)  # sorts last, and much faster than NaN
    order = (block.argsort(axis=1) + np.arange(0, block.size, width)[:, None]).ravel()
    ordered = block.take(order)

    tied = np.zeros(block.size + 1, bool)  # with the value before it
    tied[1:-1] = (ordered[1:] == ordered[:-1]) & (ordered[1:] < np.inf)
    tied[::width] = False
    first, last = np.flatnonzero(tied[1:] != tied[:-1]).reshape(-1, 2).T
    # Twice the mean position of a run of ties: a whole number, so the ranks are exactly symmetric.
    positions = np.tile(np.arange(0, 2 * width, 2, dtype=np.int32), len(block))
    positions[tied[1:] | tied[:-1]] = np.repeat((first + last) % (2 * width), last - first + 1)
    doubled = np.empty(block.shape, np.int32)
    doubled.ravel()[order] = positions
    doubled -= (counts - 1).astype(np.int32)
    doubled *= finite
    return doubled.astype(np.float32) / np.maximum(counts - 1, 1).astype(np.float32), finite


def cross_sections(month: np.ndarray, country: np.ndarray | None = None) -> list[Any]:
    """An index for the rows of each month, or of each country in it. `month` is in order."""
    limits = [0, *(np.flatnonzero(np.diff(month)) + 1).tolist(), len(month)]
    months = [slice(start, stop) for start, stop in pairwise(limits)]
    if country is None:
        return months
    return [
        part.start + np.flatnonzero(country[part] == code)
        for part in months
        for code in np.unique(country[part])
    ]


def rows_before(month: np.ndarray, stock: np.ndarray) -> np.ndarray:
    """The row of the same stock a month earlier, or -1. `month` is in order."""
    before, latest = np.empty(len(stock), np.intp), np.full(stock.max(initial=0) + 1, -1)
    for rows in cross_sections(month) if len(month) else []:
        found, first = latest[stock[rows]], month.searchsorted(month[rows.start] - 1)
        before[rows] = np.where(found >= first, found, -1)
        latest[stock[rows]] = np.arange(rows.start, rows.stop)
    return before


def rank_by_month(
    columns: list[np.ndarray],
    rows: np.ndarray,
    month: np.ndarray,
    returns: np.ndarray,
    country: np.ndarray | None = None,
) -> Ranked:
    """Rank `column[rows]` within each cross-section. The other arrays go with `rows`."""
    values = np.empty((len(rows), len(columns)), np.float32)

    def rank(part: Any) -> np.ndarray:
        own = rows[part]
        ranks, finite = rank_rows(np.stack([column.take(own) for column in columns]))
        values[part] = ranks.T
        found = correlate(ranks, finite, *rank_rows(returns[None, part]))
        return np.stack([np.count_nonzero(finite, axis=1), *(each[:, 0] for each in found)])

    # One column is so little work that threads would only wait for each other.
    with ThreadPoolExecutor(min(THREADS, len(columns))) as threads:
        measured = list(threads.map(rank, cross_sections(month, country)))
    present, correlation, pairs = np.stack(measured, 1)
    return Ranked(values, 1 - present.sum(axis=0) / len(rows), correlation, pairs)


def correlate(
    x: np.ndarray, x_known: np.ndarray, y: np.ndarray, y_known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row of x with each row of y: their correlation where both are known, and that count.

    The values are of about unit size, and 0 where they are not known.
    """
    powers = np.vstack([y_known, y, y**2]).T
    pairs, sum_y, sum_yy = np.hsplit(x_known.astype(np.float32) @ powers, 3)
    sum_x, sum_xy = np.hsplit(x @ powers[:, : 2 * len(y)], 2)
    spread_x, spread_y = pairs * (x**2 @ powers[:, : len(y)]) - sum_x**2, pairs * sum_yy - sum_y**2
    varies = np.minimum(spread_x, spread_y) > 1e-5 * pairs**2
    spread = np.sqrt(np.where(varies, spread_x * spread_y, np.nan))
    return (pairs * sum_xy - sum_x * sum_y) / spread, pairs
