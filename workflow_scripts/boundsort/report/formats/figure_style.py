"""What the figures share: colours safe for colour-blind readers, and a grid of models."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
)
INK, GREY, PALE, WASH = "#1F2933", "#8A949E", "#E4E7EB", "#F3F5F7"
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE)
MARKERS = "osD^vPX<>*p"  # eleven against six colours, so that pairs do not repeat
STEPS = [1, 2, 5, 10]  # between ticks
WIDTH = 6.5  # inches: the text of a letter page

STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "figure.labelsize": 8.5,
    "figure.constrained_layout.use": True,
}


def model_grid(models: list[str], row_height: float = 1.55) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each model, two to a row."""
    columns = min(len(models), 2)
    rows = math.ceil(len(models) / columns)
    figure = Figure((WIDTH, max(rows * row_height + 0.6, 3)))
    panels = {model: figure.add_subplot(rows, columns, at) for at, model in enumerate(models, 1)}
    for model, axes in panels.items():
        axes.set_title(shortened(model), fontweight="bold")
    return figure, panels


def shortened(text: str, most: int = 20) -> str:
    return text if len(text) <= most else f"{text[: most - 8]}\N{HORIZONTAL ELLIPSIS}{text[-7:]}"


def as_years(months: np.ndarray) -> np.ndarray:
    """The start of each month, on an axis of years."""
    return 1970 + np.asarray(months, float) / 12


def year_axis(axes: Axes, first_year: int, last_year: int, ticks: int = 6) -> None:
    axes.set_xlim(first_year, last_year + 1)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=STEPS))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))


def say_empty(axes: Axes, message: str) -> None:
    axes.text(0.5, 0.5, message, transform=axes.transAxes, ha="center", va="center", color=GREY)
    axes.set_yticks([])


def legend(figure: Figure, handles: list[Artist], columns: int = 4) -> None:
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), columns))
