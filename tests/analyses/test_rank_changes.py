from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

from boundsort.analyses.paper.rank_changes import rank_changes
from boundsort.analyses.tools.clustered import clustered_regression
from boundsort.analyses.tools.sorts import run_sort
from boundsort.months import january
from tests.analyses.builders import make_backtest, make_market, make_panel, make_study, sort_at

STUDY = make_study()
NAMES = ["size", "beme", "op", "inv"]


def ranked_panel(stocks=150):
    panel = make_panel(stocks)
    months = pd.DataFrame(panel.regressors).groupby(panel.month)
    ranks = 2 * (months.rank() - 1) / (months.transform("count") - 1) - 1
    return replace(panel, regressors={name: ranks[name].to_numpy(np.float32) for name in NAMES})


PANEL = ranked_panel()
INDEX = make_market(PANEL).volatility_index


def backtest_with(index=INDEX, **regressors):
    panel = replace(PANEL, regressors=regressors or PANEL.regressors)
    return make_backtest(panel, market=replace(make_market(panel), volatility_index=index))


def estimates(backtest, leg="long", sample="all", study=STUDY):
    table = rank_changes(backtest, study)
    return table[(table.leg == leg) & (table["sample"] == sample)].set_index("term")


@pytest.mark.parametrize("leg", ["long", "short"])
@pytest.mark.parametrize("sample", ["held", "all"])
@pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
def test_it_equals_statsmodels_on_the_months_that_have_the_index(leg, sample):
    index = INDEX.loc[: january(2009) + 4]
    backtest = backtest_with(index)
    backtest = replace(backtest, forecast=backtest.forecast.round(3))  # with ties
    rows = pd.DataFrame(PANEL.regressors).iloc[backtest.rows]
    rows = rows.assign(stock=backtest.stock, month=backtest.month, forecast=backtest.forecast)
    rows["bound"] = rows.forecast + backtest.half_widths[0.05] * (1 if leg == "long" else -1)
    months = rows.groupby("month")
    ranks = months[["forecast", "bound"]].rank(ascending=leg == "long")
    rows["change"] = (ranks.bound - ranks.forecast) / (months.stock.transform("count") - 1)
    known = index.loc[january(2006) - 1 :]
    rows["index"] = (rows.month - 1).map((known - known.mean()) / known.std())
    rows = rows.dropna()
    if sample == "held":
        rows = rows.merge(
            run_sort(backtest, STUDY.portfolio, sort_at(0.05))[0].query(f"{leg}_weight > 0")
        )
    fit = ols("change ~ (size + beme + op + inv) * index", rows).fit(
        cov_type="cluster", cov_kwds={"groups": rows[["stock", "month"]].to_numpy()}
    )

    result = estimates(backtest, leg, sample)
    expected = pd.DataFrame({"coefficient": fit.params, "t_stat": fit.tvalues})
    expected = expected.rename(index={"Intercept": "const"})
    if sample == "all":
        expected.loc[["const", "index"], "t_stat"] = np.nan
    assert list(result.index) == list(expected.index)
    np.testing.assert_allclose(result[expected.columns], expected, rtol=1e-4, atol=1e-8)
    assert set(result.observations) == {len(rows)}


@pytest.mark.parametrize("leg", ["long", "short"])
def test_a_planted_effect_is_recovered(leg):
    backtest = backtest_with()
    size, beme = (PANEL.regressors[name][backtest.rows] for name in ("size", "beme"))
    known = INDEX[backtest.month - 1].to_numpy()
    width = 0.02 + 0.003 * size - 0.002 * beme * (known - known.mean()) / known.std()
    forecast = np.random.default_rng(0).uniform(-0.05, 0.05, len(width))
    result = estimates(replace(backtest, forecast=forecast, half_widths={0.05: width}), leg)
    # Forecasts spread evenly over 0.1, so 0.001 of width is 0.01 of rank.
    expected = dict.fromkeys(result.index, 0) | {"size": 0.03, "beme:index": -0.02}
    assert result.coefficient.to_dict() == pytest.approx(expected, abs=0.002)
    assert result.t_stat["size"] > 10
    assert result.t_stat["beme:index"] < -10


@pytest.mark.filterwarnings("error")
class TestWhatIsAbsentOrRedundant:
    size = PANEL.regressors["size"]

    def test_absent_terms_are_left_out(self):
        assert list(estimates(backtest_with(None)).index) == ["const", *NAMES]
        terms = estimates(backtest_with(op=self.size)).index
        assert list(terms) == ["const", "op", "index", "op:index"]
        bare = make_backtest(replace(PANEL, regressors={}), market=backtest_with(None).market)
        assert list(estimates(bare, sample="held").index) == ["const"]

    def test_redundant_terms_are_missing_and_change_no_other(self):
        redundant = backtest_with(
            INDEX * 0 + 0.1, size=self.size, beme=-self.size, op=0 * self.size
        )
        result = estimates(redundant, sample="held")
        expected = estimates(backtest_with(None, size=self.size), sample="held")
        pd.testing.assert_frame_equal(result.head(2), expected)
        assert result.iloc[2:][["coefficient", "t_stat"]].isna().all(axis=None)

    def test_equal_widths_move_nothing(self):
        backtest = backtest_with()
        backtest = replace(backtest, half_widths={0.05: np.full(len(backtest.rows), 0.01)})
        table = rank_changes(backtest, STUDY)
        assert (table.coefficient == 0).all()
        assert table.t_stat.isna().all()

    def test_no_rows_give_no_estimates(self):
        no_index = rank_changes(backtest_with(INDEX.head(12)), STUDY)
        no_stocks = rank_changes(backtest_with(), make_study(portfolio={"min_price": 1e9}))
        for table in no_index, no_stocks:
            assert list(table.observations) == [0] * 40
            assert table[["coefficient", "t_stat"]].isna().all(axis=None)

    def test_one_month_gives_coefficients_and_no_t(self):
        x = np.arange(5.0)
        terms = np.array([np.ones(5), x])
        coefficients, t_stats = clustered_regression(x**2, terms, np.arange(5), np.zeros(5, int))
        np.testing.assert_allclose(coefficients, [-2, 4])
        assert np.isnan(t_stats).all()


def test_only_the_stock_months_that_are_sorted_count():
    backtest = make_backtest(PANEL, outside=True)
    result = estimates(backtest, study=make_study(portfolio={"min_price": 10}))
    sorted_rows = (PANEL.price[backtest.rows] >= 10) & (backtest.month >= january(2007))
    assert set(result.observations) == {sorted_rows.sum()}
