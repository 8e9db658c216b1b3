"""The elastic net: scikit-learn's coordinate descent, run on the moments."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import enet_path

from boundsort.forecasting.engines.linear import Fitted, Regression
from boundsort.forecasting.task import Candidate, Task

__all__ = ["Fitted", "candidates"]


def candidates(task: Task) -> Iterator[Candidate]:
    regression = Regression(task)
    alphas = sorted(set(task.grid["alpha"]), reverse=True)
    for ratio in task.grid["l1_ratio"]:
        # Given the moments, the solver reads only the shape of X and the length of y. Ours are
        # means, which makes this a sample of one row.
        _, path, _ = enet_path(
            np.zeros((1, len(regression.covariance))),
            np.sqrt([regression.return_variance]),
            precompute=regression.correlation,
            Xy=regression.covariance,
            l1_ratio=ratio,
            alphas=alphas,
            max_iter=10_000,  # macro products are so collinear that the default 1,000 fall short
            check_input=False,
        )
        for alpha, slopes in zip(alphas, path.T, strict=True):
            point = {"alpha": alpha, "l1_ratio": ratio}
            yield regression.candidate(point, slopes, nonzero=int(np.count_nonzero(slopes)))
