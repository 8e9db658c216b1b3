"""Forecasts made elsewhere, dated by the month that they predict."""

import numpy as np
import pandas as pd

from boundsort.data.table_file import TableFile
from boundsort.errors import InputError
from boundsort.months import month_name
from boundsort.study.layouts import OutsideForecasts


def read_outside(settings: OutsideForecasts) -> pd.DataFrame:
    """`id`, the holding `month` and `forecast`, with one row for each forecast that exists."""
    columns = settings.columns
    file = TableFile(settings.path, settings, "outside_forecasts")
    rows = file.read(id=columns.id, date=columns.date, numbers=[columns.forecast])
    forecast = rows.numbers[columns.forecast].astype(float)
    forecasts = pd.DataFrame({"id": rows.id, "month": rows.month, "forecast": forecast})
    forecasts = forecasts[np.isfinite(forecast)].drop_duplicates(ignore_index=True)
    if forecasts.empty:
        raise InputError(f"{settings.path} has no number in its column {columns.forecast}.")
    if len(twice := forecasts[forecasts.duplicated(["id", "month"])]):
        raise InputError(
            f"{settings.path} has different forecasts for {twice['id'].iloc[0]} in "
            f"{month_name(twice['month'].iloc[0])}. Keep one for each stock and month."
        )
    if settings.dated_by == "month_before":
        forecasts["month"] += 1
    return forecasts
