import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from boundsort.data.build import read_study_data
from boundsort.data.layouts.simulated import simulate
from boundsort.study.inputs import SimulatedPanel
from boundsort.study.settings import Study
from tests.data.builders import assert_same_panel

SMALL = {"stocks": 30, "first_year": 2000, "last_year": 2003}


def study(panel, **settings):
    return Study(results="unused", panel={"layout": "simulated"} | panel, **settings)


@pytest.fixture(scope="module")
def default():
    settings = study({"macro": True}, industry_dummies=True)
    return *read_study_data(settings), simulate(settings.panel)


def test_it_has_every_input_of_the_analyses(default):
    panel, _, summary, simulation = default
    assert summary.attributes == ["market_cap", "price", "nyse", "spread"]
    assert list(panel.regressors) == ["size", "beme", "op", "inv"]
    assert set(summary.spans) == {"rf", "benchmark", "ff3", "ff5", "volatility_index", "macro"}
    assert summary.industries == 12
    np.testing.assert_equal(panel.macro[5], simulation.macro.loc[panel.month[0] + 4].to_numpy())
    assert not summary.warnings


def test_stocks_come_and_go_and_some_values_are_missing(default):
    _, _, summary, _ = default
    assert np.mean(summary.stocks_by_month) == pytest.approx(300, rel=0.05)
    assert summary.stocks > 800
    assert 0 < summary.missing_returns < 0.01 * summary.rows
    assert max(summary.missing_by_feature.values()) == pytest.approx(0.25, abs=0.01)


def test_returns_look_like_stocks(default):
    panel, market, *_ = default
    frame = pd.DataFrame({"stock": panel.stock, "month": panel.month, "ret": panel.realized})
    assert 0.08 < frame.ret.std() < 0.16
    assert frame.ret.kurt() > 3
    assert frame.groupby("month").ret.mean().corr(market.ff3["Mkt-RF"]) > 0.9
    low, high = frame.groupby("stock").ret.std().quantile([0.1, 0.9])
    assert high > 1.5 * low
    dispersion = frame.groupby("month").ret.std()
    assert dispersion.corr(market.volatility_index.shift()) > 0.5
    beme = pd.Series(panel.regressors["beme"])
    assert beme.corr(beme.groupby(panel.stock).shift()) > 0.85


def test_the_expected_return_is_true_weak_and_partly_nonlinear(default):
    panel, _, _, simulation = default
    known = np.isfinite(panel.realized)
    frame = pd.DataFrame({"true": simulation.expected_returns(panel), "ret": panel.realized})[known]
    frame -= frame.groupby(panel.month[known]).transform("mean")
    assert np.polyfit(frame.true, frame.ret, 1)[0] == pytest.approx(1, abs=0.2)
    assert 0.002 < frame.true.var() / frame.ret.var() < 0.01
    unexplained = np.linalg.lstsq(panel.features[known], frame.true)[1][0]
    assert 0.2 < unexplained / (frame.true**2).sum() < 0.8


def test_only_its_own_seed_changes_it():
    panel = read_study_data(study(SMALL))[0]
    assert_same_panel(read_study_data(study(SMALL, seed=1))[0], panel)
    other = read_study_data(study(SMALL | {"seed": 1}))[0]
    assert not np.array_equal(other.realized[:30], panel.realized[:30])


def test_more_years_leave_the_earlier_ones():
    short, long = (read_study_data(study(SMALL | {"last_year": y}))[0] for y in (2003, 2005))
    rows = short.rows(0, short.month[-1] - 1)
    np.testing.assert_equal(long.features[rows], short.features[rows])
    np.testing.assert_equal(long.realized[rows], short.realized[rows])


@pytest.mark.parametrize("characteristics", [1, 5, 94])
def test_any_number_of_characteristics(characteristics):
    panel = read_study_data(study(SMALL | {"characteristics": characteristics}))[0]
    assert panel.features.shape[1] == characteristics


def test_without_factors():
    _, market, summary = read_study_data(study(SMALL | {"exclude": "OP"}, factors="none"))
    assert (market.ff3, market.ff5, market.rf.max()) == (None, None, 0)
    assert "op" in summary.ignored


@pytest.mark.parametrize("settings", [{"last_year": 1980}, {"stocks": 10**5}])
def test_impossible_sizes(settings):
    with pytest.raises(ValidationError, match=r"before `first_year`|fewer stocks"):
        SimulatedPanel(layout="simulated", **settings)
