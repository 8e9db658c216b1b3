"""The random forest. One deep forest is scored at every depth, and at every number of trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.bins import bin_edges, binned_columns
from boundsort.forecasting.engines.tree_growth import Grower
from boundsort.forecasting.engines.trees import Trees, changes_in_sum, joined, sums_by_depth
from boundsort.forecasting.task import Candidate, Predictor, Task, grid_points

ROW_SHARE = 0.632  # the share of rows that a bootstrap sample holds


def candidates(task: Task) -> Iterator[Candidate]:
    mean, y = float(task.train.y.mean()), task.validation.y
    deepest, sizes = max(task.grid["max_depth"]), sorted(set(task.grid["n_estimators"]))
    points: dict[int, list[dict[str, int]]] = {}
    for point in grid_points(task.grid):
        points.setdefault(min(point["max_features"], task.train.design.width), []).append(point)

    for drawn, trees in grow_forests(task, sorted(points), deepest, sizes[-1]).items():
        sums, mse = np.zeros((deepest, len(y))), {}
        for done, size in pairwise([0, *sizes]):
            more = trees._replace(roots=trees.roots[done:size])
            for place, block in task.validation.chunks():
                sums[:, place] += sums_by_depth(more, block.dense(), 1, deepest)
            mse[size] = np.square(mean + sums / size - y).mean(axis=1)
        for point in points[drawn]:
            size, depth = point["n_estimators"], point["max_depth"]
            predict = Fitted(*trees._replace(roots=trees.roots[:size]), mean, depth)
            yield Candidate(point, mse[size][depth - 1], predict, {"features_drawn": drawn})


def grow_forests(task: Task, draws: list[int], depth: int, size: int) -> dict[int, Trees]:
    """One for each number of columns drawn. Values are mean returns less the training mean.

    The forests' n-th trees have the same rows. None depends on what else the grid holds.
    """
    edges, y = bin_edges(task.train), task.train.y
    grower = Grower(binned_columns(task.train, edges), edges, y - y.mean())
    forests: dict[int, list[Trees]] = {drawn: [] for drawn in draws}
    for tree in range(size):
        chances = np.random.default_rng([task.seed, tree]).random(len(y), np.float32)
        grower.sample(np.flatnonzero(chances < ROW_SHARE))
        for drawn, forest in forests.items():
            generator = np.random.default_rng([task.seed, tree, drawn])
            forest.append(grower.grow(drawn, depth, generator))
    return {drawn: joined(forest) for drawn, forest in forests.items()}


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

    @property
    def _trees(self) -> Trees:
        return Trees(self.roots, self.feature, self.threshold, self.children, self.value)

    def __call__(self, block: Block) -> np.ndarray:
        (sums,) = sums_by_depth(self._trees, block.dense(), self.depth, self.depth)
        return self.mean + sums / len(self.roots)

    def changes(self, block: Block) -> np.ndarray:
        return changes_in_sum(self._trees, block, self.depth) / len(self.roots)
