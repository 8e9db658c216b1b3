"""How a table is described, and how a description turns a tidy frame into cells of text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from boundsort.report.context import Context
from boundsort.report.declare import Exhibit
from boundsort.report.text import wording
from boundsort.study.settings import Study

MOST_ACROSS = 10  # a pivot with more columns would not fit a page, so the table stays long


class Column(NamedTuple):
    key: str
    header: str  # a newline breaks it
    show: Callable[[Any], str] = wording.number
    is_label: bool = False
    optional: bool = False  # left out when it is empty throughout


def label(key: str, header: str, show: Callable[[Any], str] | Mapping[str, str] = str) -> Column:
    """A column that names the row. A mapping translates the values that it knows."""
    if isinstance(show, Mapping):
        names = show
        return Column(key, header, lambda value: names.get(value, value), is_label=True)
    return Column(key, header, show, is_label=True)


def percent(key: str, header: str, decimals: int = 2, optional: bool = False) -> Column:
    return Column(key, header, lambda v: wording.number(100 * v, decimals), optional=optional)


def whole(key: str, header: str) -> Column:
    return Column(key, header, lambda value: wording.number(value, 0))


MODEL = label("model", "Model")
SORT = label("sort", "Sort", wording.sort_label)
MONTHS = whole("months", "Months")
RETURN = percent("annual_return", "Return\n(%)")
VOLATILITY = percent("annual_volatility", "Vol.\n(%)")
SHARPE = Column("sharpe", "Sharpe")
T_STAT = Column("t_stat", "t")
OVERLAP = percent("overlap", "Overlap\n(%)", 1)
GAP = Column("gap", "Gap")
P_VALUE = Column("p_value", "p", wording.p_value)
GAP_TEST = (GAP, Column("low", "95%\nlow"), Column("high", "95%\nhigh"), P_VALUE)


@dataclass(frozen=True)
class Table(Exhibit):
    note: str  # takes the fields of `notes.fill`
    columns: tuple[Column, ...]
    reshape: Callable[[pd.DataFrame, Study], pd.DataFrame] = lambda frame, study: frame
    panel: Callable[[pd.Series], str] | None = None  # the heading that a row goes under
    across: Column | None = None  # a label whose values become the columns
    when_empty: str = "This study has nothing to show here."
    page_only: Callable[[Context], pd.DataFrame] | None = None  # its rows, if it has no files


@dataclass(frozen=True)
class Cells:
    text: pd.DataFrame  # rows and columns are numbered. A group is named on its first row alone.
    headers: list[str]
    labels: int  # this many leading columns are text, and the rest numbers
    headings: list[int]  # rows that hold only a panel's heading
    groups: list[int]  # rows that start a new group of several
    in_full: pd.DataFrame  # the text with every label on every row


def side_by_side(frame: pd.DataFrame, keys: list[str], column: str) -> pd.DataFrame:
    """One row per key, in the frame's order, with columns named like `net_sharpe`."""
    wide = frame.pivot(index=keys, columns=column)
    wide.columns = [f"{case}_{name}" for name, case in wide.columns]
    return frame[keys].drop_duplicates().merge(wide.reset_index(), on=keys)


def arrange(table: Table, frame: pd.DataFrame, study: Study) -> Cells | None:
    """The cells to print, or None if there is nothing to show."""
    if not frame.empty:
        frame = table.reshape(frame, study).reset_index(drop=True)
    if frame.empty:
        return None
    columns = [c for c in table.columns if not c.optional or frame[c.key].notna().any()]
    labels = [column for column in columns if column.is_label]
    values = [column for column in columns if not column.is_label]
    text = pd.DataFrame({c.key: frame[c.key].map(c.show) for c in columns})
    text["panel"] = frame.apply(table.panel, axis=1) if table.panel else ""

    across = table.across
    if across and text[across.key].nunique() <= MOST_ACROSS:
        labels.remove(across)
        text, labels, values = _pivot(text, labels, values, across)

    rows: list[list[str]] = []
    in_full: list[list[str]] = []
    headings, groups = [], []
    keys = [column.key for column in labels + values]
    for heading, part in text.groupby("panel", sort=False):
        if heading:
            headings.append(len(rows))
            rows.append([str(heading)] + [""] * (len(keys) - 1))
            in_full.append(rows[-1])
        shown = part[keys].copy()
        for depth in range(1, len(labels)):  # name a group on its first row alone
            leading = part[keys[:depth]]
            shown.loc[leading.eq(leading.shift()).all(axis=1), keys[depth - 1]] = ""
        starts = [len(rows) + at for at, name in enumerate(shown[keys[0]]) if name]
        groups += starts[1:] if len(starts) < len(shown) else []
        rows += shown.to_numpy().tolist()
        in_full += part[keys].to_numpy().tolist()
    headers = [column.header for column in labels + values]
    return Cells(pd.DataFrame(rows), headers, len(labels), headings, groups, pd.DataFrame(in_full))


def _pivot(
    text: pd.DataFrame, labels: list[Column], values: list[Column], across: Column
) -> tuple[pd.DataFrame, list[Column], list[Column]]:
    """Spread one label over the columns. Several values each take a row."""
    cases = list(text[across.key].unique())
    rows = []
    keys = ["panel", *(column.key for column in labels)]
    for names, part in text.groupby(keys, sort=False):
        for value in values:
            cells = part.set_index(across.key)[value.key].reindex(cases, fill_value="")
            rows.append([*names, value.header, *cells])
    spread = [Column(f"case {case}", case) for case in cases]
    wide = pd.DataFrame(rows, columns=[*keys, "which value", *(column.key for column in spread)])
    return wide, labels + ([label("which value", "")] if len(values) > 1 else []), spread
