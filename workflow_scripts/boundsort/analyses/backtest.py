"""What an analysis of one model is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundsort.data.panel import Market, Panel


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
