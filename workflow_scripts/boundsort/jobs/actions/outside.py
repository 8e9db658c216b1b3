"""A year of outside forecasts, filed as a model's are."""

from pathlib import Path

import numpy as np

from boundsort.jobs import parquet, store
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, year: int) -> None:
    panel = store.load_panel(run.data)
    rows = panel.rows_of_years(year, year)
    columns = {
        "stock": panel.stock[rows],
        "month": panel.month[rows],
        "forecast": panel.outside[model][rows],
        "realized": panel.realized[rows],
    }
    given = np.isfinite(columns["forecast"])
    parquet.write(outputs[0], {name: values[given] for name, values in columns.items()}, panel.ids)
