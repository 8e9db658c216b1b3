"""What an analysis of one model is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from boundsort.bounds.forward import first_forward_month
from boundsort.data.panel import Market, Panel
from boundsort.months import january, year_of
from boundsort.portfolios.sorts import Sort


@dataclass(frozen=True)
class Backtest:
    """One model's test months. Each array has one value for each of `rows`."""

    model: str
    panel: Panel
    market: Market
    rows: np.ndarray  # ascending rows of the panel, with months that have no returns yet
    forecast: np.ndarray
    half_widths: dict[float, np.ndarray]  # by level
    pool_size: np.ndarray
    # A test year's pools: `stock` and `abs_residual`, ordered by both. None for outside forecasts.
    pools: Callable[[int], pd.DataFrame] | None

    @cached_property
    def stock(self) -> np.ndarray:
        return self.panel.stock[self.rows]

    @cached_property
    def month(self) -> np.ndarray:
        return self.panel.month[self.rows]

    @cached_property
    def realized(self) -> np.ndarray:
        return self.panel.realized[self.rows]

    @cached_property
    def held_months(self) -> range:
        """The months with positions. Outside forecasts start once they have forward widths."""
        outside = self.pools is None
        first = first_forward_month(self.month, self.pool_size) if outside else self.month[0]
        return range(first, self.month[-1] + 1)

    @cached_property
    def evaluated_months(self) -> range:
        """Those of them up to the last that has any return."""
        first = self.held_months.start
        return range(first, self.month[~np.isnan(self.realized)].max(initial=first - 1) + 1)

    def widths_of(self, sort: Sort) -> np.ndarray:
        return self.half_widths[sort.level] if sort.reads_widths else np.zeros(len(self.rows))

    def years(self) -> Iterator[tuple[int, slice]]:
        """Each test year, and its part of the arrays."""
        for year in range(year_of(int(self.month[0])), year_of(int(self.month[-1])) + 1):
            limits = np.array([january(year), january(year + 1)], self.month.dtype)
            yield year, slice(*self.month.searchsorted(limits).tolist())
