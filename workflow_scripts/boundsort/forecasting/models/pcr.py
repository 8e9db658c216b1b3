"""Least squares on the leading principal components of the standardised columns."""

from collections.abc import Iterator

import numpy as np

from boundsort.forecasting.engines.linear import Fitted, Regression
from boundsort.forecasting.task import Candidate, Task, grid_points

__all__ = ["Fitted", "candidates"]


def candidates(task: Task) -> Iterator[Candidate]:
    regression = Regression(task)
    variances, axes = np.linalg.eigh(regression.correlation)
    # Largest first. Collinear columns leave components that hold only rounding.
    real = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1]
    axes = axes[:, real]
    loadings = regression.covariance @ axes / variances[real]
    for point in grid_points(task.grid):
        count = min(point["n_components"], len(real))
        yield regression.candidate(point, axes[:, :count] @ loadings[:count], components=count)
