"""What the forest and boosting share: XGBoost's binned matrix, and its trees as arrays."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import xgboost

from boundsort.forecasting.task import Sample, Task

BINS = 64


@cache
def has_cuda() -> bool:
    """XGBoost moves to the CPU with only a warning, so try it and see where it ran."""
    if not xgboost.build_info()["USE_CUDA"]:
        return False
    with warnings.catch_warnings(action="ignore"):
        booster = xgboost.train({"device": "cuda"}, xgboost.DMatrix([[0.0]], [0.0]), 1)
    return "cuda" in json.loads(booster.save_config())["learner"]["generic_param"]["device"]


def engine_settings(task: Task) -> dict[str, Any]:
    return {
        "tree_method": "hist",
        "max_bin": BINS,
        "device": task.device,
        "nthread": 1,
        "base_score": float(np.float32(task.train.y.mean())),
    }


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


def binned_matrix(train: Sample) -> xgboost.QuantileDMatrix:
    # A matrix with no more values than bins takes its own values as edges.
    edges = xgboost.QuantileDMatrix(bin_edges(train), max_bin=BINS, nthread=1)
    return xgboost.QuantileDMatrix(_Chunks(train), ref=edges, max_bin=BINS, nthread=1)


class _Chunks(xgboost.DataIter):
    """Hands XGBoost the rows a piece at a time, so that they are never all dense at once."""

    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self._sample = sample
        self.reset()

    def reset(self) -> None:
        self._chunks = self._sample.chunks()

    def next(self, input_data: Callable[..., None]) -> bool:
        for place, block in self._chunks:
            input_data(data=block.dense(), label=self._sample.y[place])
            return True
        return False


def by_column(sample: Sample) -> list[tuple[slice, np.ndarray]]:
    """The sample's chunks, laid out for `Trees.descend`."""
    return [(place, block.dense().T.copy()) for place, block in sample.chunks()]


class Trees(NamedTuple):
    """The nodes of many trees, end to end."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # nodes by (below the threshold, at or above it); a leaf's are itself
    value: np.ndarray  # a leaf's own; above the leaves, their mean over the training rows

    def descend(self, roots: np.ndarray, columns: np.ndarray, depth: int) -> Iterator[np.ndarray]:
        """Each row's node at depths 1 to `depth`, as trees by rows, given features by rows."""
        count = columns.shape[1]
        nodes, values = roots[:, None], columns[self.feature[roots]]
        for level in range(depth):
            if level:
                values = columns.take(self.feature.take(nodes) * count + np.arange(count))
            nodes = self.children.take(2 * nodes + (values >= self.threshold.take(nodes)))
            yield nodes


def read_trees(boosters: Iterable[xgboost.Booster]) -> Trees:
    parts: list[Trees] = []
    start = 0
    for booster in boosters:
        model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        for tree in model["trees"]:
            parts.append(_read_tree(tree, start))
            start += len(parts[-1].value)
    return Trees(*map(np.concatenate, zip(*parts, strict=True)))


def _read_tree(tree: dict[str, Any], start: int) -> Trees:
    # XGBoost keeps a leaf's value where a split has its threshold.
    threshold = np.array(tree["split_conditions"], np.float32)
    value, rows = threshold.tolist(), tree["sum_hessian"]
    children = list(zip(tree["left_children"], tree["right_children"], strict=True))
    for node in reversed(range(len(value))):  # children come after their parent
        left, right = children[node]
        if left < 0:
            children[node] = node, node
        else:
            value[node] = (rows[left] * value[left] + rows[right] * value[right]) / rows[node]
    feature = np.array(tree["split_indices"])
    return Trees(np.array([start]), feature, threshold, start + np.array(children), np.array(value))
