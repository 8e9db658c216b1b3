"""One model's forecasts and bounds, gathered from their yearly files."""

import numpy as np
import pandas as pd

from boundsort.analyses.tools.backtest import Backtest
from boundsort.jobs import parquet, paths, store
from boundsort.jobs.run import Run
from boundsort.study.settings import level_name


def load_backtest(run: Run, model: str, levels: list[float]) -> Backtest:
    panel = store.load_panel(run.data)

    def column(pattern: str, name: str, **names: str) -> np.ndarray:
        files = (run.path(pattern, model=model, year=year, **names) for year in run.years)
        return np.concatenate([parquet.read(file, panel.ids, name)[name] for file in files])

    def pools(year: int) -> pd.DataFrame:
        file = run.path(paths.POOLS, model=model, year=year)
        return pd.DataFrame(parquet.read(file, panel.ids, "stock", "abs_residual"))

    tested = panel.rows_of_years(run.years[0], run.years[-1])
    rows = np.arange(tested.start, tested.stop)
    outside = model in run.study.outside_forecasts
    if outside:
        rows = rows[np.isfinite(panel.outside[model][tested])]
    return Backtest(
        model=model,
        panel=panel,
        market=store.load_market(run.data),
        rows=rows,
        forecast=column(paths.FORECASTS, "forecast"),
        half_widths={a: column(paths.BOUNDS, "half_width", level=level_name(a)) for a in levels},
        pool_size=(
            column(paths.BOUNDS, "pool_size", level=level_name(levels[0]))
            if levels
            else np.zeros(len(rows), int)
        ),
        pools=None if outside else pools,
    )
