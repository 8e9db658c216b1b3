"""Read the files of Kenneth French's data library: a preamble, then one section after another."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from boundsort.data.dates import months_of, parse_days
from boundsort.data.numbers import NumberColumn, decimal_mark
from boundsort.data.text_files import UNREADABLE, read_lines, sniff_separator
from boundsort.errors import InputError

MISSING_CODES = (-99.99, -999)
DATE = re.compile(r"\d{4}[-/.m\d :]*|\d\d?[-/.]\d\d?[-/.]\d+")
FIGURES = re.compile(r"(\d[.,]\d+[^a-z\d]+-?\d*){3}")
NUMBER = re.compile(r"-?\d*[.,]\d+")


@dataclass(frozen=True)
class Section:
    title: str  # the lines above its header; the first section's include the preamble's last block
    frame: pd.DataFrame  # values as published, indexed by integer month or by year
    monthly: bool


def read_sections(path: Path) -> list[Section]:
    try:
        lines = read_lines(path)
        # Prose has commas of its own, so the separator is taken from the first section.
        first = next((n for n, line in enumerate(lines) if FIGURES.search(line)), 0)
        separator = sniff_separator(lines[max(first - 1, 0) : first + 10])
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{path} cannot be read: {error}. Fetch it again.") from error

    blocks: list[tuple[list[list[str]], dict[int, list[str]]]] = []
    heading: list[list[str]] = []
    after_blank = False
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        if not any(cells):
            after_blank = True
            continue
        if DATE.fullmatch(cells[0]) or sum(bool(NUMBER.fullmatch(c)) for c in cells[1:4]) > 1:
            if heading:
                blocks.append((heading, {}))
            if blocks:
                blocks[-1][1][number] = cells
            heading = []
        else:
            is_header = not cells[0]
            heading = [*heading, cells] if is_header or not after_blank else [cells]
        after_blank = False
    if not blocks:
        raise InputError(
            f"{path} has no header with dated rows below it. Give the CSV file from French's "
            "library, zipped or not."
        )
    return [_section(path, heading, rows) for heading, rows in blocks]


def _section(path: Path, heading: list[list[str]], rows: dict[int, list[str]]) -> Section:
    *title, header = heading
    if header[1:] and header[1].lower() in ("date", "month", "yyyymm"):  # saved with row numbers
        header, rows = header[1:], {line: cells[1:] for line, cells in rows.items()}
    names = [name for name in header[1:] if name]
    lines, width = list(rows), len(names) + 1
    for line, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{path}: line {line} has {len(cells) - 1} values for {len(names)} columns. "
                "Fetch the file again."
            )
    dates, *texts = list(zip(*rows.values(), strict=False))[:width]
    arrays = [pa.array(text) for text in texts]
    decimal, values = decimal_mark(arrays), {}
    for name, array in zip(names, arrays, strict=True):
        column = NumberColumn(MISSING_CODES)
        column.add(array, decimal)
        for word, row in column.stray_rows.items():
            raise InputError(
                f"{path}: column {name!r}, line {lines[row]}, holds {word[:60]!r}, which is not a "
                "number. Correct it, or fetch the file again."
            )
        values[name] = column.values

    monthly = any(len(date) != 4 for date in dates)
    if monthly:
        days = parse_days(pd.Index(dates))
        for row in np.flatnonzero(np.isnat(days)):
            raise InputError(f"{path}: line {lines[row]} starts with {dates[row]!r}, not a date.")
    index = months_of(days) if monthly else np.array(dates)
    words = " ".join(cell for cells in title for cell in cells if cell)
    return Section(words, pd.DataFrame(values, index.astype(np.int64)), monthly)
