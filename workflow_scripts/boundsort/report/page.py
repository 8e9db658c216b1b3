"""report.html: one file that needs no network."""

from base64 import b64encode
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from boundsort.report import catalog
from boundsort.report.context import Context, Provenance
from boundsort.report.declare import Exhibit, Section
from boundsort.report.formats import tables
from boundsort.report.formats.table_layout import Cells, Table, arrange
from boundsort.report.text import findings, opening
from boundsort.report.text.left_out import parts_left_out
from boundsort.report.text.notes import fill
from boundsort.report.text.wording import SIMULATED

TEMPLATES = sorted((Path(__file__).parent / "templates").glob("page.*"))
MOST_ROWS_SHOWN = 52  # a longer table scrolls in a box

Shown = dict[str, Any]


def page_html(
    context: Context,
    name: str,
    figures: dict[str, Path],
    check: list[tuple[str, list[str]]],
    provenance: Provenance,
) -> str:
    context = replace(context, table=cache(context.table))
    absent = catalog.left_out(context.study, context.summary)

    def shown(exhibit: Exhibit) -> Shown | None:
        if exhibit.name in absent:
            return None
        if not isinstance(exhibit, Table):
            return _figure(exhibit, figures[exhibit.name], context)
        if not exhibit.page_only:
            return _table(exhibit, tables.cells(exhibit, context), context)
        cells = arrange(exhibit, exhibit.page_only(context), context.study)
        return _table(exhibit, cells, context) | {"files": ""} if cells else None

    sections: dict[Section, list[Shown]] = {section: [] for section in Section}
    for exhibit in catalog.EXHIBITS:
        sections[exhibit.section] += filter(None, [shown(exhibit)])
    titles = {exhibit.name: exhibit.title for exhibit in catalog.EXHIBITS}
    environment = Environment(
        loader=PackageLoader("boundsort.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        name=name,
        simulated=SIMULATED if context.study.simulated else "",
        what_was_run=opening.what_was_run(context),
        answers=findings.answers(context),
        caveats=opening.caveats(context),
        opening_exhibits=sections.pop(Section.OPENING),
        sections={section.value: exhibits for section, exhibits in sections.items()},
        left_out={titles[each]: remedy for each, remedy in absent.items()}
        | parts_left_out(context),
        check=check,
        provenance=provenance,
    )


def _figure(figure: Exhibit, png: Path, context: Context) -> Shown:
    name = figure.name
    return {
        "kind": "Figure",
        "id": f"figure-{name}",
        "title": figure.title,
        "reading": fill(figure.reading, context),
        "image": b64encode(png.read_bytes()).decode(),
        "files": f"figures/{name}.pdf, .png",
    }


def _table(table: Table, cells: Cells, context: Context) -> Shown:
    name = table.name
    return {
        "kind": "Table",
        "id": f"table-{name}",
        "title": table.title,
        "reading": fill(table.reading, context),
        "html": Markup(tables.html_table(cells, name)),  # escaped there
        "scrolled_rows": len(cells.text) if len(cells.text) > MOST_ROWS_SHOWN else 0,
        "note": fill(table.note, context),
        "files": f"tables/{name}.csv, .tex",
    }
