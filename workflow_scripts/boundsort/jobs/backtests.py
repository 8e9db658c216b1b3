"""One model's forecasts and bounds, gathered from their files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.jobs import parquet
from boundsort.jobs.job import Job
from boundsort.portfolios.stocks import MEASURES
from boundsort.study.declared import UndeclaredError, values_of


def read_column(files: Sequence[Path], name: str) -> np.ndarray:
    return np.concatenate([parquet.read(file, np.empty(0), name)[name] for file in files])


def load_backtest(job: Job) -> Backtest:
    """From whichever of `forecasts`, `bounds`, `pools`, `residuals` and `uncertainty` it has.

    Each goes year by year. `bounds` has every year of the first of `levels`, then of the next.
    `uncertainty` holds the forecasts too.
    """
    model, years, panel = job.wildcards.model, job.params.years, job.params.data.panel()
    inputs, levels = values_of(job.input), values_of(job.params).get("levels", [])

    def of_year(name: str, year: int) -> list[Path]:
        if not inputs.get(name):
            raise UndeclaredError(name)
        count = len(inputs[name]) // len(years)
        return inputs[name][years.index(year) * count :][:count]

    def pools(year: int) -> pd.DataFrame:
        (file,) = of_year("pools", year)
        return pd.DataFrame(parquet.read(file, panel.ids, "stock", "abs_residual"))

    tested, measured = panel.rows_of_years(years[0], years[-1]), inputs.get("uncertainty")
    rows = np.arange(tested.start, tested.stop)
    if outside := model in panel.outside:
        rows = rows[np.isfinite(panel.outside[model][tested])]
        forecast = panel.outside[model][rows]
    else:
        forecast = read_column(measured or job.input.forecasts, "forecast")
    bounds = [job.input.bounds[at * len(years) :][: len(years)] for at in range(len(levels))]
    return Backtest(
        model=model,
        panel=panel,
        market=job.params.data.market(),
        rows=rows,
        forecast=forecast,
        half_widths={a: read_column(f, "half_width") for a, f in zip(levels, bounds, strict=True)},
        pool_size=read_column(bounds[0], "pool_size") if levels else np.zeros(len(rows), int),
        pools=None if outside else pools,
        target=job.params.target,
        residuals=None
        if outside
        else lambda year: read_column(of_year("residuals", year), "residual"),
        measures=parquet.read(measured[0], panel.ids, *MEASURES, "volatility") if measured else {},
    )
