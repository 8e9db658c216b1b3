"""Sums of products by month. They add up, so one pass over the panel serves every fit."""

import numpy as np

from boundsort.data.panel import Panel

# A month's moments begin with these rows and columns. The characteristics follow.
ONE, RETURN, FIRST_CHARACTERISTIC = 0, 1, 2


def monthly_moments(panel: Panel) -> np.ndarray:
    """For each month of the panel, sums over its rows that have a return.

    With z = (1, return, characteristics), a month holds the square matrix z'z, and below it a
    row for each industry code with the sum of z in that industry.
    """
    size = FIRST_CHARACTERISTIC + panel.features.shape[1]
    industries = 0 if panel.industry is None else int(panel.industry.max()) + 1
    months = range(panel.month[0], panel.month[-1] + 1)
    moments = np.zeros((len(months), size + industries, size))
    for sums, month in zip(moments, months, strict=True):
        rows = panel.rows(month, month)
        known = ~np.isnan(panel.realized[rows])
        realized = panel.realized[rows][known]
        z = np.column_stack([np.ones(len(realized)), realized, panel.features[rows][known]])
        # Without its empty columns, the month's rounding is the same whatever appears later.
        present = np.flatnonzero(z.any(axis=0))
        z = z.take(present, axis=1)
        sums[np.ix_(present, present)] = z.T @ z
        if panel.industry is not None:
            codes = panel.industry[rows][known]
            for code in np.unique(codes[codes >= 0]):
                sums[size + code, present] = z[codes == code].sum(axis=0)
    return moments


def varies(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    """Whether each column's variance is more than the rounding in its sums."""
    return mean_square - mean**2 > 1e-11 * mean_square
