"""A test year's pools, and its bounds at one level."""

import numpy as np
import pandas as pd

from boundsort.bounds.forward import forward_half_widths
from boundsort.bounds.pools import make_pools
from boundsort.bounds.widths import pool_half_widths
from boundsort.jobs import parquet
from boundsort.jobs.job import Job


def pools(job: Job) -> None:
    panel = job.params.data.panel()
    folds = [parquet.read(file, panel.ids, "stock", "residual") for file in job.input.residuals]
    stock, residual = (np.concatenate([fold[name] for fold in folds]) for name in folds[0])
    write_pools(job, stock, residual, panel.stock, panel.ids)


def write_pools(
    job: Job, stock: np.ndarray, residual: np.ndarray, tested: np.ndarray, ids: np.ndarray
) -> None:
    """Only the `tested` stocks need one."""
    kept = np.isin(stock, tested)
    parquet.write(job.output.pools, make_pools(stock[kept], residual[kept]), ids)


def from_pools(job: Job) -> None:
    ids = job.params.data.panel().ids
    rows = parquet.read(job.input.forecasts, ids)
    pools = pd.DataFrame(parquet.read(job.input.pools, ids, "stock", "abs_residual"))
    level, min_pool = job.params.level, job.params.min_pool
    _write(job, rows, *pool_half_widths(pools, rows["stock"], rows["month"], level, min_pool), ids)


def from_past_errors(job: Job) -> None:
    ids = job.params.data.panel().ids
    years = [parquet.read(file, ids) for file in job.input.forecasts]
    past, rows = pd.concat(map(pd.DataFrame, years)), years[-1]
    errors = (past.realized - past.forecast).abs().to_numpy()
    stock, month = past.stock.to_numpy(), past.month.to_numpy()
    width, size = forward_half_widths(stock, month, errors, job.params.level)
    start = len(past) - len(rows["stock"])
    _write(job, rows, width[start:], size[start:], ids)


def _write(
    job: Job, rows: dict[str, np.ndarray], width: np.ndarray, size: np.ndarray, ids: np.ndarray
) -> None:
    del rows["realized"]
    band = {"lower": rows["forecast"] - width, "upper": rows["forecast"] + width}
    parquet.write(job.output.bounds, rows | {"half_width": width, **band, "pool_size": size}, ids)
