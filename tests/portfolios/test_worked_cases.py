"""Portfolios small enough to work out by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import run_sort
from boundsort.data.panel import Market, Panel
from boundsort.errors import InputError
from boundsort.study.settings import Portfolio
from tests.analyses.builders import sort_at

nan = np.nan


def sort(forecast, realized=0.0, width=0.0, rf=0.0, benchmark=None, columns=None, **settings):
    """Sort a table of months by stocks. A stock with a NaN forecast is absent that month."""
    forecast = np.atleast_2d(forecast).astype(float)
    present = ~np.isnan(forecast)
    month, stock = np.nonzero(present)

    def rows(values):
        return np.broadcast_to(values, forecast.shape)[present]

    extra = {name: rows(values) for name, values in (columns or {}).items()}
    ids = np.arange(forecast.shape[1])
    panel = Panel(ids, stock, month, rows(realized), np.empty((len(stock), 0)), [], **extra)
    months = range(len(forecast))
    market = Market(pd.Series(rf, months), pd.Series(benchmark or [0.0] * len(months)), "")
    widths, sizes = {0.05: rows(width)}, np.ones(len(stock))
    backtest = Backtest(
        "m", panel, market, np.arange(len(stock)), rows(forecast), widths, sizes, id
    )
    return run_sort(backtest, Portfolio(**settings), sort_at(0.05))[:2]


def weights(positions, leg):
    weight = positions.set_index("stock")[f"{leg}_weight"]
    return weight[weight > 0].to_dict()


def test_twenty_stocks_give_legs_of_two():
    positions, _ = sort(np.arange(1, 21))
    assert weights(positions, "long") == {18: 0.5, 19: 0.5}
    assert weights(positions, "short") == {0: 0.5, 1: 0.5}


def test_slots_round_up():
    assert weights(sort(np.arange(21))[0], "long") == approx(dict.fromkeys([18, 19, 20], 1 / 3))


def test_ties_share_the_slots_left():
    positions, _ = sort([9, 5, 5, 5, *-np.arange(16)])
    assert weights(positions, "long") == approx({0: 1 / 2, 1: 1 / 6, 2: 1 / 6, 3: 1 / 6})


@pytest.mark.parametrize("breakpoints", ["all", "nyse"])
@pytest.mark.parametrize("weighting", ["equal", "value", "capped_value"])
def test_equal_forecasts_hold_and_trade_nothing(weighting, breakpoints):
    rng = np.random.default_rng(0)
    columns = {"market_cap": rng.lognormal(size=100), "nyse": rng.random(100) < 0.3}
    settings = {"weighting": weighting, "breakpoints": breakpoints}
    realized = rng.normal(0, 0.1, (3, 100))
    positions, series = sort(np.ones((3, 100)), realized, columns=columns, **settings)
    assert len(positions) == 300
    assert (positions.long_weight == positions.short_weight).all()
    assert series.long_short.tolist() == series.traded.tolist() == [0, 0, 0]
    assert series.overlap.tolist() == approx([1, 1, 1])


def test_a_wide_band_is_in_both_legs_and_nets_out():
    positions, series = sort([1, 2, 3, 4], [0.1, 0.5, 0.0, 0.3], width=[0, 5, 0, 0], bins=2)
    assert weights(positions, "long") == {1: 0.5, 3: 0.5}
    assert weights(positions, "short") == {0: 0.5, 1: 0.5}
    assert series.loc[0, ["long_short", "overlap", "traded"]].tolist() == approx([0.1, 0.5, 1])


def test_too_few_stocks_leave_both_legs_empty():
    positions, series = sort([np.arange(10), [*range(9), nan]], 0.1)
    assert positions.month.tolist() == [0, 0]
    assert series.long.tolist() == [0.1, 0]
    assert series.traded.tolist() == [2, 2]


def test_a_month_with_no_stocks_sells_everything():
    _, series = sort([[1, 2], [nan, nan], [1, 2]], 0.1, bins=2)
    assert series.traded.tolist() == [2, 2, 2]


@pytest.mark.parametrize("rf", [0, 0.05])
def test_weights_drift_with_total_returns(rf):
    total = np.array([0.2, -0.2, 0, 0])
    _, series = sort([[4, 3, 2, 1]] * 2, total - rf, rf=rf, bins=2, cost_bps=100)
    assert series.traded_long.tolist() == approx([1, 0.2])
    assert series.long_short_net.tolist() == approx([-0.02, -0.002])
    assert series.long_only_net.tolist() == approx([-0.01, -0.002])


def test_a_stock_that_leaves_is_traded_out():
    _, series = sort([[2, 1, nan], [nan, 1, 2]], bins=2)
    assert series.traded.tolist() == [2, 2]


@pytest.mark.parametrize("rf", [0, 0.0007, 0.003, 0.0041, 0.013])
def test_a_leg_that_lost_everything_holds_nothing(rf):
    _, series = sort([[2, 1]] * 2, [-1 - rf, 0], rf=rf, bins=2)
    assert series.traded_long.tolist() == [1, 1]


def test_a_missing_return_earns_nothing_and_counts_once():
    _, series = sort([1, 2, 3, 4], [0.1, nan, nan, 0.3], width=[0, 5, 0, 0], bins=2)
    assert series.loc[0, ["long", "missing_returns", "held"]].tolist() == [0.15, 1, 3]


def test_positions_outlast_returns_and_long_short_outlasts_the_benchmark():
    realized = [[0.0, 0.1], [0.0, 0.1], [nan, nan]]
    positions, series = sort([[1, 2]] * 3, realized, rf=0.01, benchmark=[0.03], bins=2)
    assert positions.month.max() == 2
    assert series.long_short.tolist() == [0.1, 0.1]
    assert series.long_only.tolist() == approx([0.08, nan], nan_ok=True)


def test_value_weights_leave_out_and_count_a_stock_with_no_cap():
    columns = {"market_cap": [1, 3, nan, 1, 1, 1]}
    realized = [0.1, 0.2, 0.9, 0, 0, 0]
    _, series = sort([6, 5, 4, 3, 2, 1], realized, columns=columns, bins=2, weighting="value")
    assert series.long[0] == approx(0.175)
    assert series.excluded[0] == 1


def test_capped_weights_stop_at_the_80th_percentile():
    columns = {"market_cap": [1, 2, 3, 4, 5, 1000]}
    positions, _ = sort(np.arange(6), columns=columns, bins=2, weighting="capped_value")
    assert weights(positions, "long") == approx({3: 4 / 14, 4: 5 / 14, 5: 5 / 14})


def test_nyse_stocks_set_the_cut_for_all():
    columns = {"nyse": [True, True, True, False, False]}
    positions, _ = sort([1, 2, 2, 2, 7], columns=columns, bins=3, breakpoints="nyse")
    assert weights(positions, "long") == approx({1: 0.2, 2: 0.2, 3: 0.2, 4: 0.4})
    assert weights(positions, "short") == {0: 1}


def test_screens_narrow_the_cross_section():
    columns = {"price": [4.99, 5, 9, nan], "market_cap": [9, 1, 2, 8], "nyse": np.arange(4) > 0}
    assert sort(np.arange(4), columns=columns, bins=2, min_price=5)[0].stock.tolist() == [1, 2]
    large, _ = sort(np.arange(4), columns=columns, bins=2, min_cap_percentile=50)
    assert large.stock.tolist() == [0, 3]


def test_a_screen_that_nothing_passes_gives_empty_legs():
    positions, series = sort([1, 2], columns={"price": [1, 1]}, bins=2, min_price=5)
    assert positions.empty
    assert series.long_short.tolist() == series.traded.tolist() == [0]


def test_settings_that_the_panel_cannot_meet_are_refused():
    with pytest.raises(InputError, match="market_cap"):
        sort([1, 2], weighting="value")


def test_weights_still_drift_once_the_risk_free_rate_has_ended():
    forecast, realized = [[1, 2, 3, 4]] * 2, [0, 0, 0.2, -0.2]
    _, series = sort(forecast, realized, rf=nan, bins=2)
    assert series.traded.tolist() == approx([2, 0.2])
    assert series.traded_long.tolist() == approx([1, 0.2])
    assert series.long_only.isna().all()
