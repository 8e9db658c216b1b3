"""Forecasts and residuals: from saved models, as means of others, or from a file made elsewhere."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.data.panel import Panel
from boundsort.forecasting.predict import is_constant
from boundsort.frames import WITHIN
from boundsort.jobs import models, parquet
from boundsort.jobs.job import Job


def from_model(job: Job) -> None:
    panel = job.params.data.panel()
    saved = models.load(job.input.models[0], panel)
    values = saved.test_forecasts(panel)
    _write_record(job.output.record, saved, values)
    write_forecasts(job, panel, saved.test_rows(panel), values)


def from_outside(job: Job) -> None:
    panel, year = job.params.data.panel(), int(job.wildcards.year)
    given, span = panel.outside[job.wildcards.model], panel.rows_of_years(year, year)
    rows = span.start + np.flatnonzero(np.isfinite(given[span]))
    write_forecasts(job, panel, rows, given[rows])


def residuals(job: Job) -> None:
    panel = job.params.data.panel()
    files = zip(job.input.models, job.output.residuals, job.output.records, strict=True)
    for model, output, record in files:
        saved = models.load(model, panel)
        rows, values, residual = saved.calibration(panel, job.params.settings.window)
        _write_record(record, saved, values)
        columns = {"stock": panel.stock[rows], "month": panel.month[rows], "residual": residual}
        # Residuals are most of a study's disk. By stock, in single precision, they take a third.
        order = np.argsort(columns["stock"], kind="stable")
        parquet.write(output, {name: column[order] for name, column in columns.items()}, panel.ids)


def combined_forecasts(job: Job) -> None:
    _combine(job.input.members, "forecast", job.output.forecasts, job.params.data.panel().ids)
    members = [file.parent.name for file in job.input.members]
    job.output.record.write_text(json.dumps({"model": job.wildcards.model, "members": members}))


def combined_residuals(job: Job) -> None:
    outputs = job.output.residuals
    for fold, output in enumerate(outputs):
        members = job.input.members[fold :: len(outputs)]
        _combine(members, "residual", output, job.params.data.panel().ids)


def _combine(members: list[Path], column: str, output: Path, ids: np.ndarray) -> None:
    """Every fitted model's file has the same rows, in the same order."""
    mean = models.mean(parquet.read(file, ids, column)[column] for file in members)
    parquet.write(output, parquet.read(members[0], ids) | {column: mean}, ids)


def held_rows(job: Job) -> None:
    panel, years = job.params.data.panel(), job.params.years
    rows = panel.rows_of_years(years[0], years[-1])
    names = ["stock", "month", "market_cap", "price", "spread", "nyse", "size_group", "cap_limit"]
    columns = {name: getattr(panel, name) for name in names}
    known = {name: values[rows] for name, values in columns.items() if values is not None}
    if panel.country is not None:
        known[WITHIN] = np.array(panel.countries, object)[panel.country[rows]]
    parquet.write(job.output.stocks, known, panel.ids)

    months = np.unique(panel.month[rows])
    series = [] if panel.macro is None else panel.macro[months - panel.month[0]]
    macro = pd.DataFrame(series, range(len(months)), job.params.data.summary().macro_series)
    parquet.write(job.output.macro, {"month": months, **macro}, panel.ids)


def _write_record(file: Path, saved: models.Saved, values: np.ndarray) -> None:
    names = {"model": saved.model, "year": saved.year, "fold": saved.fold}
    about = {"saved_model": saved.file.name, **saved.fit.record, "constant": is_constant(values)}
    file.write_text(json.dumps(names | about, indent=1))


def write_forecasts(job: Job, panel: Panel, rows: np.ndarray, values: np.ndarray) -> None:
    columns = {
        "stock": panel.stock[rows],
        "month": panel.month[rows],
        "forecast": values,
        "realized": panel.realized[rows],
    }
    parquet.write(job.output.forecasts, columns, panel.ids)
