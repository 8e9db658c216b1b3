"""What an analysis of one model is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from boundsort.bounds.forward import first_forward_month, forward_quantiles
from boundsort.bounds.pools import find_pools
from boundsort.bounds.widths import fill_with_median, pool_quantiles
from boundsort.data.panel import Market, Panel
from boundsort.forecasting.target import with_target
from boundsort.months import january, year_of
from boundsort.portfolios.sorts import Sort
from boundsort.portfolios.stocks import Scores, Stocks
from boundsort.study.settings import Target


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
    target: Target = "excess"  # of the study's fitted models
    residuals: Callable[[int], np.ndarray] | None = None  # a test year's, of all stocks
    measures: dict[str, np.ndarray] = field(default_factory=dict)  # `MEASURES` and `volatility`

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
    def outcomes(self) -> np.ndarray:
        """What the model forecasts, for every row of the panel. Outside ones are of `realized`."""
        return with_target(self.panel, "excess" if self.pools is None else self.target).realized

    @cached_property
    def errors(self) -> np.ndarray:
        return self.outcomes[self.rows] - self.forecast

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

    def scores(self, sort: Sort, half_width: np.ndarray | None = None) -> Scores:
        """For each of the rows. These half-widths replace the sort's own."""
        panel, known = self.panel, dict(self.measures)
        if "id" in sort.reads:
            known["id"] = panel.ids[self.stock]
        if "market_cap" in sort.reads and panel.market_cap is not None:
            known["market_cap"] = panel.market_cap[self.rows]
        width = self.widths_of(sort) if half_width is None else half_width
        stocks = Stocks(self.forecast, width, **known)
        if sort.stock_by_stock:
            return sort.scores(stocks)
        # The first months of outside forecasts are not sorted, and may have no measures yet.
        scores = np.zeros((2, len(self.rows)))
        held = slice(self.month.searchsorted(self.held_months.start), None)
        country = None if panel.country is None else panel.country[self.rows[held]]
        scores[:, held] = sort.score(stocks.take(held), self.month[held], country)
        return scores[0], scores[1]

    def own_quantiles(self, levels: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """Each stock's half-widths, as levels by rows with NaN for none, and its pool's size."""
        if self.pools is None:
            return forward_quantiles(self.stock, self.month, np.abs(self.errors), levels)
        quantiles, size = np.empty((len(levels), len(self.rows))), np.empty(len(self.rows), int)
        for year, rows in self.years():
            pools, stock = self.pools(year), self.stock[rows]
            size[rows] = find_pools(pools, stock)[1]
            for at, level in enumerate(levels):
                quantiles[at, rows] = pool_quantiles(pools, stock, level, min_pool=1)
        return quantiles, size

    def filled(self, quantiles: np.ndarray, min_pool: int) -> np.ndarray:
        """One level of those as half-widths. Forward ones have a least size of their own."""
        short = self.pool_size < (0 if self.pools is None else min_pool)
        return fill_with_median(np.where(short, np.nan, quantiles), self.month)

    def years(self) -> Iterator[tuple[int, slice]]:
        """Each test year, and its part of the arrays."""
        for year in range(year_of(int(self.month[0])), year_of(int(self.month[-1])) + 1):
            limits = np.array([january(year), january(year + 1)], self.month.dtype)
            yield year, slice(*self.month.searchsorted(limits).tolist())
