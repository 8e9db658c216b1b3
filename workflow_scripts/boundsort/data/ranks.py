"""Rank characteristics within each month, and measure how closely each follows the return."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

THREADS = 4


class Ranked(NamedTuple):
    values: np.ndarray  # float32, rows by columns
    missing: np.ndarray  # each column's share of rows with no finite value
    correlation: np.ndarray  # each column's mean monthly rank correlation with the return
    chance: np.ndarray  # the standard error of that mean for a column unrelated to the return


def rank_rows(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's finite values ranked to [-1, 1] with ties averaged, and which were finite."""
    finite = np.isfinite(block)
    counts, width = np.count_nonzero(finite, axis=1, keepdims=True), block.shape[1]
    block = np.where(finite, block, np.inf)  # sorts last, and much faster than NaN
    order = (block.argsort(axis=1) + np.arange(0, block.size, width)[:, None]).ravel()
    ordered = block.ravel()[order]

    is_first = np.empty(block.size, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    is_first[::width] = True
    firsts = np.flatnonzero(is_first)
    ties = np.diff(firsts, append=block.size)
    # Twice the mean position of a run of ties: a whole number, so the ranks are exactly symmetric.
    doubled = np.empty(block.shape, np.int64)
    doubled.ravel()[order] = np.repeat(2 * firsts + ties - 1, ties)
    doubled -= np.arange(0, 2 * block.size, 2 * width)[:, None] + counts - 1
    doubled *= finite
    return doubled.astype(np.float32) / np.maximum(counts - 1, 1).astype(np.float32), finite


def rank_by_month(
    columns: list[np.ndarray], rows: np.ndarray, month: np.ndarray, returns: np.ndarray
) -> Ranked:
    """Rank `column[rows]` within each month. `month` is in order, and `returns` goes with it."""
    values = np.empty((len(rows), len(columns)), np.float32)

    def rank_month(limits: tuple[int, int]) -> np.ndarray:
        part = slice(*limits)
        ranks, finite = rank_rows(np.stack([column[rows[part]] for column in columns]))
        values[part] = ranks.T
        return np.stack(
            [np.count_nonzero(finite, axis=1), *_correlate(ranks, finite, returns[part])]
        )

    limits = [0, *(np.flatnonzero(np.diff(month)) + 1).tolist(), len(month)]
    with ThreadPoolExecutor(THREADS) as threads:
        present, correlation, pairs = np.stack(list(threads.map(rank_month, pairwise(limits))), 1)
    defined = np.isfinite(correlation) & (pairs > 2)
    months = np.maximum(defined.sum(axis=0), 1)
    return Ranked(
        values,
        missing=1 - present.sum(axis=0) / len(rows),
        correlation=np.where(defined, correlation, 0).sum(axis=0) / months,
        chance=np.sqrt((defined / np.maximum(pairs - 1, 1)).sum(axis=0)) / months,
    )


def _correlate(
    ranks: np.ndarray, finite: np.ndarray, returns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's correlation with the ranked return over the stocks with both, and their count."""
    (target,), (has_return,) = rank_rows(returns[None])
    powers = np.stack([has_return, target, target**2], axis=1)
    pairs, y, yy = (finite.astype(np.float32) @ powers).T
    x, xy, _ = (ranks @ powers).T
    xx = ranks**2 @ powers[:, 0]
    spread = (pairs * xx - x**2) * (pairs * yy - y**2)
    return (pairs * xy - x * y) / np.sqrt(np.where(spread > 1e-4, spread, np.nan)), pairs
