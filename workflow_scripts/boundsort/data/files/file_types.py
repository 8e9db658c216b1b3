"""Each type of file as the same two things: its column names, and its rows in Arrow batches."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import mode

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from boundsort.data.files.text_files import SAMPLE_LINES, open_bytes, read_lines, sniff_separator
from boundsort.errors import InputError
from boundsort.study.inputs import FileFormat

BATCH_ROWS = 2**16
BATCH_BYTES = 2**23
PARQUET, FEATHER = (".parquet", ".pq", ".parq"), (".feather", ".ftr", ".arrow", ".ipc")
STATA, WORKBOOKS = (".dta",), (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Contents:
    names: list[str]
    batches: Callable[[list[int]], Iterable[pa.RecordBatch]]  # the columns at these positions
    rows: int = 0  # an estimate, made without reading them; low for compressed text
    header_line: int = 0  # 0 where the file stores names and types apart from its rows
    value_labels: dict[int, dict[int, str]] = field(default_factory=dict)  # by position
    source: str = ""  # what messages call it, if it is no file


def open_contents(path: Path, form: FileFormat) -> Contents:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one file.")
    match path.suffix.lower():
        case suffix if suffix in PARQUET:
            return parquet_contents(path)
        case suffix if suffix in FEATHER:
            return _feather(path)
        case suffix if suffix in STATA:
            return _stata(path)
        case suffix if suffix in WORKBOOKS:
            return _workbook(path, form)
        case ".xls" | ".ods" | ".sas7bdat" | ".rds" | ".rdata" | ".pkl" | ".mat" | ".h5":
            raise InputError(f"{path} is of a type that is not read. Save it as CSV or Parquet.")
    return _delimited(path, form)


def _know_pandas_periods() -> None:
    """Arrow reads pandas' monthly periods as bare integers until it has met one."""
    pa.array(pd.PeriodIndex([], freq="M").array)


def parquet_contents(path: Path) -> Contents:
    _know_pandas_periods()
    with pyarrow.parquet.ParquetFile(path) as file:
        names, rows = file.schema_arrow.names, file.metadata.num_rows

    def batches(positions: list[int]) -> Iterator[pa.RecordBatch]:
        chosen = [names[position] for position in positions]
        with pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**18) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=chosen):
                yield batch.select(chosen)

    return Contents(names, batches, rows)


def _feather(path: Path) -> Contents:
    _know_pandas_periods()
    with pa.ipc.open_file(str(path)) as file:
        names, rows = file.schema.names, 0
        if file.num_record_batches:
            rows = (file.num_record_batches - 1) * len(file.get_batch(0))

    def batches(positions: list[int]) -> Iterator[pa.RecordBatch]:
        with pa.ipc.open_file(str(path)) as file:
            for number in range(file.num_record_batches):
                yield file.get_batch(number).select(positions)

    return Contents(names, batches, rows)


def _stata(path: Path) -> Contents:
    with pd.read_stata(path, iterator=True) as file:
        names, sets = list(file.variable_labels()), file.value_labels()
        # pandas has no public way to say which set of labels a column uses.
        labels = {n: sets[name] for n, name in enumerate(file._lbllist) if name in sets}

    def batches(positions: list[int]) -> Iterator[pa.RecordBatch]:
        chosen = [names[position] for position in positions]
        with pd.read_stata(
            path, columns=chosen, chunksize=BATCH_ROWS, convert_categoricals=False
        ) as file:
            for frame in file:
                yield pa.RecordBatch.from_pandas(frame, preserve_index=False)

    return Contents(names, batches, value_labels=labels)


def _header_line(rows: list[list[str]], form: FileFormat) -> int:
    """A title fills few cells and a header nearly all, though its first may be empty."""
    filled = [sum(bool(cell.strip()) for cell in row[1:]) for row in rows[:SAMPLE_LINES]]
    if not any(cell.strip() for row in rows for cell in row):
        raise ValueError("it is empty")
    if form.header_line and form.header_line > len(rows):
        raise ValueError(f"it has no line {form.header_line} for `header_line` to name")
    enough = 0.75 * max(filled)
    return form.header_line or next((n for n, cells in enumerate(filled, 1) if cells > enough), 1)


def _header(rows: list[list[str]], form: FileFormat) -> tuple[int, list[str]]:
    """Its last line, and the names.

    pandas writes two levels of names as two rows, and the index's name alone on a third. Those
    columns are named by the text of their pair, as in its Parquet files.
    """
    line = _header_line(rows, form)
    filled = [at for at, row in enumerate(rows[: line + SAMPLE_LINES]) if "".join(row[1:]).strip()]
    for upper, lower in pairwise(
        filled[: filled.index(line - 1) + 2] if line - 1 in filled else []
    ):
        third = next((at for at in range(lower + 1, len(rows)) if "".join(rows[at]).strip()), lower)
        index, same_width = rows[third][0], len(rows[upper]) == len(rows[lower])
        if same_width and third not in filled and index.strip().casefold() in ("date", "datetime"):
            merged = pd.Series(rows[upper][1:]).replace("", None).ffill()  # as in a workbook
            return third + 1, [index, *map(str, zip(merged, rows[lower][1:], strict=True))]
    return line, rows[line - 1]


def workbook_cells(path: Path) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="openpyxl") as book:
        sheet = "Monthly" if "Monthly" in book.sheet_names else 0  # Welch and Goyal's
        return pd.read_excel(book, sheet, header=None, dtype=str, na_filter=False).fillna("")


def _workbook(path: Path, form: FileFormat) -> Contents:
    cells = workbook_cells(path)
    line, names = _header(cells.to_numpy().tolist(), form)

    def batches(positions: list[int]) -> list[pa.RecordBatch]:
        return [pa.RecordBatch.from_pandas(cells.iloc[line:, positions], preserve_index=False)]

    return Contents(names, batches, len(cells), line)


def _fit_to_rows(names: list[str], rows: list[list[str]]) -> list[str]:
    """Allow for a separator that ends only some lines, and for R's row names with no header."""
    width = mode(map(len, rows)) if rows else len(names)
    if width == len(names) + 1:
        ends_empty = not any(row[-1].strip() for row in rows if len(row) == width)
        return [*names, ""] if ends_empty else ["", *names]
    return names if "".join(names[width:]).strip() else names[:width]


def _delimited(path: Path, form: FileFormat) -> Contents:
    lines = read_lines(path, form.encoding, SAMPLE_LINES + (form.header_line or 0))
    if "\0" in "".join(lines[:1]):
        raise ValueError("it is not UTF-8 text. For Excel's Unicode text, set `encoding: utf-16`")
    separator = form.separator or sniff_separator(lines[(form.header_line or 1) - 1 :])
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    line, names = _header(rows, form)
    names = _fit_to_rows(names, [row for row in rows[line:] if len(row) > 1])

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.replace(separator, "").strip() else "skip"

    def batches(positions: list[int]) -> Iterator[pa.RecordBatch]:
        keys = [str(position) for position in range(len(names))]
        with open_bytes(path) as stream:
            yield from pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=keys,
                    skip_rows=line,
                    block_size=BATCH_BYTES,
                    encoding=form.encoding,
                    use_threads=False,  # so that an error has its row's number
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,  # so that rows keep their numbers
                    invalid_row_handler=skip_if_blank,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()),
                    include_columns=[keys[position] for position in positions],
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )

    if len(lines) == line:
        raise ValueError("it has no rows below its header")
    return Contents(names, batches, path.stat().st_size * len(lines) // len("".join(lines)), line)
