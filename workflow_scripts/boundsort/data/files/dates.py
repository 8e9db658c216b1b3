"""Read dates as researchers write them. Only the month matters, but it must be the right one."""

from datetime import timedelta

import numpy as np
import pandas as pd

from boundsort.errors import InputError

DATE_NAMES = ["date", "yyyymm", "observation_date", "caldt", "mthcaldt", "eom", "dateff", "month"]
# Tried in order, on text whose separators have become single dashes.
SPELLINGS = {
    r"\d{4}-\d\d?-\d\d?": "%Y-%m-%d",
    r"\d{8}": "%Y%m%d",
    r"\d{6}": "%Y%m",
    r"\d{4}-\d\d?": "%Y-%m",
    r"\d\d?-\d{4}": "%m-%Y",
    r"\d\d?-[a-z]{3}-\d{4}": "%d-%b-%Y",
    r"\d\d?-[a-z]{3}-\d\d": "%d-%b-%y",
    r"[a-z]{3}-\d\d?-\d{4}": "%b-%d-%Y",
    r"\d{4}-[a-z]{3}-\d\d?": "%Y-%b-%d",
    r"[a-z]{3}-\d{4}": "%b-%Y",
    r"\d{4}-[a-z]{3}": "%Y-%b",
    r"[a-z]{3}-\d\d": "%b-%y",
}
# Day and month in either order, then the year.
EITHER_ORDER = {r"\d\d?-\d\d?-\d{4}": "%Y", r"\d\d?-\d\d?-\d\d": "%y"}
TIME, OFFSET = r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+", r" ?(Z|UTC|[+-]\d\d:?\d\d|\+\d\d)"
ANY_TIME, IN_UTC = f"{TIME}({OFFSET})?", rf"{TIME} ?(Z|UTC|\+00(:?00)?)?"
COUNTS = {"excel": "1899-12-30", "stata_days": "1960-01-01", "stata_months": "1960-01"}
EARLIEST, LATEST = np.datetime64("1800-01-01"), np.datetime64("2199-12-31")


def months_of(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[M]").astype(np.int32)


def parse_days(
    values: pd.Series | pd.Index, pattern: str | None = None, zone: str | None = None
) -> np.ndarray:
    """Each value's day, or NaT where it is no date. A month with no day gives its last."""
    values = pd.Index(values)
    if isinstance(values, pd.PeriodIndex):
        values = values.to_timestamp(how="end")
    if isinstance(values, pd.DatetimeIndex):
        days = _local_days(values, zone)
    else:
        text = (
            values.astype(str).fillna("").str.strip().str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
        )
        if pattern in COUNTS:
            days = _counted(text, np.datetime64(COUNTS[pattern]))
        else:
            days = _formatted(text, pattern) if pattern else _spelled(text)
        # With no zone to convert to, a time with another offset than UTC's is local.
        if (timed := text.str.fullmatch(ANY_TIME if zone else IN_UTC)).any():
            stamps = text[timed].str.replace(r" ?UTC$", "Z", regex=True)
            aware = bool(stamps.str.fullmatch(f".*{OFFSET}").any())
            moments = pd.to_datetime(stamps, format="ISO8601", utc=aware, errors="coerce")
            days[timed] = np.where(moments.isna(), days[timed], _local_days(moments, zone))
    return np.where((days >= EARLIEST) & (days <= LATEST), days, np.datetime64("NaT", "D"))


def _local_days(moments: pd.DatetimeIndex, zone: str | None) -> np.ndarray:
    if not zone:
        if moments.tz is None or moments.tz.utcoffset(None) == timedelta(0):
            _refuse_shifted(moments.dropna())
    elif moments.tz is not None:
        moments = moments.tz_convert(zone)
    elif (moments.dropna() != moments.dropna().normalize()).any():  # plain dates are local
        moments = moments.tz_localize("UTC").tz_convert(zone)
    return moments.tz_localize(None).to_numpy().astype("datetime64[D]")


def _refuse_shifted(times: pd.DatetimeIndex) -> None:
    """In UTC, a midnight in the east falls on the day before, and 23:59 in the west on the next."""
    in_utc = times.tz is not None  # one with no zone is doubted only late at night
    may_be_midnight = (times.hour >= 10) & (times.minute % 15 == 0) & (times.second == 0)
    is_no_close = may_be_midnight & ((times.hour >= 22) | (in_utc & (times.day_of_week >= 5)))
    early = may_be_midnight & times.is_month_end & is_no_close.any()
    late = in_utc & (times.hour < 12) & (times.minute == 59) & times.is_month_start
    if len(doubtful := times[early | late]):
        raise InputError(
            f"times such as {doubtful[0]} seem to be in UTC, and may belong to another month in "
            "the market's own time zone. Save local dates, or set `time_zone`, as to Europe/Berlin."
        )


def _last_day(months: np.ndarray) -> np.ndarray:
    one = np.timedelta64(1, "M")
    return (months.astype("datetime64[M]") + one).astype("datetime64[D]") - np.timedelta64(1, "D")


def _counted(text: pd.Index, origin: np.datetime64) -> np.ndarray:
    unit, _ = np.datetime_data(origin.dtype)
    counts = np.floor(pd.to_numeric(text, errors="coerce").to_numpy(float))
    dates = origin + counts.astype(f"timedelta64[{unit}]")
    return _last_day(dates) if unit == "M" else dates


def _formatted(text: pd.Index, pattern: str) -> np.ndarray:
    try:
        dates = pd.to_datetime(text, format=pattern, errors="coerce").tz_localize(None)
    except ValueError as error:
        raise InputError(f"the `date_format` {pattern!r} cannot be used: {error}") from error
    if "%y" in pattern:  # returns lie in the past
        future = dates.year > pd.Timestamp.now().year
        dates = dates.where(~future, dates - pd.DateOffset(years=100))
    days = dates.to_numpy().astype("datetime64[D]")
    return days if "%d" in pattern else _last_day(days)


def _spelled(written: pd.Index) -> np.ndarray:
    text = written.str.lower()
    for pattern, plain in [
        (r"[t :]\d\d?:\d\d.*$", ""),  # the time of day
        (r"^\d{4}\.\d$", ""),  # 1992.1 may be October, saved as a number
        (r"^(\d{4})m(\d)", r"\1-\2"),
        (r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r"-\1-"),
        (r"[-/., ]+", "-"),
        (r"^-|-$", ""),
    ]:
        text = text.str.replace(pattern, plain, regex=True)
    days = np.full(len(text), "NaT", "datetime64[D]")
    for shape, pattern in SPELLINGS.items():
        if (found := text.str.fullmatch(shape)).any():
            days[found] = _formatted(text[found], pattern)
    for shape, year in EITHER_ORDER.items():
        if (found := text.str.fullmatch(shape)).any():
            days[found] = _in_the_order_that_fits(text[found], year, written[found])
    return days


def _in_the_order_that_fits(text: pd.Index, year: str, written: pd.Index) -> np.ndarray:
    month_first, day_first = (_formatted(text, f"{order}-{year}") for order in ("%m-%d", "%d-%m"))
    misfits = np.isnat(month_first).sum(), np.isnat(day_first).sum()
    if misfits == (0, 0) and (differ := month_first != day_first).any():
        example = written[differ][0]
        mark = example.lstrip("0123456789")[0]
        raise InputError(
            f"day and month cannot be told apart in dates such as {example!r}. Set `date_format` "
            f'to "%m{mark}%d{mark}{year}" or to "%d{mark}%m{mark}{year}".'
        )
    return month_first if misfits[0] <= misfits[1] else day_first
