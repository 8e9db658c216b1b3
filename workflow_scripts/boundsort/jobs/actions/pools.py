"""A test year's pools, from its fold fits' residuals."""

from pathlib import Path

import numpy as np

from boundsort.bounds.pools import make_pools
from boundsort.jobs import parquet, paths, store
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, year: int) -> None:
    panel = store.load_panel(run.data)
    files = (
        run.path(paths.RESIDUALS, model=model, year=year, fold=fold + 1)
        for fold in range(run.study.window.folds)
    )
    folds = [parquet.read(file, panel.ids, "stock", "residual") for file in files]
    stock, residual = (np.concatenate([fold[name] for fold in folds]) for name in folds[0])
    tested = np.isin(stock, panel.stock[panel.rows_of_years(year, year)])
    parquet.write(outputs[0], make_pools(stock[tested], residual[tested]), panel.ids)
