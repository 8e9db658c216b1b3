"""Draw a figure as PDF and PNG. The same results give the same bytes."""

from pathlib import Path

import matplotlib.style

from boundsort.report.context import Context
from boundsort.report.declare import Drawing
from boundsort.report.formats import figure_style
from boundsort.report.text.wording import SIMULATED


def draw(drawing: Drawing, context: Context, pdf_path: Path, png_path: Path) -> None:
    # "default" sets aside the user's matplotlibrc, which might send text through TeX.
    with matplotlib.style.context(["default", figure_style.STYLE]):
        figure = drawing.draw(context)
        if context.study.simulated:
            figure.suptitle(SIMULATED, color=figure_style.VERMILION, fontsize=8.5)
        figure.savefig(png_path, format="png", dpi=200)
        figure.set_layout_engine("none")  # laying out is half the time: keep the PNG's
        figure.savefig(pdf_path, format="pdf", metadata={"CreationDate": None})
