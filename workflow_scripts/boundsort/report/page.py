"""report.html: one file that needs no network."""

from base64 import b64encode
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from boundsort.report import catalog, outline
from boundsort.report.context import Context, Provenance
from boundsort.report.formats import tables
from boundsort.report.formats.table_layout import Cells, Table, arrange
from boundsort.report.text import findings, opening, paper_results
from boundsort.report.text.notes import fill
from boundsort.report.text.wording import SIMULATED

MOST_ROWS_SHOWN = 52  # a longer table scrolls in a box

Exhibit = dict[str, Any]


def page_html(
    context: Context,
    figures: dict[str, Path],
    check: list[tuple[str, list[str]]],
    provenance: Provenance,
) -> str:
    context = replace(context, table=cache(context.table))
    absent = catalog.left_out(context.study, context.summary)

    def exhibit(path: str) -> Exhibit | None:
        folder, _, name = path.partition("/")
        if name in absent:
            return None
        if folder == "figures":
            return _figure(name, figures[name], context)
        if folder == "tables":
            return _table(name, tables.DESCRIPTIONS[name], tables.cells(name, context), context)
        cells = arrange(paper_results.COMPARISON, paper_results.comparison(context), context.study)
        if cells is None:
            return None
        return _table(path, paper_results.COMPARISON, cells, context) | {"files": ""}

    titles = {name: item.title for name, item in (outline.CAPTIONS | tables.DESCRIPTIONS).items()}
    environment = Environment(
        loader=PackageLoader("boundsort.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        name=context.name,
        simulated=SIMULATED if context.study.simulated else "",
        what_was_run=opening.what_was_run(context),
        answers=findings.answers(context),
        caveats=opening.caveats(context),
        gap_figure=exhibit("figures/sharpe_gaps"),
        sections={
            heading: [found for path in paths if (found := exhibit(path))]
            for heading, paths in outline.SECTIONS.items()
        },
        left_out={titles[name]: remedy for name, remedy in absent.items()}
        | outline.parts_left_out(context),
        check=check,
        provenance=provenance,
    )


def _figure(name: str, png: Path, context: Context) -> Exhibit:
    title, reading = outline.CAPTIONS[name]
    return {
        "kind": "Figure",
        "id": f"figure-{name}",
        "title": title,
        "reading": fill(reading, context),
        "image": b64encode(png.read_bytes()).decode(),
        "files": f"figures/{name}.pdf, .png",
    }


def _table(name: str, table: Table, cells: Cells, context: Context) -> Exhibit:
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
