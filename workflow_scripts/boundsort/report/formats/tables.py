"""A table as CSV, LaTeX and HTML. The last two come from one description."""

import re
from html import escape

import pandas as pd
from pandas.io.formats.style import Styler

from boundsort.report.context import Context
from boundsort.report.exhibits.diagnostic_tables import DIAGNOSTIC_TABLES
from boundsort.report.exhibits.paper_tables import PAPER_TABLES
from boundsort.report.exhibits.referee_tables import REFEREE_TABLES
from boundsort.report.formats import latex
from boundsort.report.formats.table_layout import Cells, arrange
from boundsort.report.text.notes import fill
from boundsort.report.text.wording import SIMULATED

DESCRIPTIONS = PAPER_TABLES | REFEREE_TABLES | DIAGNOSTIC_TABLES
# What a spreadsheet would run: all that starts like a formula, but for a negative number.
FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)(\s*[=+\-@]|[\t\r])")


def csv_text(name: str, frame: pd.DataFrame, simulated: bool) -> str:
    """Every row at full precision. An apostrophe keeps text like `=1+1` from being run."""
    frame = frame.assign(data="simulated") if simulated else frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        frame[column] = pd.Series(map(_as_text, frame[column]), frame.index, dtype=object)
    return frame.to_csv(index=False, lineterminator="\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def cells(name: str, context: Context) -> Cells:
    table = DESCRIPTIONS[name]
    return arrange(table, context.table(name), context.study) or Cells(
        pd.DataFrame([[table.when_empty]]), headers=[""], labels=1, headings=[], groups=[]
    )


def latex_text(name: str, context: Context) -> str:
    title, note = DESCRIPTIONS[name].title, fill(DESCRIPTIONS[name].note, context)
    if context.study.simulated:
        title, note = f"{title} (simulated data)", f"{SIMULATED} {note}"
    return latex.longtable(cells(name, context), name, title, note)


def html_table(cells: Cells, name: str) -> str:
    """A `<table>` with its text escaped. The classes are those of templates/page.css."""
    classes = pd.DataFrame("", cells.text.index, cells.text.columns)
    classes.iloc[cells.groups] = "group"
    classes.iloc[cells.headings] = "heading"
    wraps = cells.text.drop(index=cells.headings).map(len).max() > 24
    classes.loc[:, wraps] += " wrap"
    return (
        Styler(cells.text, uuid=name, cell_ids=False)
        .hide(axis="index")
        .format(escape="html")
        .format_index(lambda at: escape(cells.headers[at]), axis="columns")
        .set_td_classes(classes)
        .to_html(table_attributes=f'class="labels-{cells.labels}"')
    )
