import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.referee.tradability import break_even, subperiods
from boundsort.months import january
from tests.analyses.builders import make_backtest, make_series, make_study
from tests.analyses.portfolio_series import noise, plain_sharpe, series_of

STUDY = make_study(models=["enet"], levels=[0.05])
POINT, BOUND = noise(61), noise(61, 1)
SERIES = series_of({"point": POINT, "q5": BOUND})


def test_the_months_are_halved_by_default():
    table = subperiods(SERIES, STUDY)
    assert list(table.period) == ["2000-01 to 2002-07", "2002-08 to 2005-01"] * 2
    late = table.iloc[-1]
    assert late.months == 30
    assert late.annual_return == pytest.approx(12 * BOUND[31:].mean())
    assert late.net_sharpe == pytest.approx(plain_sharpe(BOUND[31:] - 0.004))
    assert late.gap == pytest.approx(plain_sharpe(BOUND[31:]) - plain_sharpe(POINT[31:]))
    assert table.gap[:2].isna().all()


def test_named_years_start_periods_and_each_model_shows_the_months_that_it_has():
    study = make_study(models=["enet", "xgb"], levels=[0.05], subperiods=[1990, 2001, 2004, 2030])
    late = series_of({"point": noise(24), "q5": noise(24, 1)}, "xgb", january(2003))
    table = subperiods(pd.concat([SERIES, late]), study)
    assert table[table["sort"] == "q5"].groupby("model").period.agg(list).to_dict() == {
        "enet": ["2000-01 to 2000-12", "2001-01 to 2003-12", "2004-01 to 2005-01"],
        "xgb": ["2003-01 to 2003-12", "2004-01 to 2004-12"],
    }


def test_a_strategy_that_pays_its_break_even_cost_earns_nothing():
    backtest = make_backtest()
    table = break_even(make_series([backtest], STUDY), STUDY)
    paying = table[table.break_even_bps > 0]
    assert set(paying.strategy) == {"long_short", "long_only"}
    for row in paying.itertuples():
        study = make_study(levels=[0.05], portfolio={"cost_bps": row.break_even_bps})
        series = make_series([backtest], study)
        net = series.loc[series["sort"] == row.sort, f"{row.strategy}_net"]
        assert net.mean() == pytest.approx(0, abs=1e-15)


def test_break_even_is_negative_for_a_loss_and_undefined_without_trading():
    series = series_of({"point": [-0.01, -0.03], "q5": [0.0, 0.0]})
    series.loc[series["sort"] == "q5", ["traded", "traded_long"]] = 0
    series.loc[1, ["long_only", "traded_long"]] = np.nan, 9  # after the benchmark's end
    table = break_even(series, STUDY)
    np.testing.assert_allclose(table.break_even_bps, [-100, -25, np.nan, np.nan])
