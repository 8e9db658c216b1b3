"""Which characteristics the models rest on."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boundsort.report.context import Context
from boundsort.report.declare import FITS, Drawing, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.formats.table_layout import MODEL, Table, label, percent
from boundsort.study.settings import Study

MOST_SHOWN = 25


def _leading(table: pd.DataFrame) -> pd.DataFrame:
    """Characteristics by models, as shares of each model's largest. The foremost come first."""
    wide = table.pivot(index="feature", columns="model", values="importance")
    wide = wide[table["model"].unique()]
    shares = wide / wide.abs().max().replace(0, 1)
    return shares.loc[shares.mean(axis=1).sort_values(ascending=False, kind="stable").index]


def _foremost(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    return frame.set_index("feature").loc[_leading(frame).index[:MOST_SHOWN]].reset_index()


def heat_map(context: Context) -> Figure:
    shares = _leading(context.table("importance")).head(MOST_SHOWN)
    width = min(style.WIDTH, 3.6 + 0.3 * shares.shape[1])
    figure = Figure((width, 1.9 + 0.17 * len(shares)))
    axes = figure.subplots()
    cells = axes.pcolormesh(shares, cmap="RdBu", vmin=-1, vmax=1, edgecolors="white", lw=0.6)
    names = [style.shortened(name, 16) for name in shares.columns]
    axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=45, ha="right")
    axes.set_yticks(np.arange(len(shares)) + 0.5, [style.shortened(name) for name in shares.index])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(cells, label="Fall in R\N{SUPERSCRIPT TWO}, over the\nmodel's largest")
    return figure


EXHIBITS = [
    Drawing(
        "importance",
        Section.DIAGNOSTICS,
        1.3,
        "The importance of each characteristic, by model",
        f"Blue characteristics help that model out of sample, and red ones harm it. At most "
        f"{MOST_SHOWN} are shown, by their mean over the models.",
        draw=heat_map,
        reads=("importance",),
        needs=FITS,
    ),
    Table(
        "importance",
        Section.DIAGNOSTICS,
        1.4,
        "The fall in R\N{SUPERSCRIPT TWO} without each characteristic",
        "Characteristics that move together stand in for each other, so a small value does not "
        "show that one carries no information.",
        "{sample} The fall in out-of-sample R\N{SUPERSCRIPT TWO}, in percentage points, when the "
        "characteristic's rank is set to 0 and nothing is fitted again. At most "
        f"{MOST_SHOWN} are shown, and the CSV file has all. {{dash}}",
        (label("feature", "Characteristic"), MODEL, percent("importance", "Fall")),
        reshape=_foremost,
        across=MODEL,
        needs=FITS,
    ),
]
