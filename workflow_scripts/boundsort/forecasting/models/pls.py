"""Partial least squares with one response, from the moments."""

from collections.abc import Iterator

import numpy as np

from boundsort.forecasting.engines.linear import Fitted, Regression
from boundsort.forecasting.task import Candidate, Task, grid_points

__all__ = ["Fitted", "candidates"]


def candidates(task: Task) -> Iterator[Candidate]:
    regression = Regression(task)
    path = _slopes_by_count(regression, max(task.grid["n_components"]))
    for point in grid_points(task.grid):
        count = min(point["n_components"], len(path) - 1)
        yield regression.candidate(point, path[count], components=count)


def _slopes_by_count(regression: Regression, most: int) -> list[np.ndarray]:
    """The slopes with 0, 1, 2... components, until the columns explain nothing more."""
    correlation, covariance = regression.correlation, regression.covariance
    path = [np.zeros(len(covariance))]
    components = np.empty((0, len(covariance)))  # uncorrelated, each of unit variance
    for _ in range(min(most, len(covariance))):
        # Weigh each column by its covariance with the residual; remove the earlier components.
        weights = covariance - correlation @ path[-1]
        if np.linalg.norm(weights) <= 1e-10 * np.linalg.norm(covariance):
            break
        weights -= components @ (correlation @ weights) @ components
        variance = weights @ correlation @ weights
        if variance <= 1e-10 * (weights @ weights):  # collinear columns: only rounding is left
            break
        component = weights / np.sqrt(variance)
        components = np.vstack([components, component])
        path.append(path[-1] + (component @ covariance) * component)
    return path
