"""Read the columns that a layout asks for from a file of any type, naming all that is wrong."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from boundsort.data.files.dates import months_of, parse_days
from boundsort.data.files.file_types import Contents, open_contents
from boundsort.data.files.non_features import why_no_feature
from boundsort.data.files.numbers import WITH_COMMA, NumberColumn, decimal_mark, undo_dictionary
from boundsort.data.files.text_files import TOO_LONG, UNREADABLE
from boundsort.data.ids import as_categories, as_ids, distinct_values, two_spellings
from boundsort.data.problems import Problems
from boundsort.errors import InputError
from boundsort.study.inputs import MOST_VALUES, FileFormat


@dataclass
class Rows:
    """Columns under the names that they were asked for by."""

    id: np.ndarray  # int64 or text; zeros where no id was asked for
    day: np.ndarray
    month: np.ndarray
    numbers: dict[str, np.ndarray]  # float32 where stored so, else float64; NaN where missing
    labels: dict[str, pd.Categorical]
    ignored: dict[str, str]  # those of `maybe_numbers` that are left out, and why


class TableFile:
    """A file with named columns. `setting` is the block of the study file that names it."""

    def __init__(
        self, file: Path | Contents, form: FileFormat | None = None, setting: str = "panel"
    ) -> None:
        self.path = str(file) if isinstance(file, Path) else file.source
        self._form, self._setting = form or FileFormat(), setting
        with self._reading():
            self._contents = open_contents(file, self._form) if isinstance(file, Path) else file
        self.columns = [n.strip() or f"Unnamed: {i}" for i, n in enumerate(self._contents.names)]
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.columns):
            self._positions.setdefault(name.casefold(), []).append(position)

    def has(self, name: str) -> bool:
        return name.strip().casefold() in self._positions

    def find(self, name: str) -> str:
        """The column's name as the file writes it."""
        return self.columns[self._position(name)]

    def value_labels(self, name: str) -> dict[int, str]:
        """The text that Stata shows for a column's whole numbers, as after `encode`."""
        return self._contents.value_labels.get(self._position(name), {})

    def read(
        self,
        date: str,
        id: str | None = None,
        numbers: Sequence[str] = (),
        maybe_numbers: Sequence[str] = (),
        labels: Sequence[str] = (),
        missing: Mapping[str, Iterable[str | float]] | None = None,
        percent: Sequence[str] = (),
        strays: Problems | None = None,
    ) -> Rows:
        """Read in one pass, without the empty rows.

        `maybe_numbers` are left out if they hold text or row numbers. `missing` has each column's
        own codes. `percent` columns become decimals. Given `strays`, stray words among numbers
        are reported there and read as missing, so that later checks can still run.
        """
        key_names = [date, *([id] if id else []), *labels]
        self.require([*key_names, *numbers, *maybe_numbers])
        codes = {name.casefold(): list(own) for name, own in (missing or {}).items()}
        columns = {
            name: NumberColumn(
                [*self._form.missing, *codes.get(name.casefold(), [])],
                name in percent,
                room=self._contents.rows * 5 // 4,
            )
            for name in [*numbers, *maybe_numbers]
        }
        with self._reading():
            keys = self._load(key_names, columns)
        written = [keys[name] for name in ([id] if id else []) + [date]]

        ignored = {}
        for name in [name for name in maybe_numbers if name not in numbers]:
            if reason := why_no_feature(name, columns[name]):
                ignored[name] = reason
                del columns[name]
        problems = Problems()
        (strays or problems).add(*self._stray_words(columns, written))

        # A row is empty if it has no id, no date and no number.
        empty = np.logical_and.reduce([key.codes < 0 for key in written])
        for column in columns.values():
            empty[empty] = np.isnan(column.values[empty])
        if empty.all():
            raise InputError(f"{self.path} has no rows below its header.")
        kept = ~empty if empty.any() else slice(None)
        if id and (nameless := np.flatnonzero((keys[id].codes < 0) & ~empty)).size:
            problems.add(f"{self._cell(id, nameless[0], written)} is empty. Every row needs an id.")
        with problems.collect():
            days = self._days(date, written, empty)
        if problems.causes and strays:
            problems.add(*strays.causes)
        problems.raise_any()

        ids = np.zeros(len(days), np.int64)
        if id:
            ids = as_ids(keys[id].categories, not self._contents.header_line)[keys[id].codes]
            if not self._form.exact_ids and (spellings := two_spellings(keys[id], days)):
                raise InputError(
                    f"{self.path} has the ids {spellings[0]!r} and {spellings[1]!r}, which seem to "
                    "be one stock. Spell them alike, or, if they are two, set "
                    f"`{self._setting}.exact_ids: true`."
                )
        return Rows(
            id=ids[kept],
            day=days[kept],
            month=months_of(days[kept]),
            numbers={name: columns.pop(name).values[kept] for name in list(columns)},
            labels={name: as_categories(keys[name])[kept] for name in labels},
            ignored=ignored,
        )

    def days(self, written: pd.Categorical) -> np.ndarray:
        """A column of dates, with NaT where a cell is none."""
        try:
            days = parse_days(written.categories, self._form.date_format, self._form.time_zone)
        except InputError as error:
            raise InputError(f"{self.path}, named under `{self._setting}`: {error}") from error
        return np.append(days, np.datetime64("NaT", "D"))[written.codes]

    def require(self, names: Iterable[str]) -> None:
        """Stop unless the file has each of these columns, once."""
        problems, names = Problems(), list(names)
        if self._contents.header_line and len(names) > 1 and not any(map(self.has, names)):
            raise InputError(
                f"{self.path} has none of the columns {', '.join(names[:6])}. Line "
                f"{self._contents.header_line} was taken for its header, with "
                f"{self._some_columns()}. If that is wrong, set `header_line` or `separator` "
                f"under `{self._setting}`."
            )
        for name in names:
            with problems.collect():
                self._position(name)
        problems.raise_any()

    def _position(self, name: str) -> int:
        folded = name.strip().casefold()
        match self._positions.get(folded, []):
            case [position]:
                return position
            case [_, *_]:
                raise InputError(f"{self.path} has several columns called {name!r}. Rename one.")
        if near := get_close_matches(folded, self._positions, 1):
            hint = f"Did you mean {self.columns[self._positions[near[0]][0]]!r}?"
        else:
            hint = f"Its columns are {self._some_columns()}."
        raise InputError(f"{self.path} has no column {name!r}. {hint}")

    def _some_columns(self) -> str:
        shown = ", ".join(repr(column[:40]) for column in self.columns[:12])
        return shown + " and more" * (len(self.columns) > 12)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except UNREADABLE as error:
            cause = re.sub(r"^In CSV column #\d+: ", "", str(error))[:300].rstrip(".")
            if "straddl" in cause:  # Arrow's word for a line longer than its blocks
                raise InputError(f"{self.path}: a line {TOO_LONG}") from error
            if "invalid UTF8" in cause:
                cause += f". Set `{self._setting}.encoding`: Excel on Windows writes cp1252"
            raise InputError(f"{self.path} cannot be read: {cause}.") from error

    def _load(
        self, key_names: list[str], columns: dict[str, NumberColumn]
    ) -> dict[str, pd.Categorical]:
        """Fill the number columns, and return the others with each distinct value stored once."""
        position = {name: self._position(name) for name in [*key_names, *columns]}
        chosen = sorted(set(position.values()))
        pieces: dict[str, list[pa.Array]] = {name: [] for name in key_names}
        decimal: str | None = self._form.decimal
        rows = 0
        self._refuse_if_huge(self._contents.rows, len(chosen))
        for batch in filter(len, self._contents.batches(chosen)):
            rows += len(batch)
            self._refuse_if_huge(rows, len(chosen))
            arrays = dict(zip(chosen, map(undo_dictionary, batch.columns), strict=True))
            decimal = decimal or decimal_mark(arrays[position[name]] for name in columns)
            for name, column in columns.items():
                column.add(arrays[position[name]], decimal)
            for name in pieces:
                pieces[name].append(arrays[position[name]])
        if not rows:
            raise InputError(f"{self.path} has no rows below its header.")
        keys = {name: distinct_values(pieces.pop(name)) for name in list(pieces)}
        pa.default_memory_pool().release_unused()
        return keys

    def _refuse_if_huge(self, rows: int, columns: int) -> None:
        if rows * columns > MOST_VALUES:
            raise InputError(
                f"{self.path} has about {rows:,} rows or more of the {columns} columns in use, and "
                f"the limit is {MOST_VALUES:,} values. Use fewer features or fewer rows."
            )

    def _cell(self, column: str, row: int, written: list[pd.Categorical]) -> str:
        """Point at a cell: by its row as a spreadsheet counts, and by that row's id and date."""
        keys = ", ".join(str(key[row])[:40] for key in written if key.codes[row] >= 0)
        place = f"row {self._contents.header_line + row + 1}" + (f" ({keys})" if keys else "")
        return f"{self.path}: column {self.find(column)!r}, {place},"

    def _stray_words(
        self, columns: dict[str, NumberColumn], written: list[pd.Categorical]
    ) -> list[str]:
        causes = []
        for name, column in columns.items():
            for word, row in list(column.stray_rows.items())[:1]:
                more = f" ({column.strays:,} cells in all are not)" * (column.strays > 1)
                remedy = f"Correct it, or list it under `{self._setting}.missing`"
                if WITH_COMMA.fullmatch(word):
                    remedy = f'Correct it, or set `{self._setting}.decimal` to "." or ","'
                elif self._setting == "panel":
                    remedy += ", or `exclude` the column if it is no feature"
                cell = self._cell(name, row, written)
                causes.append(f"{cell} holds {word[:60]!r}, which is not a number{more}. {remedy}.")
        if len(causes) > 10:
            causes[10:] = [f"{self.path} has such cells in {len(causes) - 10} more columns."]
        return causes

    def _days(self, date: str, written: list[pd.Categorical], empty: np.ndarray) -> np.ndarray:
        dates = written[-1]
        days = self.days(dates)
        if (wrong := np.flatnonzero(np.isnat(days) & ~empty)).size:
            cell = self._cell(date, wrong[0], written)
            if dates.codes[wrong[0]] < 0:
                raise InputError(f"{cell} is empty. Every row needs a date.")
            raise InputError(
                f"{cell} holds {str(dates[wrong[0]])[:60]!r}, which is not a known form of date. "
                f'Correct it, or set `{self._setting}.date_format` to a pattern such as "%d/%m/%Y",'
                " or to `excel`, `stata_days` or `stata_months` for a count."
            )
        return days
