"""One fit: search a model's grid on one split of a window, and keep the winner."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from boundsort.data.panel import Panel
from boundsort.errors import InputError
from boundsort.forecasting.design import choose_design, named_design
from boundsort.forecasting.engines import linear
from boundsort.forecasting.moments import ONE
from boundsort.forecasting.saved import Fit, family_module
from boundsort.forecasting.target import target_moments, with_target
from boundsort.forecasting.task import Candidate, Sample, Task, grid_points
from boundsort.forecasting.windows import Split, fit_label, split
from boundsort.months import name_months
from boundsort.study.models import Grid, ModelSettings, family_of
from boundsort.study.settings import Study


def fit_model(
    panel: Panel,
    moments: np.ndarray,
    model: ModelSettings,
    study: Study,
    year: int,
    fold: int,
    device: str = "cpu",
) -> Fit:
    """Fold 0 is the point fit. Of the study, it reads the seed, target and window."""
    family, label = family_of(model.name), fit_label(model.name, year, fold)
    module = family_module(family.module)
    started = time.perf_counter()
    months = split(year, fold, study.window)
    panel, moments = with_target(panel, study.target), target_moments(moments, study.target)
    train, validation = make_samples(panel, moments, months, label, model)
    task = Task(
        name=model.name,
        grid=model.grid,
        seed=job_seed(study.seed, model.name, year, fold),
        device=device if family.uses_gpu else "cpu",
        train=train,
        validation=validation,
        estimator=model.estimator,
    )
    varies = train.design.width > 0
    candidates = module.candidates(task) if varies else _training_mean(task)
    best, scores = _choose(candidates, task.grid, label)
    record = {
        "chosen": best.params,
        "grid": scores,
        "seconds": time.perf_counter() - started,
        "device": task.device,
        "train_rows": int(train.moments[:, ONE, ONE].sum()),
        "features": train.design.width,
    } | ({"details": best.details} if best.details else {})
    # A constant is a linear model, whatever was asked for.
    kind, columns = family.module if varies else "pls", train.design.by_name()
    return Fit(kind, columns, best.predict, record, train.months.tolist(), study.target)


def job_seed(seed: int, model: str, year: int, fold: int) -> int:
    entropy = [year, fold, *model.encode(), 0, seed]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0]) >> 1


def make_samples(
    panel: Panel, moments: np.ndarray, months: Split, label: str, model: ModelSettings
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
        used = np.concatenate(held[:2])
        absent = used[np.isnan(panel.macro[used - first]).any(axis=1)]
        if len(absent):
            raise InputError(
                f"{label}: the macro series are missing for the holding months "
                f"{name_months(absent.tolist())}. Extend them, or use other test years."
            )
    if model.features:
        design = named_design(panel, model.features)
    else:  # a user's own model may pick its columns by position
        design = choose_design(panel, held.train, train, fixed_places=model.estimator is not None)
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
        yield Candidate(point, mse, linear.Fitted(mean, np.empty(0)))
