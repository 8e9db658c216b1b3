"""Regress one monthly series on others, with Newey-West errors."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from boundsort.analyses.tools.statistics import ROUNDING, ratio


class Regression(NamedTuple):
    alpha: float  # the monthly intercept
    t_stat: float
    betas: np.ndarray
    months: pd.Index  # those that both sides have


def regress(returns: pd.Series, factors: pd.DataFrame, lags: int) -> Regression:
    """NaN where the months are too few or a factor is redundant; an exact fit has no t."""
    from statsmodels.regression.linear_model import OLS  # a second that most runs can save

    months = returns.dropna().index.intersection(factors.dropna().index).sort_values()
    design = np.column_stack([np.ones(len(months)), factors.loc[months].to_numpy(float)])
    terms = design.shape[1]
    if len(months) <= terms or np.linalg.matrix_rank(design, tol=ROUNDING) < terms:
        return Regression(math.nan, math.nan, np.full(terms - 1, np.nan), months)
    fit = OLS(returns.loc[months].to_numpy(float), design).fit(
        cov_type="HAC", cov_kwds={"maxlags": lags, "use_correction": False}
    )
    alpha, error = float(fit.params[0]), math.sqrt(max(fit.cov_params()[0, 0], 0))
    return Regression(alpha, ratio(alpha, error), fit.params[1:], months)
