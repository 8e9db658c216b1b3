"""A table as CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

# What a spreadsheet would run: all that starts like a formula, but for a negative number.
FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)(\s*[=+\-@]|[\t\r])")


def csv_text(frame: pd.DataFrame, simulated: bool) -> str:
    """Every row at full precision. An apostrophe keeps text like `=1+1` from being run."""
    frame = frame.assign(data="simulated") if simulated else frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        frame[column] = pd.Series(map(_as_text, frame[column]), frame.index, dtype=object)
    return frame.to_csv(index=False, lineterminator="\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
