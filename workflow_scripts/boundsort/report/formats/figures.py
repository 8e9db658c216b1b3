"""Draw a figure by name, as PDF and PNG. The same results give the same bytes."""

from collections.abc import Callable
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from boundsort.report.context import Context
from boundsort.report.exhibits import method_figures, result_figures, wealth_figures
from boundsort.report.formats import figure_style
from boundsort.report.text.wording import SIMULATED

DRAWINGS: dict[str, Callable[[Context], Figure]] = {
    "bands": method_figures.bands,
    "windows": method_figures.windows,
    "wealth": wealth_figures.wealth,
    "wealth_equal_volatility": wealth_figures.wealth_equal_volatility,
    "bound_width": result_figures.bound_width,
    "placebo": result_figures.placebo,
    "sharpe_gaps": result_figures.sharpe_gaps,
}


def draw(name: str, context: Context, pdf_path: Path, png_path: Path) -> None:
    # "default" sets aside the user's matplotlibrc, which might send text through TeX.
    with matplotlib.style.context(["default", figure_style.STYLE]):
        figure = DRAWINGS[name](context)
        if context.study.simulated:
            figure.suptitle(SIMULATED, color=figure_style.VERMILION, fontsize=8.5)
        figure.savefig(png_path, format="png", dpi=200)
        figure.set_layout_engine("none")  # laying out is half the time: keep the PNG's
        figure.savefig(pdf_path, format="pdf", metadata={"CreationDate": None})
