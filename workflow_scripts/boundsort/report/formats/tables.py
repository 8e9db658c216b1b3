"""A table as LaTeX and as HTML, from one description."""

from html import escape

import pandas as pd
from pandas.io.formats.style import Styler

from boundsort.report.context import Context
from boundsort.report.formats import latex
from boundsort.report.formats.table_layout import Cells, Table, arrange
from boundsort.report.text.notes import fill, marks_ties
from boundsort.report.text.ties import marked
from boundsort.report.text.wording import SIMULATED


def cells(table: Table, context: Context) -> Cells:
    frame = context.table(table.name)
    if marks_ties(table.note) and "model" in frame:
        frame = frame.assign(model=marked(frame["model"], context))
    return arrange(table, frame, context.study) or Cells(
        pd.DataFrame([[table.when_empty]]), headers=[""], labels=1, headings=[], groups=[]
    )


def latex_text(table: Table, context: Context) -> str:
    title, note = table.title, fill(table.note, context)
    if context.study.simulated:
        title, note = f"{title} (simulated data)", f"{SIMULATED} {note}"
    return latex.longtable(cells(table, context), table.name, title, note)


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
