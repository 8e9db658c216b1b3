"""Read the files of Kenneth French's data library: a preamble, then one section after another."""

import csv
import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from boundsort.data.files.dates import DATE_NAMES, months_of, parse_days
from boundsort.data.files.file_types import FEATHER, PARQUET, STATA, WORKBOOKS, workbook_cells
from boundsort.data.files.non_features import UNNAMED
from boundsort.data.files.numbers import NumberColumn, decimal_mark
from boundsort.data.files.table_file import TableFile
from boundsort.data.files.text_files import UNREADABLE, read_lines, sniff_separator
from boundsort.errors import InputError
from boundsort.study.inputs import FileFormat

MISSING_CODES = (-99.99, -999)
DATE = re.compile(r"\d{4}[-/.m\d :]*|\d\d?[-/.]\d\d?[-/.]\d+")
# A row of three figures or more, or of a date and one or two.
FIGURES = re.compile(r"(\d[.,]\d+[^a-z\d]+-?\d*){3}|^\W*\d{4}[^a-zA-Z]+\d[.,]\d+\W*$")
NUMBER = re.compile(r"-?(\d*[.,]\d+|[\d.,]+[eE]-\d+)")


@dataclass(frozen=True)
class Section:
    title: str  # the lines above its header; the first section's include the preamble's last block
    frame: pd.DataFrame  # values as published, indexed by integer month or by year
    monthly: bool


def _cells(path: Path) -> list[list[str]]:
    if path.suffix.lower() in WORKBOOKS:
        return workbook_cells(path).to_numpy().tolist()
    lines = read_lines(path)
    # Prose has commas of its own, so the separator is taken from the first section.
    first = next((n for n, line in enumerate(lines) if FIGURES.search(line)), 0)
    separator = sniff_separator(lines[max(first - 1, 0) : first + 10])
    return [next(csv.reader([line], delimiter=separator)) for line in lines]


def _only_section(path: Path) -> Section:
    """A copy that stores its columns' types has no preamble, and one table."""
    file = TableFile(path, FileFormat(missing=list(map(str, MISSING_CODES))), "factors")
    unnamed = (name for name in file.columns if UNNAMED.fullmatch(name.casefold()))
    date = file.find(next(chain(filter(file.has, DATE_NAMES), unnamed, file.columns)))
    try:
        rows = file.read(date, maybe_numbers=[name for name in file.columns if name != date])
    except InputError as error:
        raise _in_own_words(error) from error
    # Through text, so that 2.96 in single precision is 2.96.
    values = {name: column.astype(str).astype(float) for name, column in rows.numbers.items()}
    return Section("", pd.DataFrame(values, rows.month.astype(np.int64)), monthly=True)


def _in_own_words(error: InputError) -> InputError:
    """These files take none of the keys that a table's remedies name."""
    cause, remedies = re.subn(r"\. (Correct it|Set `|Save local).*", "", str(error))
    return InputError(f"{cause}. Write dates as 199201, and plain numbers.") if remedies else error


def read_sections(path: Path) -> list[Section]:
    if path.suffix.lower() in (*PARQUET, *FEATHER, *STATA):
        return [_only_section(path)]
    try:
        table = _cells(path)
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
        dated = any(len(cell) > 5 and DATE.fullmatch(cell) for cell in cells[1:])
        if (
            dated
            or DATE.fullmatch(cells[0])
            or sum(bool(NUMBER.fullmatch(c)) for c in cells[1:4]) > 1
        ):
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
    named = [n for usual in DATE_NAMES for n, name in enumerate(header) if name.lower() == usual]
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
        raise _in_own_words(InputError(f"{path}: {error}")) from error
    if (wrong := np.flatnonzero(np.isnat(days))).size:
        raise InputError(f"{path}: line {lines[wrong[0]]} has {dates[wrong[0]]!r} for its date.")
    return Section(words, pd.DataFrame(values, months_of(days).astype(np.int64)), monthly)
