import numpy as np
import pytest

from boundsort.data.series.outside import read_outside
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.layouts import OutsideForecasts
from tests.data import builders


def read(tmp_path, text, dated_by="holding_month", **settings):
    (tmp_path / "mine.csv").write_text(text)
    return read_outside(OutsideForecasts(path=tmp_path / "mine.csv", dated_by=dated_by, **settings))


@pytest.mark.parametrize(("dated_by", "later"), [("holding_month", 0), ("month_before", 1)])
def test_forecasts_are_dated_by_the_holding_month(tmp_path, dated_by, later):
    text = (
        "Ticker,eom,yhat\nNA,1991-12-31,0.01\nNA,1991-12-31,0.01\nB,1991-12-31,\nC,1992-01-31,inf\n"
    )
    result = read(
        tmp_path, text, dated_by, columns={"id": "ticker", "date": "eom", "forecast": "yhat"}
    )
    month = january(1992) - 1 + later
    assert result.to_dict("records") == [{"id": "NA", "month": month, "forecast": 0.01}]


def test_two_forecasts_for_one_month_are_refused(tmp_path):
    with pytest.raises(InputError, match="different forecasts for A in 1992-01"):
        read(tmp_path, "id,date,forecast\nA,1992-01-31,0.01\nA,1992-01-15,0.02\n")


def test_a_file_with_no_forecast_is_refused(tmp_path):
    with pytest.raises(InputError, match="no number in its column forecast"):
        read(tmp_path, "id,date,forecast\nA,1992-01-31,\n")


TABLE = builders.stock_table(stocks=4, months=20).assign(id=lambda t: t.id.str[1:].astype(int) + 1)
FORECASTS = TABLE[["id", "date"]].assign(forecast=np.linspace(0.001, 0.02, 80))
MONTH = TABLE.index // 4


def beside_panel(folder, forecasts, **settings):
    mine = {"path": builders.save(folder, forecasts, "mine.csv"), "dated_by": "month_before"}
    return builders.read(folder, TABLE, outside_forecasts={"mine": mine | settings})


def test_forecasts_join_by_stock_and_holding_month(tmp_path):
    some = FORECASTS[(TABLE.id < 3) & (MONTH < 13)]
    written = some.assign(id=some.id.map({1: "001", 2: "777"}), forecast=some.forecast * 100)
    panel, _, summary = beside_panel(tmp_path, written, return_unit="percent")
    expected = FORECASTS.forecast.where((TABLE.id == 1) & (MONTH < 13))
    np.testing.assert_allclose(panel.outside["mine"], expected)
    assert summary.outside_spans == {"mine": (january(1992) + 1, january(1993) + 1)}
    assert "13 of the 26 outside forecasts" in summary.notes[0]


@pytest.mark.parametrize(
    ("forecasts", "message"),
    [
        (FORECASTS[MONTH != 4], "no stock of the panel for 1992-06"),
        (FORECASTS[MONTH < 12], "no stock more than 11 earlier errors"),
        (FORECASTS[(MONTH < 10) == (TABLE.id < 3)], "no stock more than 9 earlier errors"),
        (FORECASTS.assign(forecast=FORECASTS.forecast * 100), "mine.return_unit: percent"),
        (FORECASTS.assign(id=TABLE.id + 50), "One is for '51' in 1992-02.*such as '1'"),
    ],
)
def test_forecasts_that_can_give_no_bounds_are_refused(tmp_path, forecasts, message):
    with pytest.raises(InputError, match=message):
        beside_panel(tmp_path, forecasts)
