"""Read monthly series: one value a month, with no holes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.data.files.dates import DATE_NAMES
from boundsort.data.files.table_file import TableFile
from boundsort.errors import InputError
from boundsort.months import name_months
from boundsort.study.inputs import Downloadable

OTHER_NAMES = {"mktexcess": "mktrf", "riskfree": "rf"}  # Tidy Finance's


def letters(name: str) -> str:
    """A factor's name in any spelling: copies write Mkt-RF as mktrf, Mkt.RF or mkt_rf."""
    plain = "".join(filter(str.isalnum, name.casefold()))
    return OTHER_NAMES.get(plain, plain)


def date_column(file: TableFile, settings: Downloadable) -> str:
    return file.find(settings.date or next(filter(file.has, DATE_NAMES), file.columns[0]))


def read_series(
    path: Path,
    settings: Downloadable,
    setting: str,
    columns: Sequence[str],
    percent: Sequence[str] = (),
) -> pd.DataFrame:
    """These columns by integer month, in order. Values may still be missing."""
    file = TableFile(path, settings, setting)
    rows = file.read(date_column(file, settings), numbers=columns, percent=percent)
    return one_row_a_month(pd.DataFrame(rows.numbers, rows.month, dtype=float), str(path))


def one_row_a_month(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    frame = frame.set_axis(frame.index.astype(np.int64)).replace([np.inf, -np.inf], np.nan)
    frame = frame[~frame.reset_index().duplicated().to_numpy()].sort_index()
    if frame.index.has_duplicates:
        months = name_months(frame.index[frame.index.duplicated()].tolist())
        raise InputError(f"{name} has different rows for one month ({months}). Give monthly data.")
    return frame


def without_holes(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """The months from the first complete row to the last."""
    frame = frame.dropna()
    if frame.empty:
        raise InputError(f"{name} has no values.")
    if holes := set(range(frame.index[0], frame.index[-1])).difference(frame.index.tolist()):
        raise InputError(
            f"{name} lacks a value for {name_months(holes)}. A series may start late or end "
            "early, but needs every month between."
        )
    return frame
