"""A WRDS table as a file's contents: what is read of it is fetched once, a few years at a time."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from boundsort.data.downloads import written_whole
from boundsort.data.files.file_types import Contents, parquet_contents
from boundsort.data.wrds.server import Filter, Server
from boundsort.errors import InputError
from boundsort.study.settings import Study
from boundsort.tracking.atomic import read_json
from boundsort.tracking.digests import digest

YEARS_IN_A_PART = 5  # a break loses one part, and a table with no index is scanned for each


class Wrds:
    """The tables of one reading, over one connection."""

    def __init__(self, study: Study) -> None:
        self._study, self._server = study, Server()
        self.files: list[Path] = []  # all that was read

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def table(
        self,
        names: Sequence[str],
        date: str,
        where: Callable[[list[str]], Filter] = lambda columns: Filter(),
    ) -> Contents:
        """The first of `names` that the login can read. `where` is given its columns."""
        folder = self._study.downloads / "wrds" / names[0]
        if not (about := read_json(folder / "table.json")):
            about = self._server.describe(names, date)
            with written_whole(folder / "table.json") as draft:
                draft.write_text(json.dumps(about))
        self.files.append(folder / "table.json")
        columns, source = list(about["kinds"]), f"WRDS's {about['table']}"
        rows = where(columns)

        def batches(positions: list[int]) -> Iterator[pa.RecordBatch]:
            kinds = {columns[at]: about["kinds"][columns[at]] for at in positions}
            parts = self._parts(folder / digest(rows)[:8], about, kinds, date, rows)
            self.files += parts
            contents = list(map(parquet_contents, parts))
            if not any(part.rows for part in contents):
                raise InputError(
                    f"{source} has no rows for this study. Check its test years, and "
                    "`panel.countries` if it has them."
                )
            for part in contents:
                yield from part.batches([part.names.index(name) for name in kinds])

        return Contents(columns, batches, source=source)

    def _spans(self, about: dict[str, Any]) -> list[range]:
        if not about["years"]:
            return []
        (first, last), (wanted_first, wanted_last) = about["years"], self._study.wrds_years
        first, last = max(first, wanted_first or first), min(last, wanted_last or last)
        starts = range(first - first % YEARS_IN_A_PART, last + 1, YEARS_IN_A_PART)
        spans = (range(max(at, first), min(at + YEARS_IN_A_PART, last + 1)) for at in starts)
        return list(filter(None, spans))

    def _parts(
        self, folder: Path, about: dict[str, Any], kinds: dict[str, str], date: str, where: Filter
    ) -> list[Path]:
        parts = []
        for years in self._spans(about):
            label = f"{years[0]}-{years[-1]}"
            # A part with more columns serves too, so dropping a feature fetches nothing.
            kept = (f for f in sorted(folder.glob(f"{label}.*.parquet")) if _has(f, kinds))
            if (file := next(kept, None)) is None:
                file = folder / f"{label}.{digest(list(kinds))[:8]}.parquet"
                batches = self._server.rows(about["table"], kinds, date, years, where)
                _save(file, batches, kinds, f"Fetching {about['table']}, {label}")
            parts.append(file)
        return parts


def _has(file: Path, columns: dict[str, str]) -> bool:
    try:
        return set(columns) <= set(pq.read_schema(file).names)
    except pa.ArrowInvalid:  # cut short, as by a copy that failed
        return False


def _save(file: Path, batches: Iterator[pa.RecordBatch], kinds: dict[str, str], label: str) -> None:
    types = {
        name: pa.float64() if kind == "number" else pa.string() for name, kind in kinds.items()
    }
    texts = [name for name, kind in kinds.items() if kind != "number"]
    seconds = 0.5 if sys.stderr.isatty() else 30
    with (
        written_whole(file) as draft,
        pq.ParquetWriter(draft, pa.schema(types), use_dictionary=texts) as writer,
        tqdm(desc=label, unit=" rows", unit_scale=True, mininterval=seconds) as progress,
    ):
        for batch in batches:
            writer.write_batch(batch)
            progress.update(len(batch))
