"""Files as Stata, yfinance and people make them, which look like something else."""

import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.publishers.price_files import read_prices
from boundsort.errors import InputError
from boundsort.study.layouts import PricesPanel
from tests.data.builders import assert_same_panel, read, stock_table, table_study
from tests.study.files import load_study

DAYS = pd.bdate_range("2020-01-01", periods=60, name="Date")
CLOSE = pd.DataFrame({"X": 10.5, "LOW": 20.5, "OPEN": 30.5}, DAYS)
VOLUME = pd.DataFrame(np.random.default_rng(0).integers(10**6, 10**7, (60, 3)), DAYS, CLOSE.columns)


def test_stata_ids_and_exchanges_are_their_labels(tmp_path):
    table = stock_table().assign(venue=["AMEX", "NASDAQ", "NYSE"] * 32, flag=[0, 1] * 48)
    encoded = table.astype({"id": "category"}).assign(venue=[1, 2, 3] * 32)
    labels = {"venue": {1: "AMEX", 2: "NASDAQ", 3: "NYSE"}, "flag": {0: "no", 1: "yes"}}
    encoded.to_stata(tmp_path / "panel.dta", write_index=False, value_labels=labels)
    settings = {"columns": {"exchange": "venue"}}
    panel = read_study_data(table_study(tmp_path / "panel.dta", settings))[0]
    assert panel.nyse[:3].tolist() == [False, False, True]
    assert_same_panel(panel, read(tmp_path, table, settings)[0])


def test_whole_numbers_called_x_are_a_feature(tmp_path):
    table = stock_table().assign(x=np.random.default_rng(0).permutation(500)[:96])
    assert "x" in read(tmp_path, table)[0].feature_names


def test_a_few_large_losses_are_not_percent(tmp_path):
    text = "id,date,ret,x\nA,199201,-0.9,1\nB,199201,-0.3,2\n"
    assert read(tmp_path, text, {"return_timing": "next_month"})[0].realized.tolist() == [
        -0.9,
        -0.3,
    ]


def test_the_volume_of_ticker_x_is_not_row_numbers(tmp_path):
    CLOSE.to_csv(tmp_path / "close.csv")
    VOLUME.to_csv(tmp_path / "volume.csv")
    files = {"path": tmp_path / "close.csv", "volume": tmp_path / "volume.csv"}
    prices = read_prices(PricesPanel(layout="prices", **files)).rows
    np.testing.assert_array_equal(prices.dollars[prices.id == "X"], 10.5 * VOLUME.X)


@pytest.mark.parametrize(
    "frame",
    [
        pd.concat([CLOSE.add_prefix("Close_"), VOLUME.add_prefix("Volume_")], axis=1),
        pd.DataFrame({"Close/Last": CLOSE.X, "Open": CLOSE.X, "High": CLOSE.X}),
    ],
)
def test_kinds_of_price_are_not_stocks(tmp_path, frame):
    frame.to_parquet(tmp_path / "prices.parquet")
    with pytest.raises(InputError, match="among other kinds of column"):
        read_prices(PricesPanel(layout="prices", path=tmp_path / "prices.parquet"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("portfolio: {cost_bps:50}", "Line 2 has `cost_bps:50` with no value"),
        ("grids: {pcr: {n_components: 1, 3}}", "Line 2 has `3` with no value"),
        ("window:\n\tfolds: 4", "not valid YAML.*line 3"),
    ],
)
def test_a_slip_in_a_study_file_drops_no_setting(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text("panel: {layout: simulated}\n" + text)
    with pytest.raises(InputError, match=message):
        load_study([tmp_path / "study.yaml"], {})
