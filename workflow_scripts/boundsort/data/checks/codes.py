"""Numbers that are no quantities: codes for a missing value, identifiers and dates."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from boundsort.data.checks.sample import Sample
from boundsort.data.source import Source
from boundsort.months import month_name
from boundsort.study.inputs import FileFormat
from boundsort.study.settings import Study

HUGE, FEWEST_IN_A_CROWD = 5, 4
NEVER_REPEATS = 50  # a real return of 5,000% is one of a kind
IDENTIFIERS = re.compile(r"(l?perm(no|co)|gvkey|n?cusip\d?|cik|sedol|secid|(\w+_)?id)")
DATES, YEARS = re.compile(r"\w*(date|dte?)"), re.compile(r"\w*(year|yr)")
FEWEST_STOCKS = 20  # with fewer, distinct whole numbers are as likely a score


def _as_written(value: float) -> float:
    """Without what single precision adds to 99.99."""
    return float(f"{value:.7g}")


def _is_code(value: float) -> bool:
    """Such as 99, -999, 99.99 or -66."""
    return abs(value) > 9 and bool(re.fullmatch(r"([6-9])\1+", re.sub(r"\D", "", f"{value:.12g}")))


def _remedy(code: float, block: str = "panel") -> str:
    return (
        f"That looks like a code for a missing value. List {code:.12g} under `{block}.missing`, "
        f"or, if it is real, under `{block}.not_missing`."
    )


def coded_returns(source: Source, study: Study) -> Iterator[str]:
    """A large return that is far commoner than those near it."""
    form = getattr(study.panel, "crsp", study.panel)
    block = "panel" if form is study.panel else "panel.crsp"
    if not isinstance(form, FileFormat) or study.panel.layout == "prices":
        return
    unit = 100 if getattr(form, "return_unit", None) == "percent" else 1
    returns = source.returns["ret"].to_numpy(float)
    large = np.flatnonzero(np.isfinite(returns) & (np.abs(returns) > 0.5))
    values, firsts, counts = np.unique(unit * returns[large], return_index=True, return_counts=True)

    def near(value: float, share: float) -> int:
        return counts[np.abs(values - value) < share * abs(value)].sum()

    def shown(at: int, cases: int) -> str:
        row = source.returns.iloc[[large[firsts[at]]]].to_dict("records")[0]
        return (
            f"Stock {row['id']} has a return of {_as_written(values[at]):.12g} in "
            f"{month_name(row['month'])} (cases in all: {cases:,})."
        )

    for at in np.flatnonzero((counts > 1) | (values > HUGE * unit)).tolist():
        value, count = _as_written(values[at]), counts[at]
        if any(abs(value - real) < 0.01 * abs(real) for real in form.not_missing):
            continue
        is_code = _is_code(value) and (count > 1 or value >= 999 * unit)
        if is_code or (count > 1 and value > NEVER_REPEATS * unit):
            if count > near(value, 0.1) - count + 2 * (abs(value) < unit):
                yield f"{shown(at, count)} {_remedy(value, block)}"
        elif value > HUGE * unit:
            crowd = near(value, 0.005)
            if count < crowd >= max(FEWEST_IN_A_CROWD, 0.6 * near(value, 0.5)):
                yield (
                    f"{shown(at, crowd)} Those are all nearly equal, as a code for a missing value "
                    "is once a rate has been subtracted from it. Empty those cells, or, if they "
                    f"are real, list {value:.4g} under `{block}.not_missing`."
                )
                return


def coded_features(sample: Sample, names: list[str], study: Study) -> Iterator[str]:
    """A code that is repeated, and lies far beyond all of its column's other values."""
    if not isinstance(study.panel, FileFormat) or study.panel.layout == "prices":
        return
    coded: dict[float, list[str]] = {}
    for name in names:
        values = sample.raw[name]
        for sign, extreme in ((1, np.fmax.reduce(values)), (-1, np.fmin.reduce(values))):
            code = _as_written(extreme)
            if _is_code(code) and code not in study.panel.not_missing and sign * code > 0:
                far = values[values / extreme > 0.5]
                digits = {re.sub(r"\D", "", f"{_as_written(v):.12g}") for v in np.unique(far)[:9]}
                if len(far) > 1 and len(digits) < 9 and all(len(set(d)) == 1 for d in digits):
                    for value in np.unique(far):
                        coded.setdefault(_as_written(value), []).append(name)
    for code, columns in coded.items():
        shown = ", ".join(columns[:5]) + " and more" * (len(columns) > 5)
        yield f"{code:.12g} stands far from the other values of {shown}. {_remedy(code)}"


def kind_of_label(name: str, sample: Sample) -> str | None:
    """What a column of whole numbers is, if it is a date or an identifier."""
    values = sample.raw[name]
    known = ~np.isnan(values)
    values, name = values[known], name.casefold()
    if not len(values) or any((part % 1).any() for part in (values[:100], values)):
        return None
    named = DATES.fullmatch(name) or (YEARS.fullmatch(name) and values.max() <= 2199)
    if (named and values.min() >= 1800) or _spell_dates(values):
        return "a date"
    by_stock = pd.Series(values).groupby(sample.stock[known]).agg(["min", "max"])
    fixed = (by_stock["min"] == by_stock["max"]).mean() > 0.95 and len(values) > 2 * len(by_stock)
    distinct = by_stock["min"].nunique() > max(0.9 * len(by_stock), FEWEST_STOCKS)
    return "an identifier" if IDENTIFIERS.fullmatch(name) or (fixed and distinct) else None


def _spell_dates(values: np.ndarray) -> bool:
    """Such as 199201 or 19920131. The year 9999 stands for no end."""
    if values.min() > 10**7:
        values, day = np.divmod(values, 100)
        if not ((day >= 1) & (day <= 31)).all():
            return False
    year, month = np.divmod(values, 100)
    in_time = ((year >= 1800) & (year <= 2199)) | (year == 9999)
    return bool((in_time & (month >= 1) & (month <= 12)).all())
