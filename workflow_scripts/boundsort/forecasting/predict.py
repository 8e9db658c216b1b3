"""Apply a fitted model, with the same two guarantees for every model."""

from collections.abc import Callable

import numpy as np

from boundsort.data.panel import Panel
from boundsort.errors import InputError
from boundsort.forecasting.design import Block, Design
from boundsort.forecasting.saved import Fit
from boundsort.months import name_months


def target_rows(panel: Panel, months: np.ndarray, fold: int) -> np.ndarray:
    """The point fit predicts every row of its months, and a fold fit those with a return."""
    span = panel.rows(months[0], months[-1])
    rows = np.arange(span.start, span.stop)
    return rows[~np.isnan(panel.realized[span])] if fold else rows


def forecast(fit: Fit, panel: Panel, rows: np.ndarray, label: str) -> np.ndarray:
    design, months = fit.columns.on(panel), np.unique(panel.month[rows])
    if len(absent := months[np.isnan(design.multipliers_in(months)).any(axis=1)]):
        raise InputError(
            f"{label}: the macro series are missing for the holding months "
            f"{name_months(absent.tolist())}. Extend the study's data to them."
        )
    forecasts = predict_rows(fit.predict, design, rows)
    if not np.isfinite(forecasts).all():
        raise InputError(
            f"{label}: some forecasts are not finite with {fit.record['chosen']}. "
            "Change the model's grid."
        )
    return forecasts


def is_constant(forecasts: np.ndarray) -> bool:
    return bool(len(forecasts) and forecasts.min() == forecasts.max())


def predict_rows(
    predict: Callable[[Block], np.ndarray], design: Design, rows: np.ndarray
) -> np.ndarray:
    """Forecast these ascending rows of the panel.

    A matrix product's rounding depends on its shape and on a row's place in it. So each month is
    predicted alone, which no later month can then affect, and each distinct row only once, so
    that stocks with equal features tie exactly.
    """
    forecasts = np.empty(len(rows))
    starts = np.flatnonzero(np.diff(design.panel.month[rows])) + 1
    for month_rows, out in zip(np.split(rows, starts), np.split(forecasts, starts), strict=True):
        if len(month_rows):
            out[:] = _once_for_each(predict, design.block(month_rows))
    return forecasts


def _once_for_each(predict: Callable[[Block], np.ndarray], block: Block) -> np.ndarray:
    values = block.characteristics + np.float32(0)  # -0.0 becomes 0.0: equal values, equal bytes
    # Rows whose hashes all differ are distinct, which spares most months a slow sort.
    factors = np.arange(1, 2 * values.shape[1], 2, dtype=np.uint32) ** 3 * np.uint32(2654435761)
    if np.diff(np.sort(np.einsum("rc,c->r", values.view(np.uint32), factors))).all():
        return predict(block)
    values = np.column_stack([values, block.industry.astype(np.float32)])
    keys = values.view(f"V{values[0].nbytes}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return predict(block.take(first))[inverse]
