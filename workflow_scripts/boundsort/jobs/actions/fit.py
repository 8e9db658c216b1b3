"""One grid search: a year's forecasts, or a fold's residuals."""

import json
from pathlib import Path

import numpy as np

from boundsort.forecasting.fit import fit_model
from boundsort.jobs import parquet, store
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, year: int, fold: int = 0) -> None:
    panel = store.load_panel(run.data)
    fit = fit_model(panel, store.load_moments(run.data), run.study, model, year, fold)
    stock, month, realized = panel.stock[fit.rows], panel.month[fit.rows], panel.realized[fit.rows]
    if fold:
        # Residuals are most of a study's disk. By stock, in single precision, they take a third.
        order = np.argsort(stock, kind="stable")
        residual = (realized - fit.prediction).astype(np.float32)
        columns = {"stock": stock[order], "month": month[order], "residual": residual[order]}
    else:
        # The features have no more digits than these, and the bounds then take half the disk.
        forecast = fit.prediction.astype(np.float32).astype(float)
        columns = {"stock": stock, "month": month, "forecast": forecast, "realized": realized}
    parquet.write(outputs[0], columns, panel.ids)
    record = {"model": model, "year": year, "fold": fold, **fit.record}
    outputs[1].write_text(json.dumps(record, indent=1))
