"""Forecasts made elsewhere, dated by the month that they predict."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from boundsort.data.checks.refusals import holes, typical_size
from boundsort.data.files.table_file import TableFile
from boundsort.data.ids import locate
from boundsort.data.panel import Panel
from boundsort.data.years import FEWEST_OUTSIDE_MONTHS
from boundsort.errors import InputError
from boundsort.months import month_name, name_months
from boundsort.study.layouts import OutsideForecasts

# Forecasts are a fraction of the size of returns. In percent they are ten times it or more.
TOO_LARGE = 3


def read_outside(settings: OutsideForecasts) -> pd.DataFrame:
    """`id`, the holding `month` and `forecast`, with one row for each forecast that exists."""
    columns = settings.columns
    file = TableFile(settings.path, settings, "outside_forecasts")
    percent = [columns.forecast] if settings.return_unit == "percent" else []
    rows = file.read(columns.date, columns.id, numbers=[columns.forecast], percent=percent)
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


def on_panel(name: str, forecasts: pd.DataFrame, panel: Panel) -> np.ndarray:
    """The forecast for each row of the panel, or NaN."""
    found = locate(panel.ids[panel.stock], panel.month, forecasts["id"], forecasts["month"])
    if (found < 0).all():
        first = forecasts.iloc[:1].to_dict("records")[0]
        raise InputError(
            f"None of the outside forecasts `{name}` is for a stock and month of the panel. One is "
            f"for {str(first['id'])!r} in {month_name(first['month'])}. The panel has ids such as "
            f"{str(panel.ids[0])!r}, and holds {name_months(np.unique(panel.month).tolist())}."
        )
    values = np.append(forecasts["forecast"].to_numpy(float), np.nan)[found]
    if causes := list(_faults(name, values, panel)):
        raise InputError(*causes)
    return values


def _faults(name: str, values: np.ndarray, panel: Panel) -> Iterator[str]:
    rows = np.flatnonzero(np.isfinite(values))
    if empty := holes(panel.month[rows]):
        yield (
            f"The forecasts `{name}` have no stock of the panel for {name_months(empty)}. They "
            "need every holding month from their first to their last."
        )
    has_error = pd.Series(np.isfinite(panel.realized[rows]))
    earlier_errors = (has_error.groupby(panel.stock[rows]).cumsum() - has_error).max()
    if earlier_errors < FEWEST_OUTSIDE_MONTHS - 1:
        yield (
            f"The forecasts `{name}` give no stock more than {earlier_errors} earlier errors, and "
            f"bounds need {FEWEST_OUTSIDE_MONTHS - 1}. Bring a longer history, with ids that "
            "stay the same from month to month."
        )
    forecast, realized = typical_size(values), typical_size(panel.realized[rows])
    if forecast > TOO_LARGE * realized:
        yield (
            f"The forecasts `{name}` are typically {forecast:.1%} in size, and the returns "
            f"{realized:.1%}. For percent, set `outside_forecasts.{name}.return_unit: percent`. "
            "Scores, ranks or annual returns give no bounds: they must be monthly returns."
        )
