"""Read columns as numbers, however they were typed, and keep track of what is not a number."""

import mmap
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# How pandas, R, Stata, SAS, FRED and spreadsheets write a missing number, in lower case.
MISSING_WORDS = ["", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none"]
MISSING_WORDS += [f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
MINUS_SIGN = "\N{MINUS SIGN}"
PLAIN_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
WITH_COMMA = re.compile(r"\s*[-+]?\d[\d. ]*,[\d., ]+")  # a number, under another decimal mark


def is_text(array: pa.Array) -> bool:
    return array.type in (pa.string(), pa.large_string())


def undo_dictionary(array: pa.Array) -> pa.Array:
    array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
    return array.cast(pa.string()) if pa.types.is_string_view(array.type) else array


def _shows_mark(texts: pa.Array, mark: str) -> int:
    """How many values can only be read with this decimal mark. 1,234 can be read with either."""
    other = "." if mark == "," else ","
    pattern = rf"^[^\pL\d.,]*(\d[\d{other}\pZ']*)?[{mark}]\d+([eE][+-]?\d+)?[^\pL\d.,]*$"
    possible = pc.match_substring_regex(texts, pattern)
    grouped = pc.match_substring_regex(texts, rf"^\D*[1-9]\d{{0,2}}([{mark}]\d{{3}})+\D*$")
    return pc.sum(pc.and_not(possible, grouped)).as_py() or 0


def decimal_mark(columns: Iterable[pa.Array]) -> str | None:
    """The decimal mark that most of these values show, if any shows one."""
    samples = [array.drop_null()[:500].cast(pa.string()) for array in columns if is_text(array)]
    if not samples:
        return None
    commas, points = (_shows_mark(pa.concat_arrays(samples), mark) for mark in ",.")
    return "," if commas > points else "." if points else None


def allocate(size: int, dtype: np.dtype) -> np.ndarray:
    """Memory that costs nothing until it is written, and that the system gets back when freed."""
    return np.frombuffer(mmap.mmap(-1, size * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


class NumberColumn:
    """One column, fed in batches. What is neither a number nor missing is a stray, and NaN."""

    def __init__(
        self, missing: Iterable[str | float] = (), percent: bool = False, room: int = 1
    ) -> None:
        declared = [str(code).strip().lower() for code in missing]
        self._missing_words = pa.array(MISSING_WORDS + declared)
        self._codes = [float(c) for c in declared if re.match(PLAIN_NUMBER, c)]
        self._percent = percent
        self._room = room  # the rows to expect
        self._values = np.empty(0, np.float32)
        self._rows = 0
        self.strays = 0
        self.stray_rows: dict[str, int] = {}  # the first few texts, each with its first row

    @property
    def values(self) -> np.ndarray:
        return self._values[: self._rows]

    @property
    def is_text(self) -> bool:
        """A few words, however often repeated among numbers, may be a code for missing."""
        if all(map(WITH_COMMA.fullmatch, self.stray_rows)):
            return False
        numbers = int(np.count_nonzero(~np.isnan(self.values)))
        return not numbers or (self.strays > numbers and len(self.stray_rows) > 3)

    def add(self, array: pa.Array, decimal: str | None) -> None:
        values = self._floats(array, decimal)
        if self._codes:
            values = np.where(np.isin(values, np.array(self._codes, values.dtype)), np.nan, values)
        if self._percent:
            values = values.astype(float) / 100
        # One array that grows: a list of pieces would need twice the memory when joined.
        end, dtype = self._rows + len(values), np.result_type(self._values, values)
        if end > len(self._values) or dtype != self._values.dtype:
            earlier, self._values = self.values, allocate(max(2 * end, self._room), dtype)
            self._values[: self._rows] = earlier
        self._values[self._rows : end] = values
        self._rows = end

    def _floats(self, array: pa.Array, decimal: str | None) -> np.ndarray:
        kind, types = array.type, pa.types
        if types.is_floating(kind):
            return array.to_numpy(zero_copy_only=False)
        if types.is_integer(kind) or types.is_boolean(kind) or types.is_null(kind):
            return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if types.is_decimal(kind):
            array, decimal = array.cast(pa.string()), "."
        elif not is_text(array):  # dates, lists and the like
            self.strays += len(array)
            self.stray_rows.setdefault(str(array[0]), self._rows)
            return np.full(len(array), np.nan)
        if decimal != ",":
            try:
                return array.cast(pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                pass
        return self._untidy_floats(array, decimal)

    def _untidy_floats(self, array: pa.Array, decimal: str | None) -> np.ndarray:
        text = pc.utf8_lower(pc.utf8_trim_whitespace(array))
        text = pc.if_else(pc.is_in(text, self._missing_words), None, text)
        is_number = pc.match_substring_regex(text, PLAIN_NUMBER)
        if decimal == "," or not pc.all(is_number, min_count=0).as_py():
            text = self._tidy(text, decimal)
            is_number = pc.match_substring_regex(text, PLAIN_NUMBER)
        strays = pc.indices_nonzero(pc.invert(is_number))
        self.strays += len(strays)
        if len(self.stray_rows) <= 3:
            words = array.take(strays)
            for word in words.unique()[:4]:
                row = strays[words.index(word).as_py()].as_py()
                self.stray_rows.setdefault(word.as_py(), self._rows + row)
        return pc.if_else(is_number, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _tidy(self, text: pa.Array, decimal: str | None) -> pa.Array:
        """Undo a spreadsheet's formatting."""
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), MINUS_SIGN, "-")
        for pattern, plain in [
            (r"^\((.*)\)$", r"-\1"),
            (r"^([+-]?)[$€£] ?", r"\1"),
            (r" ?%$", "" if self._percent else "e-2"),
            (r"^true$", "1"),
            (r"^false$", "0"),
        ]:
            text = pc.replace_substring_regex(text, pattern, plain)
        if decimal is None:
            return text
        thousands = "[. ']" if decimal == "," else "[, ']"
        grouped = rf"^[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal}]\d*)?(e-2)?$"
        ungrouped = pc.replace_substring_regex(text, thousands, "")
        text = pc.if_else(pc.match_substring_regex(text, grouped), ungrouped, text)
        return pc.replace_substring(text, decimal, ".")
