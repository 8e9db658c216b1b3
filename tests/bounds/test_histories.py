"""Forward widths and trailing volatility, against one row at a time."""

import math

import numpy as np
import pandas as pd
import pytest

from boundsort.bounds.forward import first_forward_month, forward_half_widths
from boundsort.bounds.volatility import trailing_volatility, volatility_groups
from tests.analyses.builders import make_panel

PANEL = make_panel(stocks=15, years=6)


def earlier_returns(row, months=math.inf):
    age = PANEL.month[row] - PANEL.month
    values = PANEL.realized[(PANEL.stock == PANEL.stock[row]) & (age > 0) & (age <= months)]
    return values[~np.isnan(values)]


@pytest.mark.parametrize("percent", [5, 28, 99])
def test_forward_widths_are_order_statistics_of_earlier_errors(percent):
    history = [np.sort(np.abs(earlier_returns(row))) for row in range(len(PANEL.stock))]
    own = np.array(
        [h[math.ceil(percent * len(h) / 100) - 1] if len(h) >= 12 else np.nan for h in history]
    )
    expected = own.copy()
    for row in np.flatnonzero(np.isnan(own)):
        others = own[(PANEL.month == PANEL.month[row]) & ~np.isnan(own)]
        expected[row] = np.median(others) if len(others) else 0

    order = np.random.default_rng(0).permutation(len(own))
    stock, month, error = PANEL.stock[order], PANEL.month[order], np.abs(PANEL.realized[order])
    width, size = forward_half_widths(stock, month, error, percent / 100)
    np.testing.assert_allclose(width, expected[order], rtol=1e-14)
    assert size.tolist() == [len(history[row]) for row in order]
    assert first_forward_month(month, size) == PANEL.month[0] + 12


def test_forward_widths_with_no_errors_at_all():
    month = np.arange(20)
    width, size = forward_half_widths(np.zeros(20, int), month, np.full(20, np.nan), 0.05)
    assert not width.any()
    assert first_forward_month(month, size) == 20


@pytest.mark.parametrize("first_row", [0, 400])
def test_trailing_volatility_spans_36_calendar_months(first_row):
    rows = np.arange(first_row, len(PANEL.stock), 2)
    history = [earlier_returns(row, months=36) for row in rows]
    expected = [h.std(ddof=1) if len(h) >= 12 else np.nan for h in history]
    np.testing.assert_allclose(trailing_volatility(PANEL, rows), expected, rtol=1e-12)


@pytest.mark.parametrize("count", [5, 10])
def test_volatility_groups_equal_pandas_with_ties_gaps_and_thin_months(count):
    rng = np.random.default_rng(count)
    month = np.repeat(np.arange(60), rng.integers(0, 30, 60))
    volatility = np.where(rng.random(len(month)) < 0.3, np.nan, rng.integers(0, 15, len(month)))
    by_month = pd.Series(volatility).groupby(month)
    expected = (by_month.rank(method="min") - 1) * count // by_month.transform("count")
    assert volatility_groups(volatility, month, count).tolist() == expected.fillna(count).tolist()
