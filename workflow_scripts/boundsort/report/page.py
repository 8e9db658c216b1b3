"""report.html: one file that needs no network and no script."""

from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from boundsort.report import catalog
from boundsort.report.context import Context, Provenance
from boundsort.report.declare import Exhibit, Section
from boundsort.report.formats import tables
from boundsort.report.formats.spreadsheet import csv_text
from boundsort.report.formats.table_layout import Cells, Table, arrange
from boundsort.report.text import findings, opening
from boundsort.report.text.left_out import parts_left_out
from boundsort.report.text.notes import fill
from boundsort.report.text.wording import MINUS, SIMULATED, level_label

TEMPLATES = sorted((Path(__file__).parent / "templates").glob("page.*"))
LARGEST_CSV = 500_000  # bytes. Every holding of a large study would make the page too big to send.
WRAPS_AFTER = 24  # characters in a cell
KINDS = {
    ".csv": ("CSV", "text/csv;charset=utf-8"),
    ".tex": ("LaTeX", "application/x-tex"),
    ".pdf": ("PDF", "application/pdf"),
    ".png": ("PNG", "image/png"),
}
NOT_SHARED = "It shows single stocks, whose data may be licensed. Running the study makes it."

Shown = dict[str, Any]


class Download(NamedTuple):
    text: str
    file: str
    address: str


def page_html(
    context: Context,
    name: str,
    files: Mapping[str, Path],
    check: list[tuple[str, list[str]]],
    provenance: Provenance,
    withheld: Collection[str] = (),
) -> str:
    """`files` are the exhibits' own, by name, such as `baseline.csv`."""
    absent = catalog.left_out(context.study, context.summary)
    sections: dict[Section, list[Shown]] = {section: [] for section in Section}
    left_out, count = {}, Counter[str]()
    for exhibit in catalog.EXHIBITS:
        if exhibit.name in absent:
            left_out[exhibit.title] = absent[exhibit.name]
            continue
        kind = "Table" if isinstance(exhibit, Table) else "Figure"
        if not (body := _body(exhibit, files, context)):
            continue
        # The opening figure has no number, so that Figures 1 to 3 are the paper's.
        count[kind] += exhibit.section is not Section.OPENING
        if exhibit.name in withheld:
            left_out[exhibit.title] = NOT_SHARED
            continue
        names = {"id": f"{kind.lower()}-{exhibit.name}", "number": f"{kind} {count[kind]}"}
        words = {"title": exhibit.title, "reading": fill(exhibit.reading, context)}
        sections[exhibit.section].append(names | words | body)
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
        level=level_label(context.study.headline_level),
        headline=findings.headline(context),
        what_was_run=opening.what_was_run(context),
        answers=findings.answers(context),
        caveats=opening.caveats(context),
        by_id={shown["id"]: shown for exhibits in sections.values() for shown in exhibits},
        opening_exhibits=sections.pop(Section.OPENING),
        papers=sections.pop(Section.PAPER),
        sections={section.value: exhibits for section, exhibits in sections.items() if exhibits},
        left_out=left_out | parts_left_out(context),
        check=check,
        provenance=provenance,
    )


def _body(exhibit: Exhibit, files: Mapping[str, Path], context: Context) -> Shown | None:
    name = exhibit.name
    if not isinstance(exhibit, Table):
        image, pdf = (_download(files[name + kind]) for kind in (".png", ".pdf"))
        return {"image": image.address, "downloads": [pdf]}
    if exhibit.page_only:
        frame = exhibit.page_only(context)
        if (cells := arrange(exhibit, frame, context.study)) is None:
            return None
        downloads = [_download(Path(f"{name}.csv"), csv_text(frame, context.study.simulated))]
    else:
        cells, csv = tables.cells(exhibit, context), files[f"{name}.csv"]
        downloads = [_download(csv), _download(files[f"{name}.tex"])]
        if exhibit.names_stocks and csv.stat().st_size > LARGEST_CSV:
            rows = csv_text(
                exhibit.reshape(context.table(name), context.study), context.study.simulated
            )
            extract = _download(csv.with_stem(f"{name}_extract"), rows)
            downloads[0] = extract._replace(
                text=f"CSV of these rows (all are in tables/{csv.name})"
            )
    return {"image": None, "downloads": downloads, "note": fill(exhibit.note, context)} | _grid(
        cells
    )


def _download(file: Path, text: str | None = None) -> Download:
    label, media_type = KINDS[file.suffix]
    content = file.read_bytes() if text is None else text.encode()
    return Download(label, file.name, f"data:{media_type};base64,{b64encode(content).decode()}")


def _grid(cells: Cells) -> Shown:
    """With every label on every row and a plain minus, a paste keeps its columns and numbers."""
    text = cells.in_full.map(lambda cell: cell.replace(MINUS, "-"))
    wraps = cells.text.drop(index=cells.headings).map(len).max() > WRAPS_AFTER
    return {
        "headers": [header.split("\n") for header in cells.headers],
        "kinds": [
            " ".join(["label"] * (at < cells.labels) + ["wrap"] * wrap)
            for at, wrap in enumerate(wraps)
        ],
        "rows": [
            {
                "heading": at in cells.headings,
                "group": at in cells.groups,
                "cells": list(zip(row, first_said != "", strict=True)),
            }
            for at, (row, first_said) in enumerate(
                zip(text.to_numpy(), cells.text.to_numpy(), strict=True)
            )
        ],
    }
