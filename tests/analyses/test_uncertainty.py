"""Intervals, error sizes, legs and the double sort, against pandas and statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks import contest
from boundsort.analyses.diagnostics.uncertainty import error_size, intervals
from boundsort.analyses.paper.placebos import placebo_draws
from boundsort.analyses.referee.controls import controls
from boundsort.analyses.referee.holdings import holdings
from boundsort.analyses.referee.leg_sizes import leg_sizes
from boundsort.analyses.referee.where import double_sort, legs
from boundsort.analyses.tools.sorts import run_sort
from boundsort.analyses.tools.statistics import sharpe
from tests.analyses.builders import make_backtest, make_series, make_study, sort_at

BACKTEST, STUDY = make_backtest(levels=(0.01, 0.05, 0.1, 0.9)), make_study(models="enet")
ROWS = pd.DataFrame(
    {
        "month": BACKTEST.month,
        "size": np.abs(BACKTEST.realized - BACKTEST.forecast),
        "own_pool": BACKTEST.half_widths[0.9],
        **BACKTEST.measures,
    }
)


def test_coverage_and_score():
    table = intervals(BACKTEST, STUDY).set_index("method")
    year = ROWS.month // 12 + 1970
    pools = {y: np.sort(BACKTEST.residuals(y)) for y in year.unique()}
    pooled = year.map({y: pool[-(-9 * len(pool) // 10) - 1] for y, pool in pools.items()})
    calmest = ROWS.groupby("month").volatility.transform(lambda v: v.rank() - 1 < v.count() / 5)
    widths = {"pooled": pooled, "own_pool": ROWS.own_pool, "calibrated": ROWS.interval_half_width}
    for method, width in widths.items():
        miss = (ROWS["size"] - width).dropna()
        expected = [
            (miss <= 0).mean(),
            (2 * width + 20 * miss.clip(lower=0)).mean(),
            (miss[calmest] <= 0).mean(),
            (miss <= 0).groupby(year).mean().min(),
        ]
        columns = ["coverage", "interval_score", "volatility_1", "worst_year"]
        assert table.loc[method, columns].tolist() == pytest.approx(expected)


def test_the_slope_beyond_volatility():
    slopes = []
    for _, month in ROWS.dropna().groupby("month"):
        ranks = month.rank().apply(lambda column: (column - column.mean()) / column.std())
        slopes.append(sm.OLS(ranks["size"], ranks[["volatility", "fold_dispersion"]]).fit().params)
    slopes = pd.DataFrame(slopes).fold_dispersion
    fit = sm.OLS(slopes, np.ones(len(slopes))).fit(cov_type="HAC", cov_kwds={"maxlags": 6})
    row = error_size(BACKTEST, STUDY).set_index("measure").loc["fold_dispersion"]
    assert [row.slope, row.t_stat] == pytest.approx([slopes.mean(), fit.tvalues.iloc[0]], rel=1e-4)


def test_the_double_sort_shares_tied_stocks():
    """Fifteen stocks, one to a cell. The last two tie in width, and share their cells."""
    rows = BACKTEST.rows[:15]
    realized = BACKTEST.panel.realized.copy()
    realized[rows] = np.arange(15) / 100
    one_month = replace(
        BACKTEST,
        panel=replace(BACKTEST.panel, realized=realized),
        rows=rows,
        forecast=np.arange(15.0),
        half_widths={0.05: np.array([3, 2, 1, *range(10), 20, 20.0])},
    )
    table = double_sort(one_month, STUDY).set_index("forecast_fifth").realized
    assert table[1].tolist() == pytest.approx([0.02, 0.01, 0, -0.02])
    assert table[5].tolist() == pytest.approx([0.12, 0.135, 0.135, 0.015])


def test_each_leg_alone():
    positions = run_sort(BACKTEST, STUDY.portfolio, sort_at(0.05)).positions
    held = positions.merge(ROWS.assign(stock=BACKTEST.stock, realized=BACKTEST.realized))
    held = held[held.month < held.month.max()]
    returns = (held.short_weight * held.realized).groupby(held.month).sum()
    share = ((held.short_weight > 0).groupby(held.month).sum() / ROWS.month.value_counts()).dropna()
    row = legs(make_series([BACKTEST], STUDY), STUDY).set_index(["sort", "leg"]).loc["q5", "short"]
    assert row[["annual_return", "annual_volatility", "share", "largest_share"]].tolist() == (
        pytest.approx([12 * returns.mean(), 12**0.5 * returns.std(), share.mean(), share.max()])
    )


def test_the_buffer_and_spreads_reach_controls_placebos_and_holdings():
    study = make_study(models="enet", portfolio={"hold_bins": 3, "costs": "spread"})
    positions, series, _ = run_sort(BACKTEST, study.portfolio, sort_at(0.05))
    assert (
        series.traded.mean() < run_sort(BACKTEST, STUDY.portfolio, sort_at(0.05))[1].traded.mean()
    )
    expected = pytest.approx([sharpe(series.long_short), sharpe(series.long_short_net)])
    for table in (controls, placebo_draws):
        assert table(BACKTEST, study).loc[0, ["sharpe", "net_sharpe"]].tolist() == expected
    last = holdings(BACKTEST, study).query("sort == 'q5'").sort_values("stock")
    assert last.long_weight.tolist() == positions.query("month == month.max()").long_weight.tolist()
    assert not leg_sizes(BACKTEST, study).tied_months.any()  # a buffer is not a tie


def test_the_contest_finds_a_rule_that_is_better_by_construction():
    found = contest.rejections(runs=4, skill=True, months=300)
    assert found["stable", "gross"] >= 0.75
    assert found["paper", "gross"] == 0


@pytest.mark.slow
def test_the_contest_holds_its_size():
    # At a true rate of 5%, more than 7 of 60 happens once in a hundred.
    assert contest.rejections(runs=60, skill=False, months=60)["any", "gross"] <= 7 / 60
