from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from boundsort.analyses.diagnostics import forecast_quality as quality
from boundsort.analyses.tools.backtest import Backtest
from boundsort.data.panel import Panel
from tests.analyses.builders import make_backtest, make_study
from tests.analyses.portfolio_series import MARKET, noise, plain_regression

pytestmark = pytest.mark.filterwarnings("error")
STUDY = make_study(models=["enet", "pcr", "xgb"])


def one_month(forecast, realized):
    rows = np.arange(len(forecast))
    realized = np.array(realized, float)
    panel = Panel(rows, rows, np.full(len(rows), 400), realized, np.empty((len(rows), 0)), [])
    return Backtest("enet", panel, MARKET, rows, np.array(forecast, float), {}, rows, None)


def test_r2_is_against_zero_and_not_against_the_mean():
    result = quality.forecast_quality(one_month([0.1, 0.1, 9], [0.1, 0.3, np.nan]), STUDY).iloc[0]
    assert result.r2_oos == pytest.approx(1 - 0.04 / 0.1)
    assert result.stock_months == 2
    assert np.isnan(result.rank_correlation)  # the forecasts that have a return are equal


def test_rank_correlations_and_losses_equal_scipy_and_pandas():
    backtest = make_backtest()
    backtest = replace(backtest, forecast=backtest.forecast.round(2))  # with ties
    columns = {"month": backtest.month, "f": backtest.forecast, "r": backtest.realized}
    months = [rows for _, rows in pd.DataFrame(columns).dropna().groupby("month")]
    correlations = np.array([stats.spearmanr(rows.f, rows.r).statistic for rows in months])

    result = quality.forecast_quality(backtest, STUDY).iloc[0]
    assert result.rank_correlation == pytest.approx(correlations.mean())
    _, (t_stat,) = plain_regression(correlations, np.empty((len(months), 0)), 6)
    assert result.rank_correlation_t == pytest.approx(t_stat)
    expected = [(rows.month.iloc[0], ((rows.r - rows.f) ** 2).mean()) for rows in months]
    losses = quality.monthly_loss(backtest, STUDY)
    np.testing.assert_allclose(np.c_[losses.month, losses.loss / losses.stocks], expected)


def test_deciles_rank_every_stock_and_average_those_with_a_return():
    realized = np.arange(1.0, 21) * 10
    realized[-1] = np.nan
    table = quality.decile_returns(one_month(range(1, 21), realized), STUDY)
    assert list(table.decile) == list(range(1, 11))
    np.testing.assert_allclose(table.realized, [*range(15, 176, 20), 190])
    np.testing.assert_allclose(table.forecast, table.realized / 10)


@pytest.mark.parametrize("seed", range(3))
def test_tied_stocks_share_their_deciles_in_any_order(seed):
    forecast = np.array([9, 5, 5, 5, *range(-16, 0)])
    realized = np.array([0.6, 0.0, 0.3, 0.6, *[0] * 16])
    order = np.random.default_rng(seed).permutation(20)
    table = quality.decile_returns(one_month(forecast[order], realized[order]), STUDY)
    np.testing.assert_allclose(table.realized, [*[0] * 8, 0.3, 0.45], atol=1e-15)


def test_forecasts_with_no_returns_yet():
    backtest = one_month([1, 2], [np.nan, np.nan])
    np.testing.assert_equal(
        quality.forecast_quality(backtest, STUDY).to_numpy(), [[np.nan] * 3 + [0, np.nan]]
    )
    assert quality.decile_returns(backtest, STUDY).shape == (0, 3)
    losses = quality.monthly_loss(backtest, STUDY).assign(model="enet")
    assert quality.diebold_mariano(losses, STUDY).statistic.isna().tolist() == [True] * 6


def test_diebold_mariano_compares_the_months_that_both_models_have():
    loss = 0.01 + noise(60) ** 2
    worse = loss[12:] + noise(48, 1) / 1000
    losses = pd.concat(
        pd.DataFrame({"model": model, "month": range(60 - len(values), 60), "loss": values})
        for model, values in {"xgb": worse, "enet": loss, "pcr": loss * (1 + 1e-15)}.items()
    ).assign(group=0, stocks=1)
    table = quality.diebold_mariano(losses, STUDY).set_index(["model", "rival"])
    _, (t_stat,) = plain_regression(worse - loss[12:], np.empty((48, 0)), 6)
    assert t_stat > 0
    assert list(table.loc["enet", "xgb"]) == pytest.approx([t_stat, 2 * stats.norm.sf(t_stat)])
    assert table.statistic["xgb", "enet"] == pytest.approx(-t_stat)
    assert table.loc["enet", "pcr"].isna().all()
    assert quality.diebold_mariano(losses, make_study(models=["enet"])).shape == (0, 4)


def test_diebold_mariano_compares_the_stocks_that_both_models_have():
    """Forecasting only the calm stocks must not pass for forecasting well."""
    whole = make_backtest()
    panel = whole.panel
    calm = pd.Series(panel.realized).groupby(panel.stock).transform("std").to_numpy() < 0.12
    outside = {"pcr": np.where(calm, 0.0, np.nan), "xgb": np.where(panel.nyse, 0.01, np.nan)}
    whole = replace(whole, panel=replace(panel, outside=outside))
    forecasts = {"enet": whole.forecast} | {name: f[whole.rows] for name, f in outside.items()}
    losses = []
    for model, forecast in forecasts.items():
        given = ~np.isnan(forecast)
        backtest = replace(whole, rows=whole.rows[given], forecast=forecast[given])
        losses.append(quality.monthly_loss(backtest, STUDY).assign(model=model))

    table = quality.diebold_mariano(pd.concat(losses), STUDY)
    assert len(table) == 6
    errors = pd.DataFrame(forecasts).sub(whole.realized, axis=0) ** 2
    for row in table.itertuples():
        saved = (errors[row.rival] - errors[row.model]).groupby(whole.month).mean().dropna()
        _, (t_stat,) = plain_regression(saved.to_numpy(), np.empty((len(saved), 0)), 6)
        assert row.statistic == pytest.approx(t_stat)
