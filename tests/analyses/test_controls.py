"""The controls and the bound-width curve, against their definitions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

from boundsort.analyses.paper.bound_width import bound_width
from boundsort.analyses.referee.controls import controls, make_controls
from boundsort.analyses.tools.inference import gap_test
from boundsort.analyses.tools.sorts import run_sort
from boundsort.analyses.tools.statistics import sharpe
from boundsort.months import january
from tests.analyses.builders import make_backtest, make_study, sort_at
from tests.portfolios.plain import plain_sort

BACKTEST, STUDY = make_backtest(), make_study()


def fifth_percentile(values):
    return np.sort(values.abs())[(len(values) + 19) // 20 - 1]


@pytest.mark.parametrize("min_pool", [1, 30])
def test_widths_follow_their_definitions(min_pool):
    panel, month, z = BACKTEST.panel, january(2008) + 4, norm.ppf(0.525)
    data = pd.DataFrame({"stock": panel.stock, "month": panel.month, "value": panel.realized})
    errors = data.iloc[BACKTEST.rows].assign(value=BACKTEST.realized - BACKTEST.forecast)
    pools = BACKTEST.pools(2008).rename(columns={"abs_residual": "value"}).astype({"value": float})
    window = data[data.month.between(january(2002), january(2008) - 1)]
    definitions = {
        "normal": (pools, min_pool, lambda x: z * np.sqrt((x**2).mean())),
        "seasoned": (pools, 60, fifth_percentile),
        "no_model": (window, min_pool, fifth_percentile),
        "volatility": (data[data.month.between(month - 36, month - 1)], 12, lambda x: z * x.std()),
        "forward": (errors[errors.month < month], 12, fifth_percentile),
    }
    found, now = make_controls(BACKTEST, make_study(min_pool=min_pool)), BACKTEST.month == month
    for name, (history, fewest, statistic) in definitions.items():
        by_stock = history.dropna().groupby("stock").value
        width = by_stock.apply(statistic)[by_stock.size() >= fewest].reindex(BACKTEST.stock[now])
        assert found[name].half_width[now] == approx(width.fillna(width.median()).to_numpy()), name


def test_each_row_is_a_sort_compared_over_the_months_that_it_has():
    table = controls(BACKTEST, STUDY).set_index("control")
    names = ["paper", "normal", "seasoned", "no_model", "volatility", "forward", "cautious"]
    assert table.index.tolist() == names
    assert table.months.tolist() == [47, 47, 47, 47, 47, 35, 47]
    assert table.first_month[["paper", "forward"]].tolist() == ["2006-01", "2007-01"]

    point, paper = (
        run_sort(BACKTEST, STUDY.portfolio, sort_at(a))[1].long_short for a in (None, 0.05)
    )
    for name, control in make_controls(BACKTEST, STUDY).items():
        row = table.loc[name]
        series = plain_sort(BACKTEST, STUDY.portfolio, control.half_width, control.sort.name)[1]
        own = series.tail(row.months)
        assert row.sharpe == approx(sharpe(own.long_short))
        assert row.overlap == approx(own.overlap.mean())
        assert row.point_sharpe == approx(sharpe(point[own.index]))
        assert row.gap == approx(row.sharpe - row.paper_sharpe)
        gap = gap_test(own.long_short, paper[own.index], STUDY.bootstrap, STUDY.seed)
        assert row[list(gap._fields)].tolist() == approx(gap, nan_ok=True)


def test_outside_forecasts_are_judged_once_they_have_widths():
    outside = make_backtest(outside=True)
    for level in (None, 0.05):
        positions, series, _ = run_sort(outside, STUDY.portfolio, sort_at(level))
        assert positions.month.min() == series.month.min() == january(2007)
    assert series.traded_long[0] == approx(1)

    table = controls(outside, STUDY).set_index("control")
    assert table.index.tolist() == ["paper", "no_model", "volatility", "cautious"]
    assert set(table.months) == {35}
    assert table.sharpe["paper"] == controls(BACKTEST, STUDY).set_index("control").sharpe["forward"]


@pytest.mark.parametrize("outside", [False, True])
def test_the_width_curve_is_the_sort_at_each_level(outside):
    curve = bound_width(make_backtest(outside=outside, levels=[0.33]), make_study(levels=[0.33]))
    assert curve.level.is_monotonic_increasing
    assert {0, 0.33, 0.5} <= set(curve.level)
    backtest = make_backtest(outside=outside, levels=curve.level[1:].tolist())
    for row in curve.itertuples():
        _, series, _ = run_sort(backtest, STUDY.portfolio, sort_at(row.level))
        assert row.sharpe == approx(sharpe(series.long_short))
        assert row.annual_return == approx(12 * series.long_short.mean())
        assert row.overlap == approx(series.overlap.mean())


def test_the_width_curve_respects_min_pool():
    never_enough = replace(BACKTEST, half_widths={0.05: np.zeros(len(BACKTEST.rows))})
    assert bound_width(never_enough, make_study(levels=[0.05], min_pool=999)).sharpe.nunique() == 1
