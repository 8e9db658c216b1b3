"""Estimation uncertainty: how far several fits disagree about a stock."""

from collections.abc import Sequence

import numpy as np

from boundsort.data.ranks import cross_sections


def centred(forecasts: np.ndarray) -> np.ndarray:
    """One cross-section's forecasts less their mean. Constant ones give exactly 0."""
    shifted = forecasts - forecasts[..., :1]
    return shifted - shifted.mean(axis=-1, keepdims=True)


def dispersion(
    forecasts: Sequence[np.ndarray], month: np.ndarray, country: np.ndarray | None = None
) -> np.ndarray:
    """Each row's sample standard deviation over several fits' centred forecasts."""
    deviation = np.empty(len(month))
    for rows in cross_sections(month, country):
        each = centred(np.array([forecast[rows] for forecast in forecasts]))
        # Column by column, so that stocks with equal forecasts tie exactly.
        shifted = each - each[0]
        squares = sum((shifted - sum(shifted) / len(each)) ** 2)
        deviation[rows] = np.sqrt(squares / (len(each) - 1))
    return deviation
