"""The long and the short leg. Every sort, placebo and control picks its stocks here."""

from typing import Any, NamedTuple

import numpy as np

from boundsort.portfolios.stocks import Scores
from boundsort.portfolios.universe import Universe

SWOLLEN = 1.5  # times the stocks that a bin has


class Leg(NamedTuple):
    """The stock-months that a leg picked, in one draw or in several at once."""

    row: np.ndarray  # in the universe
    cell: np.ndarray  # draw * months + period; with one draw, the period
    weight: np.ndarray  # sums to 1 in a cell; 0 for a stock left out for want of a market cap
    shape: tuple[int, ...]  # (months,) or (draws, months)
    swollen: np.ndarray  # by cell: whether ties made its end bin `SWOLLEN`

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum one value for each holding, by draw and month."""
        return _sums(self.cell, values, int(np.prod(self.shape))).reshape(self.shape)


class Parts(NamedTuple):
    """The stock-months that have a part of a slot."""

    draw: np.ndarray
    row: np.ndarray
    part: np.ndarray

    def dense(self, shape: tuple[int, ...]) -> np.ndarray:
        parts = np.zeros(shape)
        parts[self.draw, self.row] = self.part
        return parts


def form_legs(universe: Universe, scores: Scores) -> tuple[Leg, Leg]:
    """Given scores for each of the universe's stock-months, or as draws by stock-months."""
    return top_leg(universe, scores[0]), top_leg(universe, -scores[1])


def top_leg(universe: Universe, score: np.ndarray) -> Leg:
    """The top bin, with what the buffer keeps of last month's."""
    scores, months = np.atleast_2d(score), len(universe.months)
    parts, slots = _top_bins(universe, scores, 1)
    cell, cells = parts.draw * months + universe.period[parts.row], len(scores) * months
    counted = None if universe.sets_cut is None else universe.sets_cut[parts.row]
    swollen = _sums(cell, counted, cells) > SWOLLEN * np.tile(slots, len(scores))
    if universe.hold_bins > 1:
        parts = _buffered(universe, parts, scores)
        cell = parts.draw * months + universe.period[parts.row]

    weight = parts.part if universe.size is None else parts.part * universe.size[parts.row]
    total = _sums(cell, weight, cells)
    weight = weight / np.where(total > 0, total, 1)[cell]
    return Leg(parts.row, cell, weight, (*score.shape[:-1], months), swollen)


def _top_bins(universe: Universe, scores: np.ndarray, bins: int) -> tuple[Parts, np.ndarray]:
    """Each section's top bins, and each month's slots. Stocks tied at the cut share those left."""
    section, sections = _sections(universe)
    slots, cut, reached = _cuts(universe, sections, scores, bins)
    picked = np.flatnonzero(reached)
    draw = picked // scores.shape[1]
    row = picked - draw * scores.shape[1]
    cell = draw * len(slots) + section[row]

    tied = np.flatnonzero(scores.take(picked) == cut.take(cell))
    counted = np.ones(len(row)) if universe.sets_cut is None else universe.sets_cut[row]
    tied_count = _sums(cell[tied], counted[tied], cut.size)
    above_count = _sums(cell, counted, cut.size) - tied_count
    slots_left = np.tile(slots, len(scores)) - above_count

    part = np.ones(len(row))
    part[tied] = slots_left[cell[tied]] / tied_count[cell[tied]]
    if len(slots) > len(universe.months):  # the countries' picks make one leg
        slots = slots.reshape(len(universe.months), -1).sum(axis=1)
    return Parts(draw, row, part), slots


def _buffered(universe: Universe, bought: Parts, scores: np.ndarray) -> Parts:
    """A stock keeps last month's part, as far as it has one in the `hold_bins` top bins."""
    shape = len(scores), scores.shape[1] + 1  # row -1 stands for a stock that was not there
    parts = bought.dense(shape)
    allowed = _top_bins(universe, scores, universe.hold_bins)[0].dense(shape)
    for rows in universe.by_month:
        kept = np.minimum(parts[:, universe.previous[rows]], allowed[:, rows])
        np.maximum(parts[:, rows], kept, out=parts[:, rows])
    draw, row = np.divmod(np.flatnonzero(parts > 0), shape[1])
    return Parts(draw, row, parts[draw, row])


def _sections(universe: Universe) -> tuple[np.ndarray, list[Any]]:
    """What is sorted together, a month or a country in it: each row's, and each one's rows."""
    if universe.country is None:
        return universe.period, universe.by_month
    countries = universe.country.max(initial=0) + 1
    section = universe.period * countries + universe.country
    sizes = np.bincount(section, minlength=len(universe.months) * countries)
    return section, np.split(np.argsort(section, kind="stable"), sizes.cumsum())[:-1]


def _cuts(
    universe: Universe, sections: list[Any], scores: np.ndarray, bins: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each section's slots, each draw's score in the last slot, and which scores reach that."""
    slots, cut = np.zeros(len(sections), int), np.full((len(scores), len(sections)), np.nan)
    reached = np.zeros(scores.shape, bool)
    for at, rows in enumerate(sections):
        own = scores[:, rows]
        ranked = own if universe.sets_cut is None else own[:, universe.sets_cut[rows]]
        if ranked.shape[1] >= universe.bins:
            slots[at] = last = -(-bins * ranked.shape[1] // universe.bins)
            cut[:, at] = np.partition(ranked, -last)[:, -last]
            reached[:, rows] = own >= cut[:, at, None]
    return slots, cut, reached


def _sums(cell: np.ndarray, values: np.ndarray | None, cells: int) -> np.ndarray:
    # With no values, bincount returns integers.
    return np.bincount(cell, values, cells).astype(float, copy=False)


def tied_months(long: Leg, short: Leg) -> int:
    return int(np.count_nonzero(long.swollen | short.swollen))


def dense_weights(universe: Universe, leg: Leg) -> np.ndarray:
    """The weight in every stock-month of the universe, by draw if there are several."""
    draws, rows = leg.shape[:-1], len(universe.stock)
    parts = Parts(leg.cell // max(leg.shape[-1], 1), leg.row, leg.weight)
    return parts.dense((int(np.prod(draws)), rows)).reshape(*draws, rows)
