"""The stocks that are sorted each month, and what sets their cuts and weights."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from boundsort.bounds.widths import fill_with_median
from boundsort.data.panel import SIZE_PERCENTILES, Panel
from boundsort.data.ranks import rows_before
from boundsort.errors import InputError
from boundsort.study.settings import Portfolio

MICRO_PERCENTILE, CAP_PERCENTILE = 20, 80


@dataclass(frozen=True)
class Universe:
    """Stock-months that passed the screens, ordered by month. A month may have none."""

    months: np.ndarray  # consecutive
    bins: int
    # The rest have one value for each stock-month.
    kept: np.ndarray  # its position among the rows that were offered
    period: np.ndarray  # its month's position in `months`
    stock: np.ndarray
    realized: np.ndarray  # NaN where there is none
    earned: np.ndarray  # the same, but 0 there: what a holder earns over the risk-free rate
    size: np.ndarray | None  # what weights are proportional to, 0 if unknown; None: equal
    sets_cut: np.ndarray | None  # whether it counts toward the breakpoints; None: all do
    country: np.ndarray | None = None  # within which it is sorted; None: there is one
    hold_bins: int = 1
    # What a unit of it costs to trade as its month begins, and as it ends. None: a flat cost.
    half_spreads: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def previous(self) -> np.ndarray:
        """The row of the same stock a month earlier, or -1."""
        return rows_before(self.period, self.stock)

    @cached_property
    def leaves(self) -> np.ndarray:
        """Whether the stock has no row a month later."""
        return _rows_after(self.previous) < 0

    @cached_property
    def by_month(self) -> list[slice]:
        edges = self.period.searchsorted(np.arange(len(self.months) + 1)).tolist()
        return [slice(start, stop) for start, stop in pairwise(edges)]


def _rows_after(before: np.ndarray) -> np.ndarray:
    after = np.full(len(before) + 1, -1)  # the last place takes those with no row before
    after[before] = np.arange(len(before))
    return after[:-1]


def make_universe(panel: Panel, rows: np.ndarray, settings: Portfolio, months: range) -> Universe:
    """Screen these ascending rows of the panel, keeping those in `months`."""
    month = panel.month[rows]
    kept = np.arange(*month.searchsorted([months.start, months.stop]))
    if settings.min_price is not None:
        kept = kept[_column(panel, "price")[rows[kept]] >= settings.min_price]
    if settings.min_cap_percentile is not None:
        kept = kept[_above(panel, rows[kept], months, settings.min_cap_percentile)]
    rows, period = rows[kept], month[kept].astype(np.intp) - months.start

    size = None
    if settings.weighting != "equal":
        size = _column(panel, "market_cap")[rows]
        if settings.weighting == "capped_value":
            if panel.cap_limit is None:
                size = np.minimum(size, _cap_percentiles(panel, months, CAP_PERCENTILE)[period])
            else:
                size = np.minimum(size, panel.cap_limit[rows])
        size = np.where(size > 0, size, 0.0)
    sets_cut = None
    if settings.breakpoints == "nyse":
        sets_cut = _column(panel, "nyse")[rows]
    elif settings.breakpoints == "non_micro":
        sets_cut = _above(panel, rows, months, MICRO_PERCENTILE)
    return Universe(
        months=np.arange(months.start, months.stop),
        bins=settings.bins,
        kept=kept,
        period=period,
        stock=panel.stock[rows],
        realized=panel.realized[rows],
        earned=np.nan_to_num(panel.realized[rows]),
        size=size,
        sets_cut=sets_cut,
        country=None if panel.country is None else panel.country[rows],
        hold_bins=settings.hold_bins,
        half_spreads=_half_spreads(panel, rows) if settings.costs == "spread" else None,
    )


def _half_spreads(panel: Panel, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A stock that is only screened out still has a quote. One that has left keeps its last."""
    half = fill_with_median(_column(panel, "spread"), panel.month) / 2
    later = _rows_after(rows_before(panel.month, panel.stock))[rows]
    return half[rows], half[np.where(later < 0, rows, later)]


def _above(panel: Panel, rows: np.ndarray, months: range, percentile: float) -> np.ndarray:
    if panel.size_group is None:
        floor = _cap_percentiles(panel, months, percentile)
        return _column(panel, "market_cap")[rows] > floor[panel.month[rows] - months.start]
    if percentile not in SIZE_PERCENTILES:
        raise InputError(f"With size groups, `min_cap_percentile` is one of {SIZE_PERCENTILES}.")
    return panel.size_group[rows] > SIZE_PERCENTILES.index(int(percentile))


def _column(panel: Panel, name: str) -> np.ndarray:
    values = getattr(panel, name)
    if values is None:
        raise InputError(f"The portfolio settings need `{name}`, which the data does not have.")
    return values


def _cap_percentiles(panel: Panel, months: range, percentile: float) -> np.ndarray:
    """Each month's percentile over the whole panel's stocks: NYSE's, in a month that has any."""
    caps, result = _column(panel, "market_cap"), np.full(len(months), np.nan)
    for period, month in enumerate(months):
        rows = panel.rows(month, month)
        counted = caps[rows] > 0
        if panel.nyse is not None and (counted & panel.nyse[rows]).any():
            counted &= panel.nyse[rows]
        if counted.any():
            result[period] = np.percentile(caps[rows][counted], percentile)
    return result
