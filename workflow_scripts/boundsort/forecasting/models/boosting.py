"""Gradient-boosted trees, stopped early and cut back to their best round."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost

from boundsort.errors import InputError
from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.bins import BINS
from boundsort.forecasting.engines.trees import Trees, changes_in_sum, running_losses, sums_by_depth
from boundsort.forecasting.engines.xgboost_io import binned_matrix, read_trees
from boundsort.forecasting.task import Candidate, CudaBuild, Predictor, Task, grid_points

STOPPING = ("n_estimators", "patience")
# For comparing a GPU with the CPU, which would draw other rows and columns.
TRIAL_MODEL = "xgb"
TRIAL = {
    "max_depth": 2,
    "learning_rate": 0.3,
    "n_estimators": 20,
    "subsample": 1,
    "colsample_bytree": 1,
}


def cuda_build() -> CudaBuild:
    built = xgboost.build_info()
    version = built["CUDA_VERSION"][0] if built["USE_CUDA"] else None
    return CudaBuild(f"XGBoost {xgboost.__version__}", version)


def engine_settings(task: Task) -> dict[str, Any]:
    return {
        "tree_method": "hist",
        "max_bin": BINS,
        "device": task.device,
        "nthread": 1,
        "base_score": float(np.float32(task.train.y.mean())),
    }


def candidates(task: Task) -> Iterator[Candidate]:
    matrix, validation = binned_matrix(task.train), task.validation.block().dense()
    growing = {name: values for name, values in task.grid.items() if name not in STOPPING}
    for settings in grid_points(growing):
        # Grid points that differ only in when they stop grow the same trees.
        run = _Run(task, settings, matrix, validation)
        for stopping in grid_points({name: task.grid[name] for name in STOPPING}):
            best, last = run.stop(stopping["n_estimators"], stopping["patience"])
            model = np.frombuffer(run.booster[:best].save_raw("ubj"), np.uint8)
            yield Candidate(
                settings | stopping,
                run.losses[best - 1],
                Fitted(model, engine_settings(task)["base_score"], settings["max_depth"]),
                {"trees": best, "rounds": last},
            )


class _Run:
    """One sequence of trees, grown as far as it is asked for, and its validation losses."""

    def __init__(
        self,
        task: Task,
        settings: dict[str, Any],
        matrix: xgboost.DMatrix,
        validation: np.ndarray,
    ) -> None:
        # Seeding each round keeps its draws apart from whatever happens between rounds.
        settings = engine_settings(task) | settings | {"seed": task.seed, "seed_per_iteration": 1}
        self.booster = xgboost.Booster(settings, [matrix])
        self.losses: list[float] = []
        self._device = task.device
        self._matrix, self._validation, self._depth = matrix, validation, settings["max_depth"]
        self._errors = task.validation.y - settings["base_score"]

    def stop(self, most: int, patience: int) -> tuple[int, int]:
        """The best round and the last, as XGBoost's own early stopping counts them, from 1."""
        best = 1
        # No result can stop the run within `patience` rounds of the best, so grow those unscored.
        while True:
            last = min(best + patience, most)
            self._grow_to(last)
            previous, best = best, 1 + int(np.argmin(self.losses[:last]))
            if best == previous or last == most:
                return best, last

    def _grow_to(self, rounds: int) -> None:
        done = len(self.losses)
        if rounds <= done:
            return
        for iteration in range(done, rounds):
            self.booster.update(self._matrix, iteration)
        # XGBoost moves to the CPU with only a warning.
        used = json.loads(self.booster.save_config())["learner"]["generic_param"]["device"]
        if not used.startswith(self._device):
            raise InputError("XGBoost found no GPU that it can use. Set `device: cpu`.")
        trees = read_trees(self.booster[done:rounds])
        sums = running_losses(trees, self._validation, self._depth, self._errors)
        self.losses += (sums / len(self._errors)).tolist()


@dataclass(frozen=True)
class Fitted(Predictor):
    model: np.ndarray  # the bytes of XGBoost's own format
    mean: float
    depth: int

    @cached_property
    def _trees(self) -> Trees:
        return read_trees(xgboost.Booster(model_file=bytearray(self.model.data)))

    def __call__(self, block: Block) -> np.ndarray:
        return self.mean + sums_by_depth(self._trees, block.dense(), self.depth, self.depth)[0]

    def changes(self, block: Block) -> np.ndarray:
        return changes_in_sum(self._trees, block, self.depth)
