"""Small panels, studies and tasks for the tests of the models."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boundsort.data.panel import Panel
from boundsort.forecasting.fit import fit_model, make_samples
from boundsort.forecasting.moments import monthly_moments
from boundsort.forecasting.predict import forecast, is_constant, target_rows
from boundsort.forecasting.saved import load_fit, save_fit
from boundsort.forecasting.task import Task
from boundsort.forecasting.windows import split
from boundsort.months import january
from boundsort.study.settings import Study

YEAR = 2005  # the test year: the last of a panel's six
WINDOW = {"train_years": 4, "validation_years": 1, "folds": 5}


def signal(features):
    """The true expected return: a slope, a square and an interaction."""
    x = features.astype(float).T
    return 0.02 * x[0] + 0.04 * (x[1] ** 2 - 1 / 3) + 0.04 * x[0] * x[2]


def make_panel(stocks=40, features=5, macro=0, industries=0, noise=0.05, seed=0):
    """Six years to December of YEAR, with 3% of the returns missing."""
    rng = np.random.default_rng(seed)
    months = np.arange(january(YEAR - 5), january(YEAR + 1), dtype=np.int32)
    rows = stocks * len(months)
    x = rng.uniform(-1, 1, (rows, features))
    x[:, -1] = (x[:, -1] + x[:, 0]) / 2
    x = x.astype(np.float32)
    realized = 0.005 + signal(x) + noise * rng.standard_normal(rows)
    realized[rng.random(rows) < 0.03] = np.nan
    return Panel(
        ids=np.arange(stocks),
        stock=np.tile(np.arange(stocks, dtype=np.int32), len(months)),
        month=months.repeat(stocks),
        realized=realized,
        features=x,
        feature_names=[f"x{column:02d}" for column in range(features)],
        industry=rng.integers(industries, size=rows, dtype=np.int32) if industries else None,
        macro=3 + rng.standard_normal((len(months), macro)).cumsum(axis=0) if macro else None,
    )


def make_study(**settings):
    defaults = {"panel": {"layout": "simulated"}, "window": WINDOW, "device": "cpu"}
    return Study(results=Path("unused"), **defaults | settings)


def make_task(panel, model, fold=0, seed=0, **settings):
    """`settings` are the study's, such as `grids={"nn": {...}}`."""
    study = make_study(**settings)
    months = split(YEAR, fold, study.window)
    train, validation = make_samples(
        panel, monthly_moments(panel), months, model, study.model(model)
    )
    return Task(model, study.grid(model), seed, study.device, train, validation)


class Result(NamedTuple):
    rows: np.ndarray
    prediction: np.ndarray
    record: dict


def fit(panel, model, fold=0, **settings):
    """Fit, save, load and predict, as the workflow's two jobs do between them."""
    study = make_study(**settings)
    industries = 0 if panel.industry is None else panel.industry.max() + 1
    names = [f"x{column:02d}" for column in range(panel.features.shape[1])]
    panel = replace(panel, feature_names=names, industry_labels=list(map(str, range(industries))))
    moments = monthly_moments(panel)
    found = fit_model(panel, moments, study.model(model), study, YEAR, fold, study.device)
    with tempfile.TemporaryDirectory() as folder:
        save_fit(Path(folder, "fit.npz"), found, {})
        found = load_fit(Path(folder, "fit.npz"))
    rows = target_rows(panel, split(YEAR, fold, study.window).target, fold)
    prediction = forecast(found, panel, rows, model)
    return Result(rows, prediction, found.record | {"constant": is_constant(prediction)})
