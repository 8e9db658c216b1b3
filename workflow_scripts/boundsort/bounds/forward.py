"""Half-widths from a stock's own earlier forecast errors, which are strictly prior."""

from collections.abc import Sequence

import numpy as np

from boundsort.bounds.widths import fill_with_median, order_ranks

MIN_ERRORS = 12


def forward_quantiles(
    stock: np.ndarray, month: np.ndarray, abs_error: np.ndarray, levels: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Order statistics of earlier errors (levels by rows, NaN if too few), and their number."""
    known = ~np.isnan(abs_error)
    longest = int(np.bincount(stock[known]).max(initial=0))
    ranks = np.array([order_ranks(a, longest) for a in levels], int).reshape(-1, longest + 1)
    count = np.zeros(int(stock.max(initial=0)) + 1, int)
    # Column k is the stock's k-th smallest error so far. Larger ones can never be asked for.
    smallest = np.full((len(count), ranks.max(initial=0) + 1), np.inf)
    smallest[:, 0] = 0

    widths, size = np.empty((len(levels), len(stock))), np.empty(len(stock), int)
    by_month = np.argsort(month, kind="stable")
    for rows in np.split(by_month, np.flatnonzero(np.diff(month[by_month])) + 1):
        size[rows] = count[stock[rows]]
        widths[:, rows] = smallest[stock[rows], ranks[:, size[rows]]]

        rows = rows[known[rows]]
        before = smallest[stock[rows]]
        # Inserting into a sorted row clips the new value between each pair of neighbours.
        smallest[stock[rows], 1:] = abs_error[rows, None].clip(before[:, :-1], before[:, 1:])
        count[stock[rows]] += 1
    widths[:, size < MIN_ERRORS] = np.nan
    return widths, size


def forward_half_widths(
    stock: np.ndarray, month: np.ndarray, abs_error: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The half-width and the number of earlier errors for each row. A NaN error is skipped."""
    widths, size = forward_quantiles(stock, month, abs_error, [level])
    return fill_with_median(widths[0], month), size


def first_forward_month(month: np.ndarray, pool_size: np.ndarray) -> int:
    """The first month in which a stock has enough errors; if none, the one after the last."""
    return int(month[pool_size >= MIN_ERRORS].min(initial=month.max() + 1))
