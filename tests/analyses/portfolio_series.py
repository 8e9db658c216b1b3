"""Portfolio series with chosen returns, for the tables that read nothing else."""

import numpy as np
import pandas as pd

from boundsort.months import january
from tests.analyses.builders import make_market, make_panel

MARKET = make_market(make_panel())  # 2000 to 2009


def noise(months, seed=0, mean=0.01):
    return np.random.default_rng(seed).normal(mean, 0.04, months)


def series_of(returns, model="enet", start=None):
    """One model's series from {sort: gross long-short returns}, at a cost of 20 basis points."""
    start = january(2000) if start is None else start
    frames = [
        pd.DataFrame(
            {
                "model": model,
                "sort": sort,
                "month": start + np.arange(len(gross)),
                "long_short": gross,
                "long_short_net": np.subtract(gross, 0.004),
                "long_only": np.divide(gross, 4),
                "long_only_net": np.divide(gross, 4) - 0.002,
                "traded": 2.0,
                "traded_long": 1.0,
                "overlap": 0.25,
                "missing_returns": 1,
                "held": 20,
            }
        )
        for sort, gross in returns.items()
    ]
    return pd.concat(frames, ignore_index=True)


def plain_sharpe(returns):
    return np.sqrt(12) * np.mean(returns) / np.std(returns, ddof=1)


def plain_regression(returns, factors, lags):
    """Coefficients and their Newey-West t, from the textbook's double sum."""
    design = np.column_stack([np.ones(len(returns)), factors])
    coefficients = np.linalg.lstsq(design, returns)[0]
    scores = design * (returns - design @ coefficients)[:, None]
    apart = np.abs(np.subtract.outer(np.arange(len(returns)), np.arange(len(returns))))
    middle = scores.T @ np.maximum(1 - apart / (lags + 1), 0) @ scores
    inverse = np.linalg.inv(design.T @ design)
    return coefficients, coefficients / np.sqrt(np.diag(inverse @ middle @ inverse))
