"""Any regressor with scikit-learn's `fit` and `predict`, named by its import path."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from boundsort.errors import InputError
from boundsort.forecasting.design import Block
from boundsort.forecasting.task import Candidate, Task, grid_points
from boundsort.study.models import CustomModel


def check_custom(name: str, settings: CustomModel) -> None:
    """Refuse a path or an argument that no fit could use."""
    estimator = _load(name, settings.estimator)
    for point in grid_points(settings.grid):
        with _blaming(name, point):
            model = _build(estimator, point, seed=0)
            if hasattr(model, "_parameter_constraints"):  # scikit-learn checks values only in fit
                model._validate_params()


def candidates(task: Task) -> Iterator[Candidate]:
    estimator = _load(task.name, str(task.estimator))
    x, y = task.train.block().dense(), task.train.y
    x.flags.writeable = y.flags.writeable = False  # every grid point gets the same rows
    for point in grid_points(task.grid):
        np.random.seed(task.seed)  # noqa: NPY002 - for estimators that draw from the global state
        with _blaming(task.name, point):
            model = _build(estimator, point, task.seed)
            model.fit(x, y)
        predict = partial(_predict, task.name, point, model)
        yield Candidate(point, task.validation.mse(predict), predict)


def _load(name: str, path: str) -> type:
    if str(Path.cwd()) not in sys.path:  # a user's own module may lie in the working directory
        sys.path.append(str(Path.cwd()))
    try:
        estimator = resolve_name(path)
    except Exception as error:
        raise InputError(
            f"custom_models.{name}.estimator: cannot import {path} ({error}). Check the spelling, "
            "and that its module is installed or in the working directory."
        ) from error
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


def _predict(name: str, point: dict[str, Any], model: Any, block: Block) -> np.ndarray:
    with _blaming(name, point):
        return np.asarray(model.predict(block.dense()), float).reshape(len(block.industry))


@contextmanager
def _blaming(name: str, point: dict[str, Any]) -> Iterator[None]:
    """Estimators report bad arguments with these two errors."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(
            f"custom_models.{name} fails with {point}: {str(error).rstrip('.')}. "
            "Correct its grid or its code."
        ) from error
