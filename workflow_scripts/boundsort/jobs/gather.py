"""Results of all the study's models, gathered from a job's inputs for a table or a figure."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boundsort.jobs import parquet
from boundsort.jobs.job import Job
from boundsort.study.declared import UndeclaredError


def _declared(files: list[Path], name: str) -> list[Path]:
    if not files:
        raise UndeclaredError(name)
    return files


def analysis(job: Job, name: str) -> pd.DataFrame:
    """Every model's rows of one analysis."""
    files = [file for file in job.input.analyses if file.parent.name == name]
    frames = list(map(pd.read_parquet, _declared(files, name)))
    # An empty frame has no column types, and would turn the others' numbers into objects.
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def table(job: Job, name: str) -> pd.DataFrame:
    files = [file for file in job.input.tables if file.stem == name]
    return pd.read_parquet(files[0]) if files else analysis(job, name)


def series(job: Job) -> pd.DataFrame:
    frames = (
        pd.DataFrame(parquet.read(file, np.empty(0))).assign(model=file.parent.name, sort=file.stem)
        for file in _declared(job.input.series, "series")
    )
    return pd.concat(frames, ignore_index=True)


def orders(job: Job) -> pd.DataFrame:
    files = _declared(job.input.orders, "trades")
    frames = [pd.read_parquet(f).assign(model=f.parent.name, sort=f.stem) for f in files]
    rows = pd.concat(frames, ignore_index=True)
    return rows[["model", "sort", *rows.columns[:-2]]].assign(
        month=rows["month"].dt.strftime("%Y-%m")
    )


def variants(job: Job) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, _declared(job.input.variants, "variants")))


def fit_records(job: Job) -> list[dict[str, Any]]:
    return [json.loads(file.read_bytes()) for file in job.input.fits]


def example_bands(job: Job) -> pd.DataFrame:
    """The bands of the stock that the study names, or of the first with the most test months."""
    panel, years, named = job.params.data.panel(), job.params.years, job.params.example_stock
    tested = panel.rows_of_years(years[0], years[-1])
    if named is None:
        forecast = np.isfinite(sum(panel.outside.values(), np.zeros(len(panel.stock)))[tested])
        stock = int(np.bincount(panel.stock[tested], forecast).argmax())
    else:
        stock = list(map(str, panel.ids)).index(named)
    own = panel.stock == stock
    realized = pd.Series(panel.realized[own], panel.month[own])
    frames, columns = [], ("stock", "month", "forecast", "lower", "upper")
    for file in _declared(job.input.bounds, "example_bands"):
        rows = pd.DataFrame(parquet.read(file, panel.ids, *columns))
        frames.append(rows[rows.pop("stock") == stock].assign(model=file.parts[-3], sort=file.stem))
    bands = pd.concat(frames, ignore_index=True)
    return bands.assign(id=panel.ids[stock], realized=bands.month.map(realized))
