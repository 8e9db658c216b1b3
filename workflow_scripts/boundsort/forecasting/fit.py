"""One fit: search a model's grid on one split of a window, and predict the split's target."""

import time
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from boundsort.data.panel import Panel
from boundsort.errors import InputError
from boundsort.forecasting.design import choose_design
from boundsort.forecasting.device import resolve_device
from boundsort.forecasting.moments import ONE
from boundsort.forecasting.predict import predict_rows
from boundsort.forecasting.task import Candidate, Sample, Task, grid_points
from boundsort.forecasting.windows import Split, split
from boundsort.months import name_months
from boundsort.study.models import CUSTOM, MODELS, Grid
from boundsort.study.settings import Study


class Fit(NamedTuple):
    rows: np.ndarray  # of the panel, ascending
    prediction: np.ndarray
    record: dict[str, Any]  # JSON-ready


def fit_model(
    panel: Panel, moments: np.ndarray, study: Study, model: str, year: int, fold: int
) -> Fit:
    """Fold 0 predicts every row of the year; the others, their calibration rows with a return."""
    kind = MODELS.get(model, CUSTOM)
    # Imported by name, so that a fit neither loads nor depends on any other model's code.
    module = import_module(f"boundsort.forecasting.models.{kind.module}")
    started = time.perf_counter()
    label = f"{model}, {year}, " + (f"fold {fold}" if fold else "the point fit")
    months = split(year, fold, study.window)
    train, validation = make_samples(panel, moments, months, label)
    task = Task(
        name=model,
        grid=study.grid(model),
        seed=job_seed(study.seed, model, year, fold),
        device=resolve_device(study.device, module.has_cuda) if kind.uses_gpu else "cpu",
        train=train,
        validation=validation,
        estimator=study.custom_models[model].estimator if kind is CUSTOM else None,
    )
    candidates = module.candidates(task) if train.design.width else _training_mean(task)
    best, scores = _choose(candidates, task.grid, label)

    span = panel.rows(months.target[0], months.target[-1])
    rows = np.arange(span.start, span.stop)
    if fold:
        rows = rows[~np.isnan(panel.realized[span])]
    prediction = predict_rows(best.predict, train.design, rows)
    if not np.isfinite(prediction).all():
        raise InputError(
            f"{label}: some forecasts are not finite with {best.params}. Change the model's grid."
        )
    record = {
        "chosen": best.params,
        "grid": scores,
        "seconds": time.perf_counter() - started,
        "device": task.device,
        "constant": bool(len(rows) and prediction.min() == prediction.max()),
        "train_rows": int(train.moments[:, ONE, ONE].sum()),
        "features": train.design.width,
    }
    return Fit(rows, prediction, record | ({"details": best.details} if best.details else {}))


def job_seed(seed: int, model: str, year: int, fold: int) -> int:
    entropy = [year, fold, *model.encode(), 0, seed]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0]) >> 1


def make_samples(
    panel: Panel, moments: np.ndarray, months: Split, label: str
) -> tuple[Sample, Sample]:
    """The training and validation rows, on the columns that the training rows allow."""
    first, last = panel.month[0], panel.month[-1]
    held = Split(*(part[(part >= first) & (part <= last)] for part in months))
    train, validation = (np.asarray(moments[part - first]) for part in held[:2])
    for role, sums, part in ("train", train, months.train), ("validate", validation, months[1]):
        if not sums[:, ONE, ONE].any():
            raise InputError(
                f"{label}: there is no return to {role} on in {name_months(part.tolist())}. "
                "Use later test years, a longer window or fewer folds."
            )
    if panel.macro is not None:
        used = np.concatenate(held)
        absent = used[np.isnan(panel.macro[used - first]).any(axis=1)]
        if len(absent):
            raise InputError(
                f"{label}: the macro series are missing for the holding months "
                f"{name_months(absent.tolist())}. Extend them, or use other test years."
            )
    design = choose_design(panel, held.train, train)
    return Sample(design, held.train, train), Sample(design, held.validation, validation)


def _choose(
    candidates: Iterable[Candidate], grid: Grid, label: str
) -> tuple[Candidate, list[dict[str, Any]]]:
    """The first grid point with the least validation MSE, and every point's score."""
    points = grid_points(grid)
    names = [_name(point) for point in points]
    scores: dict[str, float | None] = {}
    best, best_rank = None, (np.inf, 0)
    for candidate in candidates:
        name, mse = _name(candidate.params), float(candidate.validation_mse)
        scores[name] = mse if np.isfinite(mse) else None
        if (rank := (mse, names.index(name))) < best_rank:
            best, best_rank = candidate, rank
    if best is None:
        raise InputError(
            f"{label}: no grid point gave finite forecasts. Change the model's grid, "
            "to a lower learning rate or a higher penalty for example."
        )
    return best, [{"params": point, "validation_mse": scores[_name(point)]} for point in points]


def _name(point: dict[str, Any]) -> str:
    """Unlike equality, this tells 1 from 1.0, as some estimators do."""
    return repr(sorted(point.items()))


def _training_mean(task: Task) -> Iterator[Candidate]:
    """What any model comes to when no feature varies."""
    mean = task.train.y.mean()
    mse = np.square(task.validation.y - mean).mean()
    for point in grid_points(task.grid):
        yield Candidate(point, mse, lambda block: np.full(len(block.industry), mean))
