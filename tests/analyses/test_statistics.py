import math

import numpy as np
import pytest
from statsmodels.regression.linear_model import OLS

from boundsort.analyses.tools import statistics
from tests.analyses.portfolio_series import noise


def test_annual_figures():
    returns = [0.01, 0.02, np.nan, 0.06]  # mean 0.03, variance 0.0007
    assert statistics.annual_return(returns) == pytest.approx(0.36)
    assert statistics.annual_volatility(returns) == pytest.approx(math.sqrt(0.0084))
    assert statistics.sharpe(returns) == pytest.approx(0.36 / math.sqrt(0.0084))


def test_newey_west_error_of_one_to_five():
    assert statistics.newey_west_error([1, 2, 3, 4, 5], 1) == pytest.approx(0.748331, abs=1e-6)


@pytest.mark.parametrize(("months", "lags"), [(120, 0), (120, 6), (120, 18), (4, 6)])
def test_t_stat_equals_statsmodels(months, lags):
    returns = np.convolve(noise(months + 1), [1, 0.5], "valid")
    options = {"maxlags": lags, "use_correction": False}
    fit = OLS(returns, np.ones(months)).fit(cov_type="HAC", cov_kwds=options)
    assert statistics.t_stat(returns, lags) == pytest.approx(fit.tvalues[0])


@pytest.mark.parametrize(
    ("returns", "expected"),
    [
        ([0.1, -0.5, 0.2], 0.5),
        ([-0.2, 0.1], 0.2),  # the starting wealth is a peak
        ([0.1, 0.1], 0),
        ([0.1, -1.5, -2.0, 3.0], 1),  # two ruins do not multiply back to wealth
    ],
)
def test_max_drawdown(returns, expected):
    assert statistics.max_drawdown(returns) == pytest.approx(expected)


@pytest.mark.parametrize(
    "returns", [[], [0.01], [np.nan] * 3, [0.0] * 12, [0.1] * 12, noise(12) * 1e-16]
)
def test_a_series_without_variation_has_no_ratio(returns):
    assert math.isnan(statistics.sharpe(returns))
    assert math.isnan(statistics.t_stat(returns, 6))


def test_a_constant_series_has_no_volatility_and_an_empty_one_no_statistic():
    assert statistics.annual_volatility([0.1] * 12) == 0
    for statistic in (
        statistics.annual_return,
        statistics.annual_volatility,
        statistics.max_drawdown,
    ):
        assert math.isnan(statistic([]))
