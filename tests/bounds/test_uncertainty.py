"""Dispersion against pandas, and intervals against markets whose errors are known."""

import numpy as np
import pandas as pd
import pytest

from boundsort import api
from boundsort.bounds.dispersion import dispersion
from boundsort.errors import InputError


def test_dispersion_is_the_deviation_of_centred_forecasts():
    rng = np.random.default_rng(0)
    month, country = np.sort(rng.integers(5, size=200)), rng.integers(2, size=200)
    forecasts = pd.DataFrame(rng.normal(size=(200, 4)))
    for groups, within in (([month], None), ([month, country], country)):
        expected = (forecasts - forecasts.groupby(groups).transform("mean")).std(axis=1)
        np.testing.assert_allclose(
            dispersion(list(forecasts.to_numpy().T), month, within), expected
        )


def test_fits_that_are_constant_or_alike_do_not_disagree_at_all():
    month, varying = np.repeat([0, 1], 7), np.random.default_rng(0).normal(size=14)
    assert not dispersion([np.full(14, value) for value in (0.1, 0.7, 1 / 3)], month).any()
    assert not dispersion([varying] * 3, month).any()


def market(seed=0, stocks=300, months=120):
    """Volatility differs by stock, follows a characteristic, and triples for the sixth year."""
    rng = np.random.default_rng(seed)
    period, stock = np.divmod(np.arange(stocks * months), stocks)
    own, risk = rng.lognormal(-3, 0.5, stocks)[stock], rng.normal(size=len(stock))
    volatility = own * np.exp(0.3 * risk) * np.where(period // 12 == 5, 3, 1)
    dates = pd.date_range("2000-01-31", periods=months, freq="ME")[period]
    return pd.DataFrame({"id": stock, "month": dates, "risk": risk}).assign(
        forecast=np.where(period < 24, np.nan, 0.01),
        realized=(0.01 + volatility * rng.standard_t(5, len(stock)) / 2).clip(-0.99),
    )


def score(rows, width, coverage):
    size = (rows.realized - rows.forecast).abs()
    return (2 * width + 2 / (1 - coverage) * (size - width).clip(lower=0)).mean()


@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.9, 0.99])
def test_intervals_hold_their_coverage_for_calm_and_wild_stocks(coverage):
    rows = market()
    rows["volatility"] = rows.groupby("id").realized.transform(
        lambda r: r.rolling(36, 12).std().shift()
    )
    rows = api.intervals(rows, coverage, features=["risk"])
    size = (rows.realized - rows.forecast).abs()
    held = size <= rows.interval_half_width
    assert len(rows) == 300 * 96
    assert held.mean() == pytest.approx(coverage, abs=0.01)
    assert held.groupby(
        pd.qcut(rows.groupby("month").volatility.rank(), 5)
    ).mean().tolist() == pytest.approx([coverage] * 5, abs=0.03)
    # Even a pooled quantile chosen with hindsight does worse, as does ignoring the characteristic.
    ours = score(rows, rows.interval_half_width, coverage)
    assert ours < score(rows, size.quantile(coverage), coverage)
    assert ours < score(rows, api.intervals(market(), coverage).interval_half_width, coverage)


def test_returns_that_are_mostly_zero_or_once_huge_leave_the_widths_finite():
    rows = market(stocks=30, months=60)
    rows.loc[(rows.id < 20) | (rows.month < "2000-06"), "realized"] = 0
    rows.loc[1000, "realized"] = 500
    widths = api.intervals(rows).interval_half_width
    assert len(widths) == 30 * 36
    assert np.isfinite(widths).all()


@pytest.mark.parametrize(
    ("months", "options", "words"),
    [
        (30, {"coverage": 90}, "90% is 0.9"),
        (30, {"features": ["realized"]}, "known before the month"),
        (30, {"features": ["riks"]}, "riks"),
        (20, {}, "Give a longer history"),
    ],
)
def test_bad_input(months, options, words):
    with pytest.raises(InputError, match=words):
        api.intervals(market(stocks=10, months=months), **options)
