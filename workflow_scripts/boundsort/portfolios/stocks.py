"""What a sort is given, and what it gives back."""

from typing import Any, NamedTuple

import numpy as np

MEASURES = ("fold_dispersion", "model_dispersion", "interval_half_width")
ABSENT = np.empty(0)

Scores = tuple[np.ndarray, np.ndarray]  # long, short


class Stocks(NamedTuple):
    """What is known of stocks as they are sorted. Their returns are never among it."""

    forecast: np.ndarray
    half_width: np.ndarray = ABSENT
    volatility: np.ndarray = ABSENT
    fold_dispersion: np.ndarray = ABSENT
    model_dispersion: np.ndarray = ABSENT
    interval_half_width: np.ndarray = ABSENT
    market_cap: np.ndarray = ABSENT
    id: np.ndarray = ABSENT

    def take(self, rows: Any) -> "Stocks":
        return Stocks(*(column if column is ABSENT else column[rows] for column in self))
