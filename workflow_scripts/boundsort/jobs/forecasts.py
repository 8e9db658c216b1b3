"""Forecasts and residuals: from saved models, or from a file made elsewhere."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.data.panel import Panel
from boundsort.forecasting.models import custom
from boundsort.forecasting.predict import forecast, is_constant, target_rows
from boundsort.forecasting.saved import Fit, load_fit
from boundsort.forecasting.task import Sample
from boundsort.forecasting.windows import Split, fit_label, split
from boundsort.frames import WITHIN
from boundsort.jobs import parquet
from boundsort.jobs.job import Job


def from_model(job: Job) -> None:
    panel = job.params.data.panel()
    rows, prediction = _predict(job, panel, 0, job.input.model, job.output.record)
    # The features have no more digits than these, and the bounds then take half the disk.
    _write_forecasts(job, panel, rows, prediction.astype(np.float32).astype(float))


def from_outside(job: Job) -> None:
    panel, year = job.params.data.panel(), int(job.wildcards.year)
    given, span = panel.outside[job.wildcards.model], panel.rows_of_years(year, year)
    rows = span.start + np.flatnonzero(np.isfinite(given[span]))
    _write_forecasts(job, panel, rows, given[rows])


def residuals(job: Job) -> None:
    panel = job.params.data.panel()
    files = zip(job.input.models, job.output.residuals, job.output.records, strict=True)
    for fold, (model, output, record) in enumerate(files, 1):
        rows, prediction = _predict(job, panel, fold, model, record)
        residual = (panel.realized[rows] - prediction).astype(np.float32)
        columns = {"stock": panel.stock[rows], "month": panel.month[rows], "residual": residual}
        # Residuals are most of a study's disk. By stock, in single precision, they take a third.
        order = np.argsort(columns["stock"], kind="stable")
        parquet.write(output, {name: values[order] for name, values in columns.items()}, panel.ids)


def held_rows(job: Job) -> None:
    panel, years = job.params.data.panel(), job.params.years
    rows = panel.rows_of_years(years[0], years[-1])
    names = ["stock", "month", "market_cap", "price", "nyse", "size_group", "cap_limit"]
    columns = {name: getattr(panel, name) for name in names}
    known = {name: values[rows] for name, values in columns.items() if values is not None}
    if panel.country is not None:
        known[WITHIN] = np.array(panel.countries, object)[panel.country[rows]]
    parquet.write(job.output.stocks, known, panel.ids)

    months = np.unique(panel.month[rows])
    series = [] if panel.macro is None else panel.macro[months - panel.month[0]]
    macro = pd.DataFrame(series, range(len(months)), job.params.data.summary().macro_series)
    parquet.write(job.output.macro, {"month": months, **macro}, panel.ids)


def usable_fit(file: Path, panel: Panel, months: Split) -> Fit:
    """A custom model that could not be pickled is trained again."""
    fit = load_fit(file)
    if isinstance(fit.predict, custom.Fitted) and fit.predict.model is None:
        train = Sample(fit.columns.on(panel), months.train, moments=np.empty(0))
        return fit._replace(predict=fit.predict.trained(train.block().dense(), train.y))
    return fit


def _predict(
    job: Job, panel: Panel, fold: int, file: Path, record: Path
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a fit is for, and its forecasts of them. Also write the fit's record."""
    model, year = job.wildcards.model, int(job.wildcards.year)
    months = split(year, fold, job.params.settings.window)
    fit = usable_fit(file, panel, months)
    rows = target_rows(panel, months.target, fold)
    prediction = forecast(fit, panel, rows, fit_label(model, year, fold))
    about = {"model": model, "year": year, "fold": fold, "saved_model": file.name, **fit.record}
    record.write_text(json.dumps(about | {"constant": is_constant(prediction)}, indent=1))
    return rows, prediction


def _write_forecasts(job: Job, panel: Panel, rows: np.ndarray, values: np.ndarray) -> None:
    columns = {
        "stock": panel.stock[rows],
        "month": panel.month[rows],
        "forecast": values,
        "realized": panel.realized[rows],
    }
    parquet.write(job.output.forecasts, columns, panel.ids)
