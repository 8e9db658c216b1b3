"""What every table and figure declares: its name, its place on the page, and what it needs."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from boundsort.data.summary import Summary
from boundsort.report.context import Context
from boundsort.study.settings import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Section(Enum):
    OPENING = ""
    PAPER = "The paper's exhibits"
    REALITY = "Is it real?"
    CHOICES = "Does it survive other choices?"
    CONTEST = "Which use of uncertainty is best?"
    SOURCE = "Where does it come from?"
    TRADING = "Can it be traded?"
    DIAGNOSTICS = "Diagnostics"


class Need(NamedTuple):
    met: Callable[[Study, Summary], object]
    remedy: str


FITS = Need(lambda study, _: study.models, "Nothing was fitted. List a model under models.")


@dataclass(frozen=True)
class Exhibit:
    name: str  # of its files. A table shows the analysis of this name.
    section: Section
    place: float  # within the section
    title: str  # and its caption in a manuscript, so no question
    reading: str  # how to read it. It takes the fields of `notes.fill`.
    _: KW_ONLY
    needs: Need | None = None  # without which it is left out
    names_stocks: bool = False  # or gives their values, so that it may not be shared


@dataclass(frozen=True)
class Drawing(Exhibit):
    draw: Callable[[Context], "Figure"]
    reads: tuple[str, ...]  # through its `Context`: tables, `series` or `example_bands`
