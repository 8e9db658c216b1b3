"""A table's cells, and the same as LaTeX."""

import pandas as pd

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
    nothing = pd.DataFrame([[table.when_empty]])
    return arrange(table, frame, context.study) or Cells(nothing, [""], 1, [], [], nothing)


def latex_text(table: Table, context: Context) -> str:
    title, note, study = table.title, fill(table.note, context), context.study
    if study.simulated:
        title, note = f"{title} (simulated data)", f"{SIMULATED} {note}"
    label = latex.labels(table.name, study.label_prefix, plain_too=not study.report.label_prefix)
    return latex.table(cells(table, context), title, label, note)
