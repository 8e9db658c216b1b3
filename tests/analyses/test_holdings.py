"""What the legs hold, the robustness variants, and backtests with little to go on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from boundsort.analyses.paper.bound_width import bound_width
from boundsort.analyses.paper.placebos import placebo_draws
from boundsort.analyses.referee.controls import controls
from boundsort.analyses.referee.holdings import holdings
from boundsort.analyses.referee.leg_contents import leg_contents
from boundsort.analyses.referee.robustness import robustness, variants
from boundsort.analyses.tools.sorts import run_sort
from boundsort.analyses.tools.statistics import sharpe
from boundsort.bounds.volatility import trailing_volatility
from boundsort.months import january
from boundsort.study.settings import Portfolio
from tests.analyses.builders import make_backtest, make_panel, make_study, sort_at

BACKTEST, STUDY = make_backtest(), make_study()
BARE = replace(BACKTEST.panel, market_cap=None, price=None, nyse=None, regressors={})


def test_holdings_are_the_positions_of_the_month_with_no_returns_yet():
    study = make_study(portfolio={"weighting": "value", "min_price": 5})
    table, last = holdings(BACKTEST, study), BACKTEST.month == january(2009) + 11
    forecast = pd.Series(BACKTEST.forecast[last], BACKTEST.stock[last])
    for sort, level in ({"point": None} | study.bounds).items():
        positions, _, _ = run_sort(BACKTEST, study.portfolio, sort_at(level))
        expected = positions[positions.month == january(2009) + 11]
        held = table[table["sort"] == sort].sort_values("stock")
        np.testing.assert_array_equal(held[expected.columns], expected)
        width = BACKTEST.half_widths[level][last] if level else 0
        np.testing.assert_array_equal(held.upper, (forecast + width)[held.stock])
        np.testing.assert_array_equal(held.lower, (forecast - width)[held.stock])
        assert held.net_weight.sum() == approx(0)


def test_leg_contents_against_the_two_sorts_positions():
    table = leg_contents(BACKTEST, STUDY).set_index(["leg", "group"])
    traits = pd.DataFrame(
        {
            "size_percentile": BACKTEST.panel.market_cap[BACKTEST.rows],
            "volatility": trailing_volatility(BACKTEST.panel, BACKTEST.rows) * 12**0.5,
            "pool_size": BACKTEST.pool_size,
        },
        pd.MultiIndex.from_arrays([BACKTEST.stock, BACKTEST.month], names=["stock", "month"]),
    )
    traits["size_percentile"] = traits.groupby("month").size_percentile.transform(
        lambda caps: 100 * (caps.rank() - 0.5) / caps.count()
    )
    point, bound = (
        run_sort(BACKTEST, STUDY.portfolio, sort_at(level))[0]
        .query(f"month < {BACKTEST.month[-1]}")
        .set_index(["stock", "month"])
        .reindex(traits.index, fill_value=0)
        for level in (None, 0.05)
    )
    both = (bound > 0).all(axis=1)
    for leg in ("long", "short"):
        before, after = point[f"{leg}_weight"], bound[f"{leg}_weight"]
        groups = {
            "kept": after[(before > 0) & ~both],
            "added": after[(before == 0) & ~both],
            "dropped": before[after == 0],
            "netted": after[both],
        }
        for group, weight in groups.items():
            assert table.share[leg, group] == approx(weight.sum() / 47)
            for name, values in traits.loc[weight.index].items():
                mean = np.average(values.dropna(), weights=weight[values.notna()])
                assert table[name][leg, group] == approx(mean)


def test_each_variant_is_the_study_run_with_that_setting():
    table = robustness(BACKTEST, STUDY).set_index("variant")
    settings = {
        "study": {},
        "value_weights": {"weighting": "value"},
        "capped_value_weights": {"weighting": "capped_value"},
        "nyse_breakpoints": {"breakpoints": "nyse"},
        "nyse_value_weights": {"breakpoints": "nyse", "weighting": "value"},
        "min_price_5": {"min_price": 5},
        "no_microcaps": {"min_cap_percentile": 20},
    }
    assert table.index.tolist() == list(settings)
    for name, row in table.iterrows():
        point, bound = (
            run_sort(BACKTEST, Portfolio(**settings[name]), sort_at(a))[1] for a in (None, 0.05)
        )
        assert row.gap == approx(sharpe(bound.long_short) - sharpe(point.long_short))
        assert row.net_sharpe == approx(sharpe(bound.long_short_net))
        assert row.net_point_sharpe == approx(sharpe(point.long_short_net))
        assert row.excluded == bound.excluded.sum()
    assert table.excluded["value_weights"] > 0


def test_variants_are_those_that_the_panel_allows():
    def allowed(panel, **own):
        return list(variants(replace(BACKTEST, panel=panel), Portfolio(**own)))

    assert allowed(BARE) == ["study"]
    no_nyse = replace(BARE, price=BACKTEST.panel.price, nyse=np.zeros(len(BARE.stock), bool))
    assert allowed(no_nyse) == ["study", "min_price_5"]
    holed = np.where(BARE.month == BACKTEST.month[0], np.nan, no_nyse.price)
    assert allowed(replace(no_nyse, price=holed)) == ["study"]
    names = allowed(BACKTEST.panel, weighting="value")
    assert "equal_weights" in names
    assert "value_weights" not in names


def without_test_returns():
    panel = make_panel(years=7)
    return replace(panel, realized=np.where(panel.month < january(2006), panel.realized, np.nan))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "backtest",
    [
        make_backtest(without_test_returns()),
        make_backtest(make_panel(years=7), outside=True),
        make_backtest(make_panel(stocks=6)),
        replace(BACKTEST, panel=BARE, forecast=np.zeros(len(BACKTEST.rows))),
    ],
    ids=["no returns yet", "no forward widths", "too few stocks", "constant forecasts"],
)
def test_undefined_statistics_are_missing(backtest):
    for analysis in (placebo_draws, bound_width, controls, robustness, leg_contents, holdings):
        table = analysis(backtest, STUDY)
        assert table.columns.equals(analysis(BACKTEST, STUDY).columns)
        if "sharpe" in table:
            assert table.sharpe.iloc[:2].isna().all()
        assert not np.isinf(table.select_dtypes(float)).any(axis=None)
