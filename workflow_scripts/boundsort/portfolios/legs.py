"""The long and the short leg. Every sort, placebo and control picks its stocks here."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boundsort.portfolios.sorts import Sort, Stocks
from boundsort.portfolios.universe import Universe


class Leg(NamedTuple):
    """The stock-months that a leg picked, in one draw or in several at once."""

    row: np.ndarray  # in the universe
    cell: np.ndarray  # draw * months + period; with one draw, the period
    weight: np.ndarray  # sums to 1 in a cell; 0 for a stock left out for want of a market cap
    shape: tuple[int, ...]  # (months,) or (draws, months)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum one value for each holding, by draw and month."""
        return _sums(self.cell, values, int(np.prod(self.shape))).reshape(self.shape)


def form_legs(universe: Universe, sort: Sort, stocks: Stocks) -> tuple[Leg, Leg]:
    """The long and the short leg, given a value for each of the universe's stock-months.

    For a sort that goes `stock_by_stock`, the half-widths may be draws by stock-months.
    """
    if sort.stock_by_stock:
        long, short = sort.scores(stocks)
    else:
        long, short = scores = np.empty((2, len(universe.stock)))
        for month in _months(universe):
            if month.stop > month.start:
                scores[:, month] = sort.scores(Stocks(*(column[month] for column in stocks)))
    return top_leg(universe, long), top_leg(universe, -short)


def _months(universe: Universe) -> list[slice]:
    edges = universe.period.searchsorted(np.arange(len(universe.months) + 1)).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]


def top_leg(universe: Universe, score: np.ndarray) -> Leg:
    """Each month's top bin. Stocks tied at the cut share the slots that are left."""
    scores = np.atleast_2d(score)
    slots, cut, reached = _cuts(universe, scores)
    picked = np.flatnonzero(reached)
    draw = picked // scores.shape[1]
    row = picked - draw * scores.shape[1]
    cell = draw * len(slots) + universe.period[row]

    tied = np.flatnonzero(scores.take(picked) == cut.take(cell))
    counted = np.ones(len(row)) if universe.sets_cut is None else universe.sets_cut[row]
    tied_count = _sums(cell[tied], counted[tied], cut.size)
    above_count = _sums(cell, counted, cut.size) - tied_count
    slots_left = np.tile(slots, len(scores)) - above_count

    weight = np.ones(len(row))
    weight[tied] = slots_left[cell[tied]] / tied_count[cell[tied]]
    if universe.size is not None:
        weight *= universe.size[row]
    total = _sums(cell, weight, cut.size)
    weight /= np.where(total > 0, total, 1)[cell]
    return Leg(row, cell, weight, (*score.shape[:-1], len(slots)))


def _cuts(universe: Universe, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each month's slots, each draw's score in the last slot, and which scores reach that."""
    months = len(universe.months)
    slots, cut = np.zeros(months, int), np.full((len(scores), months), np.nan)
    reached = np.zeros(scores.shape, bool)
    for period, rows in enumerate(_months(universe)):
        month = scores[:, rows]
        ranked = month if universe.sets_cut is None else month[:, universe.sets_cut[rows]]
        if ranked.shape[1] >= universe.bins:
            slots[period] = last = -(-ranked.shape[1] // universe.bins)
            cut[:, period] = np.partition(ranked, -last)[:, -last]
            np.greater_equal(month, cut[:, period, None], out=reached[:, rows])
    return slots, cut, reached


def _sums(cell: np.ndarray, values: np.ndarray, cells: int) -> np.ndarray:
    # With no values, bincount returns integers.
    return np.bincount(cell, values, cells).astype(float, copy=False)


def dense_weights(universe: Universe, leg: Leg) -> np.ndarray:
    """One draw's weight in every stock-month of the universe."""
    weights = np.zeros(len(universe.stock))
    weights[leg.row] = leg.weight
    return weights
