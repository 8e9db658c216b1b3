"""Open delimited text, plain or compressed, and find its separator."""

import bz2
import csv
import gzip
import io
import lzma
import struct
import tempfile
import zipfile
import zlib
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from boundsort.errors import InputError

SAMPLE_LINES, FEWEST_SAMPLED = 200, 10
# In characters. A line of daily prices for 100,000 stocks has about 2 million.
LONGEST_LINE, SAMPLE_TEXT, MOST_TEXT = 4_000_000, 4_000_000, 50_000_000
LINE_OVERHEAD = 50  # what Python takes to hold even an empty one
SNIFFED_TEXT = 5000  # of each line: finding the separator takes time in proportion to the columns
TOO_LONG = f"has over {LONGEST_LINE:,} characters, the limit. Save the file with one row to a line."


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX" in n)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unzip it and name the one to read.")
        return archive.open(names[0])


DECOMPRESSORS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
    ".zip": _only_member,
}
# What the readers and decompressors raise for a file that is damaged or of another type.
UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    csv.Error,
)


def open_bytes(path: Path) -> IO[bytes]:
    decompress = DECOMPRESSORS.get(path.suffix.lower())
    return decompress(path) if decompress else path.open("rb")


def read_lines(path: Path, encoding: str = "utf-8", most: int | None = None) -> list[str]:
    """Every line of a small file, or a sample of up to `most` from the top of any."""
    lines: list[str] = []
    room = MOST_TEXT if most is None else SAMPLE_TEXT
    with io.TextIOWrapper(open_bytes(path), encoding, errors="replace") as text:
        for line in islice(iter(partial(text.readline, LONGEST_LINE + 1), ""), most):
            if len(line) > LONGEST_LINE:
                raise InputError(f"{path}: line {len(lines) + 1} {TOO_LONG}")
            lines.append(line.removeprefix("\ufeff"))
            if (room := room - len(line) - LINE_OVERHEAD) < 0 and len(lines) >= FEWEST_SAMPLED:
                if most is None:
                    raise InputError(
                        f"{path} is over {MOST_TEXT // 10**6} MB of text, the limit for factors "
                        "and French's portfolios. Name the monthly file."
                    )
                break
    return lines


def _start_of(line: str) -> str:
    """With no quotation left open."""
    if len(line) <= SNIFFED_TEXT:
        return line
    start = line[:SNIFFED_TEXT]
    return start + '"' * (start.count('"') % 2) + "\n"


def sniff_separator(lines: list[str]) -> str:
    import duckdb  # only text files need it

    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(map(_start_of, lines[:SAMPLE_LINES])), "utf-8")
        query = """select Delimiter from sniff_csv(
            ?, all_varchar = true, null_padding = true, strict_mode = false, parallel = false)"""
        try:
            return database.execute(query, [str(sample)]).fetchall()[0][0]
        except duckdb.Error as error:
            raise ValueError("what separates its columns is not clear") from error
