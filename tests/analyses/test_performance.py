from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.paper.performance import baseline, levels, performance, summarize
from boundsort.months import january
from tests.analyses.builders import make_study
from tests.analyses.portfolio_series import MARKET, noise, plain_regression, plain_sharpe, series_of

STUDY = make_study(models=["enet"], levels=[0.05], newey_west_lags=3)
RETURNS = {"point": noise(60), "q5": noise(60, 1)}
MONTHS = january(2000) + np.arange(60)


def row(table, sort="q5", strategy="long_short", costs="gross"):
    return table.set_index(["sort", "strategy", "costs"]).loc[sort, strategy, costs]


def test_a_long_short_row():
    result = row(performance(series_of(RETURNS), MARKET, STUDY), costs="net")
    net = RETURNS["q5"] - 0.004
    assert result.sharpe == pytest.approx(plain_sharpe(net))
    assert result.t_stat == pytest.approx(plain_regression(net, np.empty((60, 0)), 3)[1][0])
    for name, factors in {"ff3": MARKET.ff3, "ff5": MARKET.ff5}.items():
        coefficients, t_stats = plain_regression(net, factors.loc[MONTHS], 3)
        assert result[f"{name}_alpha"] == pytest.approx(coefficients[0])
        assert result[f"{name}_t"] == pytest.approx(t_stats[0])
    assert (result.months, result.first_month, result.last_month) == (60, "2000-01", "2004-12")
    assert (result.traded, result.overlap) == (2, 0.25)
    assert (result.missing_returns, result.missing_share) == (60, 0.05)
    assert pd.isna(result.benchmark)


def test_a_long_only_row_names_its_benchmark_and_has_no_alpha():
    result = row(performance(series_of(RETURNS), MARKET, STUDY), strategy="long_only")
    assert result.annual_return == pytest.approx(3 * RETURNS["q5"].mean())
    assert (result.benchmark, result.traded) == ("the simulated market", 1)
    assert result[["ff3_alpha", "ff5_t", "ff3_last_month"]].isna().all()


def test_each_statistic_ends_where_its_inputs_do():
    series = series_of(RETURNS)
    series.loc[series.month >= january(2004), ["long_only", "long_only_net"]] = np.nan
    market = replace(MARKET, ff3=MARKET.ff3.loc[: january(2003) - 1], ff5=None)
    table = performance(series, market, STUDY)

    hedged, long_only = row(table), row(table, strategy="long_only")
    assert (hedged.months, hedged.ff3_last_month) == (60, "2002-12")
    coefficients, _ = plain_regression(RETURNS["q5"][:36], MARKET.ff3.loc[MONTHS[:36]], 3)
    assert hedged.ff3_alpha == pytest.approx(coefficients[0])
    assert hedged[["ff5_alpha", "ff5_t", "ff5_last_month"]].isna().all()
    assert (long_only.months, long_only.last_month) == (48, "2003-12")
    assert long_only.sharpe == pytest.approx(plain_sharpe(RETURNS["q5"][:48]))


def test_undefined_alphas():
    returns = pd.Series(noise(60), MONTHS)
    assert np.isnan(summarize(returns.head(4), 6, MARKET.ff3)["ff3_alpha"])
    assert np.isnan(summarize(returns, 6, MARKET.ff3.assign(SMB=0.01))["ff3_alpha"])
    exact = summarize(0.01 + 2 * MARKET.ff3.SMB, 6, MARKET.ff3)
    assert exact["ff3_alpha"] == pytest.approx(0.01)
    assert np.isnan(exact["ff3_t"])


def test_the_cut_tables_repeat_the_performance_table():
    series = series_of(RETURNS)
    panels = baseline(series, MARKET, STUDY)
    assert panels[["panel", "sort", "strategy", "costs"]].to_numpy().tolist() == [
        ["A", "point", "long_short", "gross"],
        ["B", "point", "long_only", "gross"],
        ["C", "point", "long_short", "net"],
        ["D", "point", "long_only", "net"],
    ]
    expected = [plain_sharpe(gross - cost) for gross in RETURNS.values() for cost in (0, 0.004)]
    assert list(levels(series, MARKET, STUDY).sharpe) == pytest.approx(expected)
