"""Whole histories of some of the stocks. A gross fault shows in them as well as in all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boundsort.data.ranks import cross_sections, rows_before

MOST_ROWS, FEWEST_ROWS, MOST_VALUES = 200_000, 30_000, 15_000_000


@dataclass(frozen=True)
class Sample:
    """Rows ordered by holding month and then by stock."""

    rows: np.ndarray  # among all
    stock: np.ndarray  # numbered afresh
    month: np.ndarray
    returns: np.ndarray
    raw: dict[str, np.ndarray]  # each feature as it was read, with NaN where it is not finite

    @cached_property
    def months(self) -> list[slice]:
        return cross_sections(self.month)

    @cached_property
    def before(self) -> np.ndarray:
        """The same stock's row in the month before, or -1."""
        return rows_before(self.month, self.stock)


def take_sample(
    columns: dict[str, np.ndarray],
    rows: np.ndarray,
    stock: np.ndarray,
    month: np.ndarray,
    returns: np.ndarray,
) -> Sample:
    """Of `column[rows]`. The other arrays go with `rows`."""
    size = np.clip(MOST_VALUES // max(len(columns), 1), FEWEST_ROWS, MOST_ROWS)
    every = -(-len(rows) // size)
    chosen = np.flatnonzero(stock % every == 0)
    raw = {name: column[rows[chosen]].astype(float) for name, column in columns.items()}
    for values in raw.values():
        values[np.isinf(values)] = np.nan
    return Sample(chosen, stock[chosen] // every, month[chosen], returns[chosen], raw)
