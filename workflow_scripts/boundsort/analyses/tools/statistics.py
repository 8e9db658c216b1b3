"""Statistics of one monthly series. Missing months are skipped, and undefined is NaN."""

import math

import numpy as np
from numpy.typing import ArrayLike

# Far below any real return and far above float64's rounding. Legs that cancel leave noise of
# about 1e-18, whose mean over its deviation would pass for a Sharpe ratio.
ROUNDING = 1e-12


def _present(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]


def ratio(numerator: float, denominator: float) -> float:
    """Divide by a positive quantity, or give NaN where it is zero up to rounding."""
    return float(numerator / denominator) if denominator > ROUNDING else math.nan


def mean(values: ArrayLike) -> float:
    values = _present(values)
    return ratio(values.sum(), len(values))


def annual_return(returns: ArrayLike) -> float:
    return 12 * mean(returns)


def annual_volatility(returns: ArrayLike) -> float:
    returns = _present(returns)
    if len(returns) < 2:
        return math.nan
    deviation = float(returns.std(ddof=1))
    return math.sqrt(12) * deviation if deviation > ROUNDING else 0.0


def sharpe(returns: ArrayLike) -> float:
    return ratio(annual_return(returns), annual_volatility(returns))


def newey_west_error(values: ArrayLike, lags: int) -> float:
    """The standard error of the mean: Bartlett kernel, no small-sample correction."""
    values = _present(values)
    months = len(values)
    if months < 2:
        return math.nan
    centred = values - values.mean()
    total = centred @ centred
    for lag in range(1, min(lags + 1, months)):
        total += 2 * (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag])
    return math.sqrt(max(total, 0)) / months


def t_stat(values: ArrayLike, lags: int) -> float:
    """The Newey-West t of the mean."""
    return ratio(mean(values), newey_west_error(values, lags))


def max_drawdown(returns: ArrayLike) -> float:
    """The largest fall of compounded wealth from its running peak, which starts at 1."""
    returns = _present(returns)
    if len(returns) == 0:
        return math.nan
    wealth = np.cumprod(np.maximum(1 + returns, 0))
    return float(np.max(1 - wealth / np.maximum.accumulate(np.maximum(wealth, 1))))
