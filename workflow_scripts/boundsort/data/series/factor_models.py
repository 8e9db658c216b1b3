"""Any table of monthly factors: wide or long, French's or another publisher's."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.data.files.dates import DATE_NAMES
from boundsort.data.files.french_library import read_sections
from boundsort.data.files.table_file import TableFile
from boundsort.data.series.monthly import date_column, letters, one_row_a_month, without_holes
from boundsort.errors import InputError
from boundsort.months import name_months
from boundsort.study.inputs import Downloadable, FactorModel

NAMES, RETURNS = ("name", "factor", "theme"), ("ret", "return", "value")  # of a long file's columns
NOT_FACTORS = {"rf", "year", "month"}  # as `letters`
# A factor moves by 0.005 to 0.03 in a typical month, which is 0.5 to 3 in percent.
DECIMAL_OR_PERCENT = 0.12
MOST_FACTORS = 200


def read_factor_model(
    path: Path, settings: FactorModel, setting: str, base: pd.DataFrame | None
) -> pd.DataFrame:
    """Decimals by month, for the months that have every factor. `base` is what it `adds_to`."""
    frame = _chosen(_read(path, settings, setting), path, settings, setting)
    frame = _as_decimals(
        without_holes(one_row_a_month(frame, str(path)), str(path)), path, settings
    )
    if base is None:
        return frame
    if twice := [name for name in frame if letters(name) in map(letters, base)]:
        raise InputError(
            f"{path} has {twice[0]}, which {settings.adds_to} has too. List the others under "
            f"`{setting}.columns`, or remove `adds_to`."
        )
    if (joined := base.join(frame, how="inner")).empty:
        raise InputError(f"{path} has no month that {settings.adds_to} has. Check its dates.")
    return joined


def _read(path: Path, settings: FactorModel, setting: str) -> pd.DataFrame:
    """Every series in the file, by integer month."""
    described = any(
        getattr(settings, key) != field.default
        for key, field in Downloadable.model_fields.items()
        if key not in ("path", "download")
    )
    file = None
    with suppress(*[] if described else [InputError]):  # French's files are several tables in one
        file = TableFile(path, settings, setting)
    if file and (described or _long_columns(file) or _has_year_and_month(file, settings)):
        return _read_table(file, path, settings, setting)
    monthly = [section.frame for section in read_sections(path) if section.monthly]
    if not monthly:
        raise InputError(f"{path} has no monthly rows. Name its dates as `{setting}.date`.")
    return pd.concat([frame for frame in monthly if frame.columns.equals(monthly[0].columns)])


def _long_columns(file: TableFile) -> tuple[str, str] | None:
    name, value = (next(filter(file.has, usual), None) for usual in (NAMES, RETURNS))
    return (file.find(name), file.find(value)) if name and value else None


def _has_year_and_month(file: TableFile, settings: FactorModel) -> bool:
    dated = settings.date or any(file.has(name) for name in DATE_NAMES if name != "month")
    return file.has("year") and file.has("month") and not dated


def _read_table(file: TableFile, path: Path, settings: FactorModel, setting: str) -> pd.DataFrame:
    long, in_parts = _long_columns(file), _has_year_and_month(file, settings)
    date, parts = date_column(file, settings), []
    if in_parts:
        file = TableFile(path, settings.model_copy(update={"date_format": "%Y"}), setting)
        date, parts = file.find("year"), [file.find("month")]
    if long:
        rows = file.read(date, long[0], numbers=[long[1], *parts])
    else:
        others = [name for name in file.columns if name not in (date, *parts)]
        named = [name for name in others if name.casefold() in map(str.casefold, settings.columns)]
        rows = file.read(date, numbers=[*named, *parts], maybe_numbers=[] if named else others)
    month = rows.month.astype(np.int64)
    for part in parts:
        if not np.isin(number := rows.numbers.pop(part), range(1, 13)).all():
            raise InputError(
                f"{path}: beside `year`, `month` must run from 1 to 12. If it holds whole dates, "
                f"set `{setting}.date: month`."
            )
        month += number.astype(np.int64) - 1
    if not long:
        return pd.DataFrame(rows.numbers, month, dtype=float)
    table = pd.DataFrame(
        {"month": month, "name": rows.id.astype(str), "ret": rows.numbers[long[1]]}
    )
    table = table.drop_duplicates()
    if len(twice := table[table.duplicated(["month", "name"])]):
        raise InputError(
            f"{path} has several returns of {twice['name'].iloc[0]} for "
            f"{name_months(twice['month'].tolist()[:1])}. Keep the monthly rows of one location "
            "and one weighting."
        )
    return table.pivot(index="month", columns="name", values="ret").rename_axis(
        index=None, columns=None
    )


def _chosen(frame: pd.DataFrame, path: Path, settings: FactorModel, setting: str) -> pd.DataFrame:
    written = {name.casefold(): name for name in frame}
    wanted = settings.columns or [name for name in frame if letters(name) not in NOT_FACTORS]
    wanted = list(dict.fromkeys(name.casefold() for name in wanted))
    if (absent := [name for name in wanted if name not in written]) or not wanted:
        raise InputError(
            f"{path} has no factor {', '.join(absent)}".rstrip()
            + f". It has: {', '.join(list(frame)[:15]) or 'none'}. Correct `{setting}.columns`."
        )
    if len(wanted) > MOST_FACTORS:
        raise InputError(
            f"{path} has {len(wanted):,} factors, and the most is {MOST_FACTORS}. List those to "
            f"use under `{setting}.columns`."
        )
    return frame[[written[name] for name in wanted]]


def _as_decimals(frame: pd.DataFrame, path: Path, settings: FactorModel) -> pd.DataFrame:
    large = frame.abs().median() > DECIMAL_OR_PERCENT
    seems = "percent" if large.any() else "decimal"
    if large.any() and not large.all() and settings.return_unit != "percent":
        raise InputError(
            f"{path}: {large.idxmax()} seems to be in percent, or no return, and {large.idxmin()} "
            "in decimals. List the factors under `columns`, or set `return_unit: percent`."
        )
    if settings.return_unit not in (None, seems):
        raise InputError(
            f"{path} seems not to be in {settings.return_unit}. Set `return_unit: {seems}`."
        )
    frame = frame / 100 if seems == "percent" else frame
    if (typical := frame.abs().median()).max() > DECIMAL_OR_PERCENT:
        raise InputError(
            f"{path}: {typical.idxmax()} is too large for a monthly return. List the factors "
            "under `columns`."
        )
    return frame
