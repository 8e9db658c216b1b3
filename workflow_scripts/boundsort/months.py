"""Months as integers: the count since January 1970, as in NumPy's `datetime64[M]`."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np


def january(year: int) -> int:
    return (year - 1970) * 12


def year_of(month: int) -> int:
    return month // 12 + 1970


def month_name(month: int) -> str:
    return f"{year_of(month)}-{month % 12 + 1:02d}"


def name_months(months: Iterable[int], most: int = 6) -> str:
    """Name months in runs, for a message: '1992-01 to 1992-03, 1995-07'."""
    names = []
    for _, pairs in groupby(enumerate(sorted(set(months))), lambda pair: pair[1] - pair[0]):
        first, *later = (month_name(month) for _, month in pairs)
        names.append(f"{first} to {later[-1]}" if later else first)
    return ", ".join(names[:most]) + (" and more" if len(names) > most else "")


def month_ends(month: np.ndarray) -> np.ndarray:
    """The last day of each month, as result files and the API date it."""
    first = month.min(initial=0)
    # Converting each distinct month once is many times quicker than converting each row.
    following = np.arange(first + 1, month.max(initial=0) + 2).astype("M8[M]")
    return (following.astype("M8[D]") - np.timedelta64(1, "D")).astype("M8[us]")[month - first]
