"""Any regressor with scikit-learn's `fit` and `predict`, named by its import path."""

import inspect
import json
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import cloudpickle
import numpy as np

from boundsort.errors import InputError
from boundsort.forecasting.design import Block
from boundsort.forecasting.task import Candidate, Predictor, Task, grid_points
from boundsort.own_code import import_named
from boundsort.study.models import ModelSettings


def check_custom(settings: ModelSettings) -> None:
    """Refuse a path or an argument that no fit could use."""
    estimator = _load(settings.name, str(settings.estimator))
    for point in grid_points(settings.grid):
        with _blaming(settings.name, point):
            model = _build(estimator, point, seed=0)
            if hasattr(model, "_parameter_constraints"):  # scikit-learn checks values only in fit
                model._validate_params()


def candidates(task: Task) -> Iterator[Candidate]:
    x, y = task.train.block().dense(), task.train.y
    x.flags.writeable = y.flags.writeable = False  # every grid point gets the same rows
    for point in grid_points(task.grid):
        fitted = Fitted(task.name, str(task.estimator), point, task.seed).trained(x, y)
        yield Candidate(point, task.validation.mse(fitted), fitted)


@dataclass(frozen=True)
class Fitted(Predictor):
    """Saved by pickling, since we cannot know what the estimator holds."""

    name: str
    estimator: str
    point: dict[str, Any]
    seed: int
    model: Any = None  # None if it could not be pickled: it must then be `trained` again

    def trained(self, x: np.ndarray, y: np.ndarray) -> Self:
        estimator = _load(self.name, self.estimator)
        torch_was_seeded = _seed_everything(self.seed)
        with _blaming(self.name, self.point):
            model = _build(estimator, self.point, self.seed)
            model.fit(x, y)
        if "torch" in sys.modules and not torch_was_seeded:  # the fit itself imported it
            return self.trained(x, y)
        return replace(self, model=model)

    def __call__(self, block: Block) -> np.ndarray:
        if self.model is None:
            raise InputError(
                f"custom_models.{self.name} cannot be pickled, so no model was saved. Keep open "
                "files, locks and the like out of its attributes, and run the study again."
            )
        _seed_everything(self.seed)
        with _blaming(self.name, self.point):
            return np.asarray(self.model.predict(block.dense()), float).reshape(len(block.industry))

    def arrays(self) -> dict[str, np.ndarray]:
        recipe = json.dumps([self.name, self.estimator, self.point, self.seed])
        try:
            pickled = cloudpickle.dumps(self.model)
            pickle.loads(pickled)
        except Exception:
            pickled = pickle.dumps(None)
        return {"recipe": np.array(recipe), "model": np.frombuffer(pickled, np.uint8)}

    @classmethod
    def restored(cls, arrays: dict[str, Any]) -> Self:
        name, estimator, point, seed = json.loads(arrays["recipe"].item())
        _load(name, estimator)
        with _blaming(name, point):
            return cls(name, estimator, point, seed, pickle.loads(arrays["model"].tobytes()))


def _seed_everything(seed: int) -> bool:
    """For estimators that draw from a global state. Says whether PyTorch's was among them."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    return torch is not None


def _load(name: str, path: str) -> type:
    estimator = import_named(path, f"custom_models.{name}.estimator")
    if not (inspect.isclass(estimator) and {"fit", "predict"} <= set(dir(estimator))):
        raise InputError(
            f"custom_models.{name}.estimator: {path} is not a class with `fit` and `predict`. "
            "Name one, such as sklearn.linear_model.Ridge."
        )
    return estimator


def _build(estimator: type, point: dict[str, Any], seed: int) -> Any:
    model = estimator(**point)
    # A class may pass arguments on to its parent, and then only `get_params` lists them.
    arguments = {*inspect.signature(estimator).parameters, *getattr(model, "get_params", dict)()}
    return estimator(**{"random_state": seed} | point) if "random_state" in arguments else model


@contextmanager
def _blaming(name: str, point: dict[str, Any]) -> Iterator[None]:
    """Estimators report bad arguments with these two errors."""
    try:
        yield
    except SystemExit as error:
        raise InputError(
            f"custom_models.{name} calls sys.exit({error.code!r}) with {point}. Correct its code."
        ) from error
    except (TypeError, ValueError) as error:
        raise InputError(
            f"custom_models.{name} fails with {point}: {str(error).rstrip('.')}. "
            "Correct its grid or its code."
        ) from error
