"""The engine against a plain version, and its properties, on random panels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.tools.sorts import evaluated_universe, run_sort
from boundsort.portfolios import returns
from boundsort.portfolios.legs import form_legs
from boundsort.portfolios.sorts import PAPER_SORT, RULES
from boundsort.portfolios.stocks import Stocks
from boundsort.study.settings import Portfolio
from tests.analyses.builders import make_backtest, make_panel, sort_at
from tests.portfolios.plain import plain_sort


def random_case(seed):
    """Coarse forecasts and widths, so that ties are everywhere, under random settings."""
    rng = np.random.default_rng(seed)
    backtest = make_backtest(make_panel(stocks=int(rng.integers(8, 50)), years=7, seed=seed))
    width = (128 * backtest.half_widths[0.05]).round() / 128
    # In powers of two, so that scores which tie on paper tie in any order of arithmetic.
    measures = {name: 2 ** np.log2(values).round() for name, values in backtest.measures.items()}
    measures["fold_dispersion"][backtest.month % 5 == 0] *= rng.integers(
        2, size=(backtest.month % 5 == 0).sum()
    )
    backtest = replace(
        backtest,
        forecast=(128 * backtest.forecast).round() / 128,
        half_widths={0.05: width},
        measures=measures,
    )
    bins = int(rng.choice([2, 3, 10]))
    settings = Portfolio(
        bins=bins,
        hold_bins=int(rng.choice([1, 2, min(bins, 3)])),
        costs=["flat", "spread"][seed // 6 % 2],
        weighting=["equal", "value", "capped_value"][seed % 3],
        breakpoints=["all", "nyse"][seed % 2],
        min_price=rng.choice([None, 5]),
        min_cap_percentile=rng.choice([None, None, 30]),
    )
    return backtest, settings


def assert_same(left, right, **options):
    pd.testing.assert_frame_equal(left, right, check_dtype=False, rtol=0, atol=1e-12, **options)


@pytest.mark.parametrize("seed", range(36))
def test_equals_the_plain_version(seed):
    backtest, settings = random_case(seed)
    for name, rule in RULES.items():
        positions, series, orders = run_sort(backtest, settings, rule.at(0.05))
        plain = plain_sort(backtest, settings, backtest.half_widths[0.05], name)
        assert_same(positions, plain[0])
        assert_same(series, plain[1])
        expected = pd.DataFrame(plain[2], ["drifted_weight", "net_weight"], dtype=float).T
        expected = expected.eval("trade = net_weight - drifted_weight")
        assert orders.stock.is_unique
        ours = orders.set_index("stock")[list(expected)]
        assert_same(*ours.rename_axis(None).align(expected, fill_value=0), check_index_type=False)


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_stocks_does_not_matter(seed):
    backtest, settings = random_case(seed)
    panel = backtest.panel
    stock = np.random.default_rng(seed).permutation(len(panel.ids))[panel.stock]
    order = np.lexsort((stock, panel.month))
    columns = ["realized", "market_cap", "price", "nyse", "spread"]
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

    def net(width):
        legs = form_legs(universe, PAPER_SORT.scores(Stocks(forecast, width)))
        return returns.net_long_short(universe, *legs, backtest.market, settings.cost_bps)

    np.testing.assert_array_equal(net(widths), [net(width) for width in widths])


@pytest.mark.parametrize("seed", range(6))
def test_countries_are_each_sorted_as_if_alone(seed):
    backtest = make_backtest(make_panel(stocks=60, years=7, seed=seed))
    backtest = replace(backtest, forecast=backtest.forecast.round(2))
    settings = Portfolio(bins=3, breakpoints=["all", "nyse"][seed % 2])
    country, alone = backtest.panel.stock % 7 // 3, []
    for code in range(3):
        own = country[backtest.rows] == code
        part = replace(
            backtest, rows=backtest.rows[own], forecast=backtest.forecast[own], measures={}
        )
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
