"""Rows into XGBoost's binned matrix, and its trees out as arrays."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import xgboost

from boundsort.forecasting.engines.bins import BINS, bin_edges
from boundsort.forecasting.engines.trees import Trees, joined
from boundsort.forecasting.task import Sample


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


def read_trees(booster: xgboost.Booster) -> Trees:
    """Only their leaves have values."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    return joined(map(_read_tree, model["trees"]))


def _read_tree(tree: dict[str, Any]) -> Trees:
    # XGBoost keeps a leaf's value where a split has its threshold.
    threshold = np.array(tree["split_conditions"], np.float32)
    pairs = enumerate(zip(tree["left_children"], tree["right_children"], strict=True))
    children = np.array([(node, node) if pair[0] < 0 else pair for node, pair in pairs], np.uint32)
    feature = np.array(tree["split_indices"], np.uint32)
    return Trees(np.zeros(1, np.uint32), feature, threshold, children, threshold.astype(float))
