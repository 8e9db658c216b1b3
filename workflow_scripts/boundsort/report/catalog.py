"""Every exhibit, gathered from the `EXHIBITS` of each module in report/exhibits."""

from importlib import import_module
from pkgutil import iter_modules

from boundsort.data.summary import Summary
from boundsort.report import exhibits
from boundsort.report.declare import Drawing, Exhibit, Section
from boundsort.report.formats.table_layout import Table
from boundsort.study.settings import Study

MODULES = [found.name for found in iter_modules(exhibits.__path__, f"{exhibits.__name__}.")]
EXHIBITS: list[Exhibit] = sorted(
    (exhibit for module in MODULES for exhibit in import_module(module).EXHIBITS),
    key=lambda exhibit: (list(Section).index(exhibit.section), exhibit.place),
)
TABLES = {each.name: each for each in EXHIBITS if isinstance(each, Table) and not each.page_only}
FIGURES = {each.name: each for each in EXHIBITS if isinstance(each, Drawing)}


def left_out(study: Study, summary: Summary) -> dict[str, str]:
    """The tables and figures that this study lacks the input for, and what would bring each in."""
    return {
        exhibit.name: exhibit.needs.remedy
        for exhibit in EXHIBITS
        if exhibit.needs and not exhibit.needs.met(study, summary)
    }
