"""Results of all the study's models, gathered for a table or a figure."""

import json
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from boundsort.jobs import parquet, paths, store
from boundsort.jobs.run import Run
from boundsort.report.context import Context


def analysis(run: Run, name: str) -> pd.DataFrame:
    files = (run.path(paths.ANALYSIS, analysis=name, model=m) for m in run.study.all_models)
    frames = [pd.read_parquet(file) for file in files]
    # An empty frame has no column types, and would turn the others' numbers into objects.
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def series(run: Run) -> pd.DataFrame:
    ids = store.load_panel(run.data).ids
    frames = (
        pd.DataFrame(parquet.read(run.path(paths.PORTFOLIOS, model=model, sort=sort), ids)).assign(
            model=model, sort=sort
        )
        for model in run.study.all_models
        for sort in run.study.sorts
    )
    return pd.concat(frames, ignore_index=True)


def fit_records(run: Run) -> list[dict[str, Any]]:
    files = (
        run.path(
            paths.FOLD_RECORD if fold else paths.POINT_RECORD, model=model, year=year, fold=fold
        )
        for model in run.study.models
        for year in run.years
        for fold in range(run.study.window.folds + 1)
    )
    return [json.loads(file.read_bytes()) for file in files]


def example_bands(run: Run) -> pd.DataFrame:
    """The bands of the stock that the study names, or of the first with the most test months."""
    panel, study = store.load_panel(run.data), run.study
    tested = panel.rows_of_years(run.years[0], run.years[-1])
    if study.example_stock is None:
        forecast = np.isfinite(sum(panel.outside.values(), np.zeros(len(panel.stock)))[tested])
        stock = int(np.bincount(panel.stock[tested], forecast).argmax())
    else:
        stock = list(map(str, panel.ids)).index(study.example_stock)
    own = panel.stock == stock
    realized = pd.Series(panel.realized[own], panel.month[own])
    frames = []
    for model in study.all_models:
        for sort in list(study.sorts)[1:]:
            files = (run.path(paths.BOUNDS, model=model, year=y, level=sort) for y in run.years)
            columns = ("stock", "month", "forecast", "lower", "upper")
            rows = pd.concat(pd.DataFrame(parquet.read(f, panel.ids, *columns)) for f in files)
            frames.append(rows[rows.pop("stock") == stock].assign(model=model, sort=sort))
    bands = pd.concat(frames, ignore_index=True)
    return bands.assign(id=panel.ids[stock], realized=bands.month.map(realized))


def context(run: Run) -> Context:
    def table(name: str) -> pd.DataFrame:
        if name == "placebo_draws":
            return analysis(run, name)
        return pd.read_parquet(run.path(paths.TABLE_DATA, table=name))

    return Context(
        study=run.study,
        name=run.study.name,
        summary=run.summary,
        years=run.years,
        table=table,
        series=partial(series, run),
        example_bands=partial(example_bands, run),
    )
