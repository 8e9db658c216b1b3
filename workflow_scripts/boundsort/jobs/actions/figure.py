"""One figure, as PDF and PNG."""

from pathlib import Path

from boundsort.jobs import gather
from boundsort.jobs.run import Run
from boundsort.report.formats.figures import draw


def make(run: Run, outputs: list[Path], figure: str) -> None:
    draw(figure, gather.context(run), *outputs)
