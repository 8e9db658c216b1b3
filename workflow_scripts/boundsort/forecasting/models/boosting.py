"""Gradient-boosted trees, stopped early and cut back to their best round."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.trees import (
    binned_matrix,
    by_column,
    engine_settings,
    has_cuda,
    read_trees,
)
from boundsort.forecasting.task import Candidate, Predictor, Task, grid_points

__all__ = ["Fitted", "candidates", "has_cuda"]

STOPPING = ("n_estimators", "patience")


def candidates(task: Task) -> Iterator[Candidate]:
    matrix, validation = binned_matrix(task.train), by_column(task.validation)
    growing = {name: values for name, values in task.grid.items() if name not in STOPPING}
    for settings in grid_points(growing):
        # Grid points that differ only in when they stop grow the same trees.
        run = _Run(task, settings, matrix, validation)
        for stopping in grid_points({name: task.grid[name] for name in STOPPING}):
            best, last = run.stop(stopping["n_estimators"], stopping["patience"])
            yield Candidate(
                settings | stopping,
                run.losses[best - 1],
                Fitted(np.frombuffer(run.booster[:best].save_raw("ubj"), np.uint8)),
                {"trees": best, "rounds": last},
            )


class _Run:
    """One sequence of trees, grown as far as it is asked for, and its validation losses."""

    def __init__(
        self,
        task: Task,
        settings: dict[str, Any],
        matrix: xgboost.DMatrix,
        validation: list[tuple[slice, np.ndarray]],
    ) -> None:
        # Seeding each round keeps its draws apart from whatever happens between rounds.
        settings = engine_settings(task) | settings | {"seed": task.seed, "seed_per_iteration": 1}
        self.booster = xgboost.Booster(settings, [matrix])
        self.losses: list[float] = []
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
        trees = read_trees([self.booster[done:rounds]])
        for root in trees.roots[:, None]:
            for place, columns in self._validation:
                *_, leaves = trees.descend(root, columns, self._depth)
                self._errors[place] -= trees.value.take(leaves[0])
            self.losses.append(float(self._errors @ self._errors) / len(self._errors))


@dataclass(frozen=True)
class Fitted(Predictor):
    model: np.ndarray  # the bytes of XGBoost's own format

    @cached_property
    def _booster(self) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.model.data))

    def __call__(self, block: Block) -> np.ndarray:
        return self._booster.inplace_predict(block.dense())
