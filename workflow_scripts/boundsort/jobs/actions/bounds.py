"""A test year's bounds at one level."""

from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.bounds.forward import forward_half_widths
from boundsort.bounds.widths import pool_half_widths
from boundsort.jobs import parquet, paths, store
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, year: int, level: str) -> None:
    ids, quantile = store.load_panel(run.data).ids, run.study.sorts[level]
    assert quantile is not None

    def forecasts(year: int) -> dict[str, np.ndarray]:
        return parquet.read(run.path(paths.FORECASTS, model=model, year=year), ids)

    rows = forecasts(year)
    if model in run.study.outside_forecasts:
        past = pd.concat(pd.DataFrame(forecasts(each)) for each in run.years if each <= year)
        errors = (past.realized - past.forecast).abs().to_numpy()
        widths = forward_half_widths(past.stock.to_numpy(), past.month.to_numpy(), errors, quantile)
        half_width, pool_size = (values[-len(rows["stock"]) :] for values in widths)
    else:
        file = run.path(paths.POOLS, model=model, year=year)
        pools = pd.DataFrame(parquet.read(file, ids, "stock", "abs_residual"))
        half_width, pool_size = pool_half_widths(
            pools, rows["stock"], rows["month"], quantile, run.study.min_pool
        )
    del rows["realized"]
    band = {"lower": rows["forecast"] - half_width, "upper": rows["forecast"] + half_width}
    parquet.write(
        outputs[0], rows | {"half_width": half_width, **band, "pool_size": pool_size}, ids
    )
