"""The bins that trees split between."""

import numpy as np

from boundsort.forecasting.engines.compiled import exact
from boundsort.forecasting.task import Sample

BINS = 64  # a power of two


def bin_edges(train: Sample) -> np.ndarray:
    """Each column's lower edges, bins by columns. Ranks are uniform, so no row need be read."""
    even = np.linspace(-1, 1, BINS - 1)[:-1]
    # Returns differ most in the tails: there the bins are as narrow as XGBoost's usual 256.
    levels = (1 + 0.25 * even + 0.75 * np.sin(even * np.pi / 2)) / 2
    ranks = np.linspace(-1, 1, 1001)
    design, columns = train.design, []
    for multiplier in design.multipliers_in(train.months).T:
        edges = np.quantile(np.outer(multiplier, ranks), levels)
        # Missing values are ranked 0, and get a bin to themselves.
        columns += [np.sort(np.r_[edges, 0, 1e-9])] * len(design.characteristics)
    columns += [np.arange(BINS) > 0] * len(design.industries)
    return np.column_stack(columns).astype(np.float32)


def binned_columns(train: Sample, edges: np.ndarray) -> np.ndarray:
    """Columns by rows, a byte each: the last bin whose edge the value reaches."""
    bins, by_column = np.empty((train.design.width, len(train.y)), np.uint8), edges.T.copy()
    for place, block in train.chunks():
        _find_bins(block.dense(), by_column, bins, place.start)
    return bins


@exact
def _find_bins(x: np.ndarray, edges: np.ndarray, bins: np.ndarray, first_row: int) -> None:
    values, found = np.empty(128, np.float32), np.empty(128, np.int32)
    for start in range(0, len(x), len(values)):
        count = min(len(values), len(x) - start)
        for column in range(x.shape[1]):
            for row in range(count):
                values[row] = x[start + row, column]
            found[:] = 0
            for edge in edges[column, 1:]:  # on vectors, counting beats a search
                for row in range(len(values)):
                    found[row] += values[row] >= edge
            for row in range(count):
                bins[column, first_row + start + row] = found[row]
