"""One model's part of an analysis, and a table of all models."""

from functools import partial
from typing import Any

import pandas as pd

from boundsort.jobs import gather
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.job import Job
from boundsort.months import month_name
from boundsort.report.formats.spreadsheet import csv_text
from boundsort.study.declared import values_of


def of_one_model(job: Job) -> None:
    backtest = load_backtest(job)
    frame = job.params.analysis.function(backtest, job.params.settings)
    frame.insert(0, "model", backtest.model)
    if "stock" in frame:
        frame["stock"] = backtest.panel.ids[frame.stock.to_numpy(int)]
        frame["month"] = frame.month.map(month_name)
    frame.rename(columns={"stock": "id"}).to_parquet(job.output.rows, index=False)


def table(job: Job) -> None:
    if (across := job.params.analysis) is None:
        frame = _read(job, job.wildcards.table)
    else:
        study = [job.params.settings] if values_of(job.params.settings) else []
        frame = across.function(*map(partial(_read, job), across.reads), *study)
    job.output.csv.write_text(csv_text(frame, job.params.simulated), encoding="utf-8")
    _one_type_a_column(frame).to_parquet(job.output.parquet, index=False)


def _read(job: Job, source: str) -> Any:
    if source == "market":
        return job.params.data.market()
    readers = {"fits": gather.fit_records, "variants": gather.variants, "trades": gather.orders}
    readers |= dict.fromkeys(["series", "contest"], gather.series)
    return readers[source](job) if source in readers else gather.analysis(job, source)


def _one_type_a_column(frame: pd.DataFrame) -> pd.DataFrame:
    """Parquet cannot mix numbers with words or lists, as a grid may. Such a column becomes text."""
    for name in frame.columns[frame.dtypes == "object"]:
        kinds = set(map(type, frame[name].dropna()))
        if not (kinds <= {int, float} or kinds == {bool}):
            frame = frame.assign(**{name: frame[name].map(str, na_action="ignore")})
    return frame
