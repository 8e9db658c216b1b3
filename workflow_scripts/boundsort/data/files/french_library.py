"""Read the files of Kenneth French's data library: a preamble, then one section after another."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from boundsort.data.files.dates import DATE_NAMES, months_of, parse_days
from boundsort.data.files.numbers import NumberColumn, decimal_mark
from boundsort.data.files.text_files import UNREADABLE, read_lines, sniff_separator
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
        table = [next(csv.reader([line], delimiter=separator)) for line in lines]
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{path} cannot be read: {error}. Fetch it again.") from error

    blocks: list[tuple[list[list[str]], dict[int, list[str]]]] = []
    heading: list[list[str]] = []
    after_blank = False
    for number, row in enumerate(table, 1):
        cells = [cell.strip() for cell in row]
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


def _date_position(header: list[str], first_row: list[str]) -> int:
    """French leaves the date column unnamed. Copies may name it, or move it."""
    named = [n for n, name in enumerate(header) if name.lower() in DATE_NAMES]
    unnamed = [n for n, name in enumerate(header) if not name and any(first_row[n : n + 1])]
    return [*named, *unnamed, 0][0]


def _section(path: Path, heading: list[list[str]], rows: dict[int, list[str]]) -> Section:
    *title, header = heading
    lines = list(rows)
    date = _date_position(header, rows[lines[0]])
    names = {position: name for position, name in enumerate(header) if name and position != date}
    width = max([date, *names]) + 1
    for line, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{path}: line {line} has {len(cells)} cells, and its header has {width}. "
                "Correct it, or fetch the file again."
            )
    texts = [pa.array(column) for column in zip(*rows.values(), strict=False)]
    decimal, values = decimal_mark(texts[position] for position in names), {}
    for position, name in names.items():
        column = NumberColumn(MISSING_CODES)
        column.add(texts[position], decimal)
        if column.strays and not column.is_text:
            word, row = next(iter(column.stray_rows.items()))
            raise InputError(
                f"{path}: column {name!r}, line {lines[row]}, holds {word[:60]!r}, which is not a "
                "number. Correct it, or fetch the file again."
            )
        if not column.strays:
            values[name] = column.values

    dates = pd.Index(texts[date].to_pylist())
    monthly = not dates.str.fullmatch(r"[0-9]{4}").all()
    words = " ".join(cell for cells in title for cell in cells if cell)
    if not monthly:
        return Section(words, pd.DataFrame(values, dates.astype(np.int64)), monthly)
    try:
        days = parse_days(dates)
    except InputError as error:
        raise InputError(f"{path}: day and month cannot be told apart. Write 199201.") from error
    if (wrong := np.flatnonzero(np.isnat(days))).size:
        raise InputError(f"{path}: line {lines[wrong[0]]} has {dates[wrong[0]]!r} for its date.")
    return Section(words, pd.DataFrame(values, months_of(days).astype(np.int64)), monthly)
