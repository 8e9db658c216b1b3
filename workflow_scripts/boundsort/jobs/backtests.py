"""One model's forecasts and bounds, gathered from their yearly files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.jobs import parquet
from boundsort.jobs.job import Job
from boundsort.study.declared import UndeclaredError


def load_backtest(job: Job, pool_files: Sequence[Path] = ()) -> Backtest:
    """The input `bounds` has every year of the first of the param `levels`, then of the next."""
    model, years, levels = job.wildcards.model, job.params.years, job.params.levels
    panel = job.params.data.panel()

    def column(files: list[Path], name: str) -> np.ndarray:
        return np.concatenate([parquet.read(file, panel.ids, name)[name] for file in files])

    def pools(year: int) -> pd.DataFrame:
        if not pool_files:
            raise UndeclaredError("pools")
        file = pool_files[years.index(year)]
        return pd.DataFrame(parquet.read(file, panel.ids, "stock", "abs_residual"))

    tested = panel.rows_of_years(years[0], years[-1])
    rows = np.arange(tested.start, tested.stop)
    if model in panel.outside:
        rows = rows[np.isfinite(panel.outside[model][tested])]
        forecast = panel.outside[model][rows]
    else:
        forecast = column(job.input.forecasts, "forecast")
    bounds = [job.input.bounds[at * len(years) :][: len(years)] for at in range(len(levels))]
    return Backtest(
        model=model,
        panel=panel,
        market=job.params.data.market(),
        rows=rows,
        forecast=forecast,
        half_widths={
            a: column(files, "half_width") for a, files in zip(levels, bounds, strict=True)
        },
        pool_size=column(bounds[0], "pool_size") if levels else np.zeros(len(rows), int),
        pools=None if model in panel.outside else pools,
        target=job.params.target,
    )
