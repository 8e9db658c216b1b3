"""The engine against a plain version, and its properties, on random panels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.tools.sorts import evaluated_universe, run_sort, sort_legs
from boundsort.portfolios import returns
from boundsort.portfolios.legs import form_legs
from boundsort.portfolios.sorts import PAPER_SORT, RULES, Stocks
from boundsort.study.settings import Portfolio
from tests.analyses.builders import make_backtest, make_panel, sort_at
from tests.portfolios.plain import plain_sort


def random_case(seed):
    """Coarse forecasts and widths, so that ties are everywhere, under random settings."""
    rng = np.random.default_rng(seed)
    backtest = make_backtest(make_panel(stocks=int(rng.integers(8, 50)), years=7, seed=seed))
    width = backtest.half_widths[0.05].round(2)
    backtest = replace(backtest, forecast=backtest.forecast.round(2), half_widths={0.05: width})
    settings = Portfolio(
        bins=int(rng.choice([2, 3, 10])),
        weighting=["equal", "value", "capped_value"][seed % 3],
        breakpoints=["all", "nyse"][seed % 2],
        min_price=rng.choice([None, 5]),
        min_cap_percentile=rng.choice([None, None, 30]),
    )
    return backtest, settings


def assert_same(left, right):
    pd.testing.assert_frame_equal(left, right, check_dtype=False, rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(36))
def test_equals_the_plain_version(seed):
    backtest, settings = random_case(seed)
    width = backtest.half_widths[0.05]
    for level, plain_width in ((None, 0), (0.05, width)):
        positions, series = run_sort(backtest, settings, sort_at(level))
        plain_positions, plain_series = plain_sort(backtest, settings, plain_width)
        assert_same(positions, plain_positions)
        assert_same(series, plain_series)

    universe = evaluated_universe(backtest, settings)
    legs = sort_legs(backtest, universe, RULES["cautious"], width)
    cautious = returns.series(universe, *legs, backtest.market, settings.cost_bps)
    assert_same(cautious, plain_sort(backtest, settings, width, cautious=True)[1])


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_stocks_does_not_matter(seed):
    backtest, settings = random_case(seed)
    panel = backtest.panel
    stock = np.random.default_rng(seed).permutation(len(panel.ids))[panel.stock]
    order = np.lexsort((stock, panel.month))
    columns = ["realized", "market_cap", "price", "nyse"]
    moved = {name: getattr(panel, name)[order] for name in columns}
    within = order[backtest.rows] - backtest.rows[0]
    reordered = replace(
        backtest,
        panel=replace(panel, stock=stock[order], **moved),
        forecast=backtest.forecast[within],
        half_widths={0.05: backtest.half_widths[0.05][within]},
    )
    assert_same(
        run_sort(reordered, settings, sort_at(0.05))[1],
        run_sort(backtest, settings, sort_at(0.05))[1],
    )


@pytest.mark.parametrize("seed", range(6))
def test_many_draws_at_once_equal_one_at_a_time(seed):
    backtest, settings = random_case(seed)
    universe = evaluated_universe(backtest, settings)
    forecast = backtest.forecast[universe.kept]
    widths = np.random.default_rng(seed).integers(3, size=(4, len(forecast))) / 100

    def gross(width):
        return returns.long_short(
            universe, *form_legs(universe, PAPER_SORT, Stocks(forecast, width))
        )

    np.testing.assert_array_equal(gross(widths), [gross(width) for width in widths])


@pytest.mark.parametrize("seed", range(6))
def test_countries_are_each_sorted_as_if_alone(seed):
    backtest = make_backtest(make_panel(stocks=60, years=7, seed=seed))
    backtest = replace(backtest, forecast=backtest.forecast.round(2))
    settings = Portfolio(bins=3, breakpoints=["all", "nyse"][seed % 2])
    country, alone = backtest.panel.stock % 7 // 3, []
    for code in range(3):
        own = country[backtest.rows] == code
        part = replace(backtest, rows=backtest.rows[own], forecast=backtest.forecast[own])
        held = run_sort(part, settings, sort_at(None))[0]
        for leg in ("long_weight", "short_weight"):
            held[leg] = held[leg] > 0
        alone.append(held)
    pooled = replace(backtest, panel=replace(backtest.panel, country=country))
    positions = run_sort(pooled, settings, sort_at(None))[0]
    weights = positions.groupby("month")[["long_weight", "short_weight"]].sum()
    np.testing.assert_allclose(weights, 1)
    positions[list(weights)] = positions[list(weights)] > 0
    assert_same(positions, pd.concat(alone).sort_values(["month", "stock"], ignore_index=True))
