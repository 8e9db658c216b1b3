"""The long and the short leg. Every sort, placebo and control picks its stocks here."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from boundsort.portfolios.sorts import Sort, Stocks
from boundsort.portfolios.universe import Universe

SWOLLEN = 1.5


class Leg(NamedTuple):
    """The stock-months that a leg picked, in one draw or in several at once."""

    row: np.ndarray  # in the universe
    cell: np.ndarray  # draw * months + period; with one draw, the period
    weight: np.ndarray  # sums to 1 in a cell; 0 for a stock left out for want of a market cap
    shape: tuple[int, ...]  # (months,) or (draws, months)
    swollen: np.ndarray  # by cell: whether ties made it over `SWOLLEN` times its bin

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
        for rows in _sections(universe)[1]:
            if len(stocks.forecast[rows]):
                scores[:, rows] = sort.scores(Stocks(*(column[rows] for column in stocks)))
    return top_leg(universe, long), top_leg(universe, -short)


def _sections(universe: Universe) -> tuple[np.ndarray, list[Any]]:
    """What is sorted together, a month or a country in it: each row's, and each one's rows."""
    if universe.country is None:
        edges = universe.period.searchsorted(np.arange(len(universe.months) + 1)).tolist()
        return universe.period, [slice(start, stop) for start, stop in pairwise(edges)]
    countries = universe.country.max(initial=0) + 1
    section = universe.period * countries + universe.country
    sizes = np.bincount(section, minlength=len(universe.months) * countries)
    return section, np.split(np.argsort(section, kind="stable"), sizes.cumsum())[:-1]


def top_leg(universe: Universe, score: np.ndarray) -> Leg:
    """Each section's top bin. Stocks tied at the cut share the slots that are left."""
    scores, (section, sections) = np.atleast_2d(score), _sections(universe)
    slots, cut, reached = _cuts(universe, sections, scores)
    picked = np.flatnonzero(reached)
    draw = picked // scores.shape[1]
    row = picked - draw * scores.shape[1]
    cell = draw * len(slots) + section[row]

    tied = np.flatnonzero(scores.take(picked) == cut.take(cell))
    counted = np.ones(len(row)) if universe.sets_cut is None else universe.sets_cut[row]
    tied_count = _sums(cell[tied], counted[tied], cut.size)
    above_count = _sums(cell, counted, cut.size) - tied_count
    slots_left = np.tile(slots, len(scores)) - above_count

    weight = np.ones(len(row))
    weight[tied] = slots_left[cell[tied]] / tied_count[cell[tied]]
    if universe.size is not None:
        weight *= universe.size[row]
    months = len(universe.months)
    if len(slots) > months:  # the countries' picks make one leg
        cell, slots = draw * months + universe.period[row], slots.reshape(months, -1).sum(axis=1)
    total = _sums(cell, weight, len(scores) * months)
    weight /= np.where(total > 0, total, 1)[cell]
    swollen = _sums(cell, counted, len(total)) > SWOLLEN * np.tile(slots, len(scores))
    return Leg(row, cell, weight, (*score.shape[:-1], months), swollen)


def _cuts(
    universe: Universe, sections: list[Any], scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each section's slots, each draw's score in the last slot, and which scores reach that."""
    slots, cut = np.zeros(len(sections), int), np.full((len(scores), len(sections)), np.nan)
    reached = np.zeros(scores.shape, bool)
    for at, rows in enumerate(sections):
        own = scores[:, rows]
        ranked = own if universe.sets_cut is None else own[:, universe.sets_cut[rows]]
        if ranked.shape[1] >= universe.bins:
            slots[at] = last = -(-ranked.shape[1] // universe.bins)
            cut[:, at] = np.partition(ranked, -last)[:, -last]
            reached[:, rows] = own >= cut[:, at, None]
    return slots, cut, reached


def _sums(cell: np.ndarray, values: np.ndarray, cells: int) -> np.ndarray:
    # With no values, bincount returns integers.
    return np.bincount(cell, values, cells).astype(float, copy=False)


def tied_months(long: Leg, short: Leg) -> int:
    return int(np.count_nonzero(long.swollen | short.swollen))


def dense_weights(universe: Universe, leg: Leg) -> np.ndarray:
    """One draw's weight in every stock-month of the universe."""
    weights = np.zeros(len(universe.stock))
    weights[leg.row] = leg.weight
    return weights
