"""What the linear models share: the regression as moments, never as rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boundsort.forecasting.design import Block
from boundsort.forecasting.moments import FIRST_CHARACTERISTIC, ONE, RETURN, varies
from boundsort.forecasting.task import Candidate, Predictor, Sample, Task


def mean_products(sample: Sample) -> np.ndarray:
    """The mean of z'z over the sample's rows, for z = (1, return, the design's columns).

    A multiplier is the same for all of a month's stocks, so that month's moments of the products
    are a Kronecker product of small matrices.
    """
    design, moments = sample.design, sample.moments
    multipliers = design.multipliers_in(sample.months).astype(float)
    months, series = multipliers.shape
    characteristics = FIRST_CHARACTERISTIC + design.characteristics
    count, ends = len(characteristics), [ONE, RETURN]
    plain = np.r_[ends, moments.shape[2] + design.industries]  # 1, the return and the dummies

    def part(rows: Any, columns: Any) -> np.ndarray:
        return moments.take(rows, axis=1).take(columns, axis=2)

    pairs = (multipliers[:, :, None] * multipliers[:, None, :]).reshape(months, -1)
    products = np.tensordot(pairs, part(characteristics, characteristics), (0, 0))
    products = products.reshape(series, series, count, count).transpose(0, 2, 1, 3)
    crossed = np.tensordot(multipliers, part(plain, characteristics), (0, 0)).transpose(1, 0, 2)
    crossed = crossed.reshape(len(plain), series * count)
    totals = part(plain, ends).sum(axis=0)

    z = np.zeros((2 + design.width,) * 2)
    inner = slice(2, 2 + series * count)
    outer = np.r_[ends, inner.stop : len(z)]
    z[inner, inner] = products.reshape(series * count, series * count)
    z[outer, inner], z[inner, outer] = crossed, crossed.T
    z[outer, outer] = totals[:, ONE]  # a dummy is its own square, and no two overlap
    z[outer, :2], z[:2, outer] = totals, totals.T
    return z / z[ONE, ONE]


class Regression:
    """The training rows, centred and with each column standardised; constant ones left out."""

    def __init__(self, task: Task) -> None:
        products = mean_products(task.train)
        self._validation = mean_products(task.validation)
        self._means = products[ONE]
        varying = varies(self._means, products.diagonal())
        self._columns = 2 + np.flatnonzero(varying[2:])
        centred = products - np.outer(self._means, self._means)
        self._scales = np.sqrt(centred.diagonal()[self._columns])
        self.correlation = centred[np.ix_(self._columns, self._columns)]
        self.correlation /= np.outer(self._scales, self._scales)
        # With the return. If that is constant, so is the fit: rounding must not rank the stocks.
        self.covariance = varying[RETURN] * centred[RETURN, self._columns] / self._scales
        self.return_variance = max(float(centred[RETURN, RETURN]), 0)

    def candidate(self, point: dict[str, Any], slopes: np.ndarray, **details: Any) -> Candidate:
        """Score slopes on the standardised columns."""
        weights = np.zeros(len(self._means))  # such that z @ weights is the forecast's error
        weights[self._columns] = slopes / self._scales
        weights[ONE] = self._means[RETURN] - self._means @ weights
        weights[RETURN] = -1
        mse = max(float(weights @ self._validation @ weights), 0)
        return Candidate(point, mse, Fitted(weights[ONE], weights[2:]), details)


@dataclass(frozen=True)
class Fitted(Predictor):
    intercept: float
    slopes: np.ndarray  # on the design's columns

    def __call__(self, block: Block) -> np.ndarray:
        series, count = block.multipliers.shape[1], block.characteristics.shape[1]
        products, dummies = np.split(self.slopes, [series * count])
        terms = block.characteristics.astype(float) @ products.reshape(series, count).T
        industry = np.append(dummies, 0)[block.industry]
        return self.intercept + (terms * block.multipliers).sum(axis=1) + industry

    def changes(self, block: Block) -> np.ndarray:
        series, count = block.multipliers.shape[1], block.characteristics.shape[1]
        slopes = block.multipliers @ self.slopes[: series * count].reshape(series, count)
        return -(slopes * block.characteristics).T
