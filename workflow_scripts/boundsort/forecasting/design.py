"""The design matrix of one fit, kept in a compact form until some of its rows are needed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boundsort.data.panel import Panel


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
        products = matrix[:, : self.width - self.dummies].reshape(rows, -1, count)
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
    multipliers: np.ndarray  # float32, the panel's months by (1, then each macro series)

    @property
    def width(self) -> int:
        return len(self.characteristics) * self.multipliers.shape[1] + len(self.industries)

    def block(self, rows: np.ndarray) -> Block:
        """A copy of these rows of the panel."""
        panel, dummies = self.panel, len(self.industries)
        characteristics = panel.features.take(rows, axis=0)
        if len(self.characteristics) < characteristics.shape[1]:
            characteristics = characteristics.take(self.characteristics, axis=1)
        industry = np.full(len(rows), dummies, np.int32)
        if panel.industry is not None and dummies:
            codes = panel.industry[rows]
            seen = np.isin(codes, self.industries)
            industry[seen] = self.industries.searchsorted(codes[seen])
        multipliers = self.multipliers[panel.month[rows] - panel.month[0]]
        return Block(np.asarray(characteristics), multipliers, industry, dummies)
