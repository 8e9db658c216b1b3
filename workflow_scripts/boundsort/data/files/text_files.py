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
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from boundsort.errors import InputError

SAMPLE_LINES = 200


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
    with io.TextIOWrapper(open_bytes(path), encoding, errors="replace") as text:
        return [line.removeprefix("\ufeff") for line in islice(text, most)]


def sniff_separator(lines: list[str]) -> str:
    import duckdb  # only text files need it

    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        sample = Path(folder, "sample.csv")
        sample.write_text("".join(lines[:SAMPLE_LINES]), "utf-8")
        query = """select Delimiter from sniff_csv(
            ?, all_varchar = true, null_padding = true, strict_mode = false, parallel = false)"""
        try:
            return database.execute(query, [str(sample)]).fetchall()[0][0]
        except duckdb.Error as error:
            raise ValueError("what separates its columns is not clear") from error
