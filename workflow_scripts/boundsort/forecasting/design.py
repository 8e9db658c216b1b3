"""The design matrix of one fit, kept in a compact form until some of its rows are needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boundsort.data.panel import Panel
from boundsort.forecasting.moments import FIRST_CHARACTERISTIC, ONE, varies


class Block(NamedTuple):
    """Some rows of the design matrix, before they are expanded."""

    characteristics: np.ndarray  # float32, rows by characteristics
    multipliers: np.ndarray  # float32, rows by (1, then each standardised macro series)
    industry: np.ndarray  # int32: which dummy is 1, or `dummies` where none is
    dummies: int

    @property
    def width(self) -> int:
        return self.characteristics.shape[1] * self.multipliers.shape[1] + self.dummies

    def take(self, rows: np.ndarray | slice) -> "Block":
        return Block(
            self.characteristics[rows], self.multipliers[rows], self.industry[rows], self.dummies
        )

    def dense(self) -> np.ndarray:
        """The columns: all characteristics times each multiplier in turn, then the dummies."""
        rows, count = self.characteristics.shape
        if self.width == count:
            return self.characteristics
        matrix = np.zeros((rows, self.width), np.float32)
        products = matrix[:, : self.width - self.dummies].reshape(
            rows, self.multipliers.shape[1], count
        )
        np.multiply(self.multipliers[:, :, None], self.characteristics[:, None, :], out=products)
        known = np.flatnonzero(self.industry < self.dummies)
        matrix[known, self.width - self.dummies + self.industry[known]] = 1
        return matrix


@dataclass(frozen=True)
class Design:
    """The columns that a fit uses. Its training rows alone decide them."""

    panel: Panel
    characteristics: np.ndarray  # the panel's feature columns that vary
    industries: np.ndarray  # the industry codes that get a dummy
    macro: list[tuple[int, float, float]]  # each series that varies, its mean and its deviation

    @property
    def width(self) -> int:
        return len(self.characteristics) * (1 + len(self.macro)) + len(self.industries)

    @cached_property
    def multipliers(self) -> np.ndarray:
        """The panel's months by (1, then each standardised macro series)."""
        panel = self.panel
        values = np.ones((panel.month[-1] - panel.month[0] + 1, 1 + len(self.macro)), np.float32)
        for column, (series, mean, deviation) in enumerate(self.macro, 1):
            assert panel.macro is not None
            values[:, column] = (panel.macro[: len(values), series] - mean) / deviation
        return values

    def by_name(self) -> "Columns":
        return Columns(
            [self.panel.feature_names[column] for column in self.characteristics],
            [self.panel.industry_labels[code] for code in self.industries],
            self.macro,
        )

    def multipliers_in(self, months: np.ndarray) -> np.ndarray:
        return self.multipliers[months - self.panel.month[0]]

    def block(self, rows: np.ndarray) -> Block:
        """A copy of these rows of the panel."""
        panel, dummies = self.panel, len(self.industries)
        characteristics = panel.features.take(rows, axis=0)
        if not np.array_equal(self.characteristics, np.arange(characteristics.shape[1])):
            characteristics = characteristics.take(self.characteristics, axis=1)
        industry = np.full(len(rows), dummies, np.int32)
        if panel.industry is not None and dummies:
            codes = panel.industry[rows]
            seen = np.isin(codes, self.industries)
            industry[seen] = self.industries.searchsorted(codes[seen])
        multipliers = self.multipliers_in(panel.month[rows])
        return Block(np.asarray(characteristics), multipliers, industry, dummies)


class Columns(NamedTuple):
    """A design by name, which outlasts the panel that it was chosen on."""

    characteristics: list[str]
    industries: list[str]
    macro: list[tuple[int, float, float]]

    def on(self, panel: Panel) -> Design:
        characteristics = [panel.feature_names.index(name) for name in self.characteristics]
        industries = [panel.industry_labels.index(label) for label in self.industries]
        return Design(panel, np.array(characteristics, int), np.array(industries, int), self.macro)


def named_design(panel: Panel, names: list[str]) -> Design:
    """Exactly these characteristics, in any case."""
    written = {name.casefold(): name for name in panel.feature_names}
    return Columns([written[name.casefold()] for name in names], [], []).on(panel)


def choose_design(
    panel: Panel, months: np.ndarray, moments: np.ndarray, fixed_places: bool = False
) -> Design:
    """Keep what varies in these training months, given their `monthly_moments`.

    With `fixed_places` only dummies, which come last, are ever left out.
    """
    total = moments.sum(axis=0)
    means, size = total / total[ONE, ONE], total.shape[1]
    varying = varies(means[ONE], means.diagonal())[FIRST_CHARACTERISTIC:]
    shares = means[size:, ONE]
    macro = []
    for position, series in enumerate([] if panel.macro is None else panel.macro.T):
        past = series[months - panel.month[0]]
        if past.min() < past.max():
            macro.append((position, float(past.mean()), float(past.std())))
        elif fixed_places:
            macro.append((position, float(past.mean()), 1.0))
    return Design(
        panel,
        characteristics=np.flatnonzero(varying | fixed_places),
        industries=np.flatnonzero((shares > 0) & (shares < 1)),
        macro=macro,
    )
