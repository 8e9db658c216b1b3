"""The random forest. One deep forest is scored at every depth, and at every number of trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import xgboost

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.trees import (
    Trees,
    binned_matrix,
    by_column,
    engine_settings,
    has_cuda,
    read_trees,
)
from boundsort.forecasting.task import Candidate, Predictor, Task, grid_points

__all__ = ["Fitted", "candidates", "has_cuda"]

ROW_SHARE = 0.632  # the share of rows that a bootstrap sample holds
TREES_AT_ONCE = 10  # XGBoost keeps each row's leaf for all the trees that it grows together


def candidates(task: Task) -> Iterator[Candidate]:
    matrix, validation = binned_matrix(task.train), by_column(task.validation)
    mean, y = engine_settings(task)["base_score"], task.validation.y
    deepest, sizes = max(task.grid["max_depth"]), sorted(set(task.grid["n_estimators"]))
    points: dict[int, list[dict[str, int]]] = {}
    for point in grid_points(task.grid):
        points.setdefault(min(point["max_features"], task.train.design.width), []).append(point)

    for drawn in points:
        trees = _grow(task, matrix, drawn, deepest, sizes[-1])
        sums, mse = np.zeros((deepest, len(y))), {}
        for done, size in pairwise([0, *sizes]):
            for place, columns in validation:
                sums[:, place] += _sums_by_depth(trees, trees.roots[done:size], columns, deepest)
            mse[size] = np.square(mean + sums / size - y).mean(axis=1)
        for point in points[drawn]:
            size, depth = point["n_estimators"], point["max_depth"]
            predict = Fitted(*trees._replace(roots=trees.roots[:size]), mean, depth)
            yield Candidate(point, mse[size][depth - 1], predict, {"features_drawn": drawn})


def _grow(task: Task, matrix: xgboost.DMatrix, drawn: int, depth: int, size: int) -> Trees:
    """At least `size` trees, whose values are mean returns less the training mean."""
    settings = engine_settings(task) | {
        "max_depth": depth,
        "subsample": ROW_SHARE,
        "colsample_bynode": min((drawn + 0.5) / matrix.num_col(), 1),  # XGBoost rounds down
        "reg_lambda": 0,
        "learning_rate": 1,
        "num_parallel_tree": TREES_AT_ONCE,
    }
    seeds = np.random.default_rng(task.seed).integers(2**31, size=-(-size // TREES_AT_ONCE))
    trees = read_trees(xgboost.train(settings | {"seed": seed}, matrix, 1) for seed in seeds)
    return trees._replace(value=trees.value * TREES_AT_ONCE)  # XGBoost had divided by it


def _sums_by_depth(trees: Trees, roots: np.ndarray, columns: np.ndarray, depth: int) -> np.ndarray:
    """Each row's sum over these trees, were they cut at depth 1, 2, ... `depth`."""
    sums = np.zeros((depth, columns.shape[1]))
    step = max(1, 16_000 // columns.shape[1])  # enough work for a call, and it stays in cache
    for start in range(0, len(roots), step):
        for level, nodes in enumerate(trees.descend(roots[start : start + step], columns, depth)):
            sums[level] += trees.value.take(nodes).sum(axis=0)
    return sums


@dataclass(frozen=True)
class Fitted(Predictor):
    """The fields of `Trees`, and the depth at which they are cut."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    value: np.ndarray
    mean: float
    depth: int

    def __call__(self, block: Block) -> np.ndarray:
        trees = Trees(self.roots, self.feature, self.threshold, self.children, self.value)
        sums = _sums_by_depth(trees, self.roots, block.dense().T.copy(), self.depth)
        return self.mean + sums[-1] / len(self.roots)
