"""One table as LaTeX."""

from pathlib import Path

from boundsort.jobs import gather
from boundsort.jobs.run import Run
from boundsort.report.formats.tables import latex_text


def make(run: Run, outputs: list[Path], table: str) -> None:
    outputs[0].write_text(latex_text(table, gather.context(run)), encoding="utf-8")
