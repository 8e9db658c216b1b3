"""The columns that `features: all` must leave out: text, and the row numbers that programs add."""

import re

import numpy as np

from boundsort.data.files.numbers import NumberColumn

UNNAMED = re.compile(r"unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")
PANDAS_INDEX = {"index", "level_0"}  # repeats where frames were stacked
R_ROW_NAMES = {"X", "X.1", "V1", "rownames"}  # as R writes them: `x` is as likely a feature
FEWEST_ROW_NUMBERS = 20  # fewer distinct whole numbers are as likely to be a score


def why_no_feature(name: str, column: NumberColumn) -> str | None:
    if UNNAMED.fullmatch(name.casefold()):
        return "it has no name, like the row numbers that pandas and R write"
    if column.is_text:
        return f"it holds text, such as {next(iter(column.stray_rows))[:40]!r}"
    return "it numbers the rows" if _numbers_rows(name, column.values) else None


def _numbers_rows(name: str, values: np.ndarray) -> bool:
    if any((part > np.floor(part)).any() for part in (values[:1000], values)):
        return False
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < FEWEST_ROW_NUMBERS:
        return False
    one_a_row = len(distinct) > 0.9 * len(values)  # some rows may be repeated, or empty
    counts_up = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    # A subset keeps R's row names. Far larger numbers are others, such as the volume of ticker X.
    from_r = name in R_ROW_NAMES and distinct[-1] < 100 * len(values)
    return name.casefold() in PANDAS_INDEX or (one_a_row and (counts_up or from_r))
