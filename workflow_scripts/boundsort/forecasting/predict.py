"""Apply a fitted model, with the same two guarantees for every model."""

import numpy as np

from boundsort.forecasting.design import Design
from boundsort.forecasting.task import Predictor


def predict_rows(predict: Predictor, design: Design, rows: np.ndarray) -> np.ndarray:
    """Forecast these ascending rows of the panel.

    A matrix product's rounding depends on its shape and on a row's place in it. So each month is
    predicted alone, which no later month can then affect, and each distinct row only once, so
    that stocks with equal features tie exactly.
    """
    forecasts = np.empty(len(rows))
    starts = np.flatnonzero(np.diff(design.panel.month[rows])) + 1
    for month_rows, out in zip(np.split(rows, starts), np.split(forecasts, starts), strict=True):
        if len(month_rows):
            block = design.block(month_rows)
            values = np.column_stack([block.characteristics, block.industry.astype(np.float32)])
            values += 0  # -0.0 becomes 0.0, so equal values have equal bytes
            keys = values.view(f"V{values[0].nbytes}").ravel()
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            out[:] = predict(block.take(first))[inverse]
    return forecasts
