import pytest

from boundsort.data.outside import read_outside
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.layouts import OutsideForecasts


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
