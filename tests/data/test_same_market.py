"""One market in every convention gives one panel: the proof that each layout's timing is right."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import run_sort
from boundsort.data.build import read_study_data
from boundsort.study.settings import Portfolio
from tests.analyses.builders import sort_at
from tests.data import crsp_market as sim

pytestmark = pytest.mark.xdist_group("wrds")


def jkp_from_wrds(market, folder):
    panel = sim.jkp_panel(market, folder)
    del panel["path"]
    return panel | {"download": "wrds", "countries": "USA"}


def gkx_from_wrds(market, folder):
    return sim.gkx_panel(market, folder) | {"crsp": {"download": "wrds"}}


WRITERS = {
    "table": sim.table_panel,
    "jkp": sim.jkp_panel,
    "gkx-legacy": sim.gkx_panel,
    "gkx-ciz": partial(sim.gkx_panel, write_crsp=sim.write_ciz),
    "gkx-ciz-apart": partial(sim.gkx_panel, write_crsp=sim.write_ciz_apart),
    "osap-legacy": sim.osap_panel,
    "osap-ciz": partial(sim.osap_panel, write_crsp=sim.write_ciz),
    "jkp-wrds": jkp_from_wrds,
    "gkx-wrds": gkx_from_wrds,
}


@pytest.fixture(scope="module")
def market():
    return sim.simulate()


@pytest.fixture(scope="module")
def read(market, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("market")

    @cache
    def through(name):
        with pytest.MonkeyPatch.context() as patch:
            if "wrds" in name:
                request.getfixturevalue("database").log_in(patch)
            study = sim.study_of(WRITERS[name](market, folder), folder, industry_dummies=True)
            return read_study_data(study)

    return through


def test_the_market_has_the_hard_cases(market):
    following = market.groupby("permno").shift(-1)
    held = market["listed"]
    for fate in sim.FATES:
        assert (held & (following["fate"] == fate) & (following["exchcd"] == 0)).any()
        assert (held & (following["fate"] == fate) & following["exchcd"].isin([1, 2, 3])).any()
    assert (held & (following["exchcd"] == sim.HALTED)).any()
    assert (held & (following["earned"] == sim.OUTLIER)).any()
    assert (held & (following["shrcd"] == 31)).any()
    assert (held & (market["exchcd"] == 1) & (following["exchcd"] == 3)).any()
    assert (held & following["month"].notna() & following["earned"].isna()).any()


@pytest.mark.parametrize("layout", WRITERS)
def test_the_panel_is_the_simulated_truth(market, read, layout):
    panel = read(layout)[0]
    truth = market[market["listed"]].assign(text=market["permno"].astype(str))
    truth = truth.sort_values(["month", "text"])
    by_month = truth.groupby("month")[sim.FEATURES]
    ranks = (2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1).fillna(0)

    assert panel.feature_names == sim.FEATURES
    assert panel.ids[panel.stock].tolist() == truth["permno"].tolist()
    assert panel.month.tolist() == (truth["month"] + 1).tolist()
    excess = truth["next_earned"] - sim.risk_free(truth["month"] + 1)
    np.testing.assert_allclose(panel.realized, excess, atol=1e-12)
    np.testing.assert_allclose(panel.features, ranks, atol=1e-6)
    np.testing.assert_allclose(panel.market_cap, truth["cap"])
    np.testing.assert_allclose(panel.price, truth["prc"])
    np.testing.assert_array_equal(panel.nyse, truth["exchcd"] == 1)
    industry = pd.factorize(truth["siccd"] // 100, sort=True)[0]
    np.testing.assert_array_equal(panel.industry, industry)


def portfolio(panel, market, settings):
    """Sort on a forecast and a width that are functions of the panel."""
    forecast = panel.features.astype(float) @ [0.01, 0.02, -0.005]
    widths = {0.05: 0.01 * np.abs(panel.features[:, 2].astype(float))}
    rows = np.arange(len(forecast))
    backtest = Backtest("m", panel, market, rows, forecast, widths, rows * 0, lambda year: None)
    return run_sort(backtest, settings, sort_at(0.05))[:2]


@pytest.mark.parametrize("layout", list(WRITERS)[1:])
@pytest.mark.parametrize(
    "settings",
    [Portfolio(), Portfolio(bins=5, weighting="value", breakpoints="nyse", min_price=5)],
    ids=["equal", "value"],
)
def test_the_portfolios_are_the_same(read, layout, settings):
    positions, series = portfolio(*read(layout)[:2], settings)
    table_positions, table_series = portfolio(*read("table")[:2], settings)
    assert (table_series["long_short"] != 0).sum() == 35
    pd.testing.assert_frame_equal(positions, table_positions, rtol=1e-9)
    pd.testing.assert_frame_equal(series, table_series, rtol=1e-9, atol=1e-12)
