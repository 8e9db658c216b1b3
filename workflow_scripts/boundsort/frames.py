"""Check the data frames and settings that the Python API is given, and put the frames in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from boundsort.data.checks.refusals import FEW_RETURNS, TOO_LARGE, typical_size
from boundsort.data.files.dates import parse_days
from boundsort.errors import InputError
from boundsort.months import month_name, name_months

# An excess return can fall a little below -100%, but only one in percent falls this far.
LOWEST_RETURN = -1.5
WITHIN = "sorted_within"  # the column of countries, in a study of several


def stock_months(
    frame: pd.DataFrame, name: str, complete: Sequence[str], partial: Sequence[str] = ()
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """Order a frame by month and id. Also give its ids as text, and each row's stock and month.

    `complete` and `partial` name its numeric columns. Only the latter may have missing values.
    """
    frame, month = _checked(frame, name, ["id"], complete, partial)
    code, labels = pd.factorize(frame["id"])
    if (code < 0).any():
        raise InputError(f"`{name}` has rows with no id. Drop them.")
    # As text, 10001, 10001.0 and "10001" are one stock, whichever frame has which.
    text = pd.Series(np.asarray(labels)).convert_dtypes().astype(str).to_numpy(str)
    ids, position = np.unique(text, return_inverse=True)
    stock = position[code]

    key = month * len(ids) + stock
    order = np.argsort(key)
    repeated = order[1:][np.diff(key[order]) == 0]
    if len(repeated):
        example = f"{ids[stock[repeated[0]]]} in {month_name(month[repeated[0]])}"
        raise InputError(
            f"`{name}` repeats a stock-month, such as {example}. Keep one row of each."
        )
    return frame.take(order).reset_index(drop=True), ids, stock[order], month[order]


def monthly(frame: pd.DataFrame, name: str, numbers: Sequence[str]) -> pd.DataFrame:
    """These columns of a frame with one row a month, indexed by integer month."""
    frame, month = _checked(frame, name, [], [], numbers)
    table = frame[list(numbers)].set_axis(month).sort_index()
    if table.index.has_duplicates:
        repeated = name_months(table.index[table.index.duplicated()])
        raise InputError(f"`{name}` repeats {repeated}. Give it one row a month.")
    refuse_holes(month, name)
    for column in numbers:
        refuse_holes(table[column].dropna().index.to_numpy(), f"{name}.{column}")
    return table


def refuse_holes(month: np.ndarray, name: str) -> None:
    if len(month):
        holes = np.flatnonzero(np.bincount(month - month.min()) == 0) + month.min()
        if len(holes):
            raise InputError(f"`{name}` has nothing for {name_months(holes)}. Give every month.")


def refuse_percent(returns: pd.Series, name: str) -> None:
    too_large = (
        returns.count() >= FEW_RETURNS and typical_size(returns.to_numpy()[:100_000]) > TOO_LARGE
    )
    if returns.min() < LOWEST_RETURN or too_large:
        raise InputError(
            f"`{name}` runs from {returns.min():g} to {returns.max():g}, so it seems to be in "
            "percent. Give returns and forecasts as decimals: 5% is 0.05."
        )


def require(frame: pd.DataFrame, name: str, needed: Sequence[str]) -> None:
    """Stop unless this is a frame with rows, and with each of these columns once."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"`{name}` must be a pandas data frame with {', '.join(needed)}.")
    unclear = [column for column in needed if list(frame.columns).count(column) != 1]
    if unclear:
        raise InputError(
            f"`{name}` needs exactly one column called each of: {', '.join(unclear)}. "
            f"Its columns are: {', '.join(map(str, frame.columns))}."
        )
    if frame.empty:
        raise InputError(f"`{name}` has no rows.")


def characteristics(frame: pd.DataFrame, name: str, needed: Sequence[str]) -> list[np.ndarray]:
    """These columns as numbers. As in a study's file, case is ignored and infinity is missing."""
    written = {str(column).casefold(): column for column in frame.columns}
    found = [each if each in frame else written.get(each.casefold(), each) for each in needed]
    require(frame, name, found)
    columns = []
    for column in found:
        values = pd.to_numeric(frame[column], errors="coerce").to_numpy(float, na_value=np.nan)
        if len(wrong := frame[column][np.isnan(values) & frame[column].notna().to_numpy()]):
            raise InputError(f"`{name}.{column}` holds '{wrong.iloc[0]}', which is no number.")
        columns.append(values)
    return columns


def countries(frame: pd.DataFrame, name: str) -> np.ndarray:
    require(frame, name, [WITHIN])
    codes = pd.factorize(frame[WITHIN], sort=True)[0]
    if (codes < 0).any():
        raise InputError(f"`{name}.{WITHIN}` is missing in some rows. Give each its country.")
    return codes


def _checked(
    frame: pd.DataFrame,
    name: str,
    labels: Sequence[str],
    complete: Sequence[str],
    partial: Sequence[str],
) -> tuple[pd.DataFrame, np.ndarray]:
    """The frame with its numbers as floats, and its months as integers."""
    require(frame, name, [*labels, "month", *complete, *partial])
    causes, numbers = [], {}
    for column in [*complete, *partial]:
        values = pd.to_numeric(frame[column], errors="coerce").to_numpy(float, na_value=np.nan)
        absent = frame[column].isna().to_numpy()
        wrong = frame[column][~np.isfinite(values) & ~absent]
        if len(wrong):
            causes.append(f"`{name}.{column}` holds '{wrong.iloc[0]}', which is no finite number.")
        if column in complete and absent.any():
            causes.append(f"`{name}.{column}` is missing in {absent.sum():,} rows. Drop them.")
        numbers[column] = values

    code, dates = pd.factorize(frame["month"], use_na_sentinel=False)
    days = parse_days(dates)
    if np.isnat(days).any():
        causes.append(f"`{name}.month` holds '{dates[np.isnat(days)][0]}', which is not a date.")
    if causes:
        raise InputError(*causes)
    return frame.assign(**numbers), days.astype("datetime64[M]").astype(int)[code]


def setting(name: str, kind: Any, value: Any) -> Any:
    """Check a value as the study file's would be."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        causes = [(e["loc"][0] if e["loc"] else name, e["msg"]) for e in error.errors()]
        lines = [f"`{key}`: {text.removeprefix('Value error, ')}" for key, text in causes]
        raise InputError(*lines) from None
