"""Price files as vendors write them."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from boundsort.data.layouts import prices
from boundsort.errors import InputError
from boundsort.months import month_name
from boundsort.study.settings import Study
from tests.data.test_prices import rows, simulate

DAILY = simulate(last="2001-06-29").replace({"Ticker": {"001690": "S00"}})


def source(folder, frame, name="prices.csv", index=False, **panel):
    kind = {"xlsx": "excel"}.get(name.split(".")[1], name.split(".")[1])
    getattr(frame, f"to_{kind}")(folder / name, index=index)
    panel = {"layout": "prices", "path": folder / name, **panel}
    return prices.read(Study(results=folder, panel=panel, factors=None))


def read(*arguments, **options):
    return rows(source(*arguments, **options))


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    return read(tmp_path_factory.mktemp("flat"), DAILY)


def monthly(days):
    values = np.exp(np.random.default_rng(0).normal(0, 0.08, (len(days), 30)).cumsum(axis=0))
    return pd.DataFrame(values, pd.Index(days, name="date")).add_prefix("S").reset_index()


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("by_ticker", [False, True])
def test_yfinances_own_output(tmp_path, flat, kind, by_ticker):
    frame = DAILY.assign(Open=1.0).pivot(index="Date", columns="Ticker")
    frame.columns.names = ["Price", "Ticker"]
    if by_ticker:
        frame = frame.swaplevel(axis=1).sort_index(axis=1)
    assert_frame_equal(read(tmp_path, frame, f"prices.{kind}", index=True), flat)


def test_stooqs_volume(tmp_path, flat):
    frame = DAILY.set_axis(["<DATE>", "<TICKER>", "<CLOSE>", "<VOL>"], axis=1)
    assert_frame_equal(read(tmp_path, frame), flat)


def unadjusted(splits):
    return DAILY.Close * np.where((DAILY.Date < "2000-06-15") & (DAILY.index % 5 < splits), 2, 1)


@pytest.mark.parametrize("name", ["close_adjusted", "adjClose", "Adjusted Price", "price_adj"])
def test_the_adjusted_price_is_the_one_used(tmp_path, flat, name):
    frame = DAILY.assign(**{name: DAILY.Close, "Close": unadjusted(1)})
    assert_frame_equal(read(tmp_path, frame)[["ret"]], flat[["ret"]])


@pytest.mark.parametrize(
    ("more", "both"),
    [
        ({"adj_factor": 1}, "'Close' and 'adj_factor'"),
        ({"close_split_adj": 1}, "'Close' and 'close_split_adj'"),
        ({"adj_close": 1, "price_adj": 1}, "'adj_close' and 'price_adj'"),
    ],
)
def test_doubt_over_which_price_is_adjusted_names_both(tmp_path, flat, more, both):
    with pytest.raises(InputError, match=both):
        read(tmp_path, DAILY.assign(**more))
    assert_frame_equal(read(tmp_path, DAILY.assign(**more), columns={"price": "close"}), flat)


def test_prices_with_splits_in_them_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"not to be adjusted for splits: 3 .* on 2000-06-15"):
        read(tmp_path, DAILY.assign(Close=unadjusted(3)))
    read(tmp_path, DAILY.assign(Close=unadjusted(3)), columns={"price": "close"})


@pytest.mark.parametrize(
    ("labels", "latest", "last_month"),
    [
        ("MS", ["2018-12-04"], "2018-11"),
        ("MS", ["2018-12-03"], "2018-11"),
        ("MS", ["2018-12-01", "2018-12-04"], "2018-11"),
        ("MS", ["2018-12-01"], "2018-12"),
        ("BMS", ["2018-12-04"], "2018-11"),
        ("BMS", ["2018-12-03"], "2018-12"),
        ("BMS", ["2018-12-03", "2019-01-02"], "2019-01"),
    ],
)
def test_a_latest_quote_makes_no_month(tmp_path, labels, latest, last_month):
    days = pd.date_range("2016", "2018-11-30", freq=labels).append(pd.to_datetime(latest))
    assert month_name(source(tmp_path, monthly(days)).returns.month.max()) == last_month


@pytest.mark.parametrize("labels", ["MS", "ME"])
def test_a_few_days_under_a_whole_months_label(tmp_path, labels):
    frame = monthly(pd.date_range("2016", "2018-12-31", freq=labels))
    before, last = frame.iloc[-2, 1:], frame.iloc[-1, 1:]
    frame.iloc[-1, 1:] = before * (last / before) ** np.sqrt(2 / 21)
    assert source(tmp_path, frame).dropped == {"2018-12 is still in progress": 30}


@pytest.mark.parametrize("name", ["prices.csv", "prices.parquet"])
@pytest.mark.parametrize(
    ("zone", "labels", "time"),
    [
        ("Europe/Berlin", "MS", "0h"),
        ("Asia/Tokyo", "BMS", "0h"),
        ("America/New_York", "ME", "1439min"),
    ],
)
def test_bars_saved_in_utc(tmp_path, name, zone, labels, time):
    frame = monthly(pd.date_range("2001", "2003-12-31", freq=labels) + pd.Timedelta(time))
    expected, local = read(tmp_path, frame, name), frame.date.dt.tz_localize(zone)
    assert_frame_equal(read(tmp_path, frame.assign(date=local), name), expected)
    in_utc = frame.assign(date=local.dt.tz_convert("UTC"))
    with pytest.raises(InputError, match=r"in UTC.*time_zone"):
        read(tmp_path, in_utc, name)
    assert_frame_equal(read(tmp_path, in_utc, name, time_zone=zone), expected)
    stripped = in_utc.assign(date=in_utc.date.dt.tz_localize(None))
    assert_frame_equal(read(tmp_path, stripped, name, time_zone=zone), expected)
    if zone == "Europe/Berlin":
        with pytest.raises(InputError, match="time_zone"):
            read(tmp_path, stripped, name)


@pytest.mark.parametrize("time", ["0h", "16h"])
def test_new_yorks_times_in_utc_need_no_zone(tmp_path, flat, time):
    local = (DAILY.Date + pd.Timedelta(time)).dt.tz_localize("America/New_York")
    assert_frame_equal(read(tmp_path, DAILY.assign(Date=local.dt.tz_convert("UTC"))), flat)


def test_yfinances_output_under_a_title_with_blank_lines(tmp_path, flat):
    lines = DAILY.pivot(index="Date", columns="Ticker").to_csv().splitlines()
    (tmp_path / "p.csv").write_text("\n".join(["My prices", "", *lines[:2], " ", *lines[2:]]))
    panel = {"layout": "prices", "path": tmp_path / "p.csv"}
    assert_frame_equal(rows(prices.read(Study(results=tmp_path, panel=panel))), flat)


def test_monthly_prices_with_splits_are_refused_too(tmp_path):
    frame = monthly(pd.date_range("2016", "2018-12-31", freq="ME"))
    frame.iloc[20:, 1:13] /= 2
    with pytest.raises(InputError, match="not to be adjusted for splits"):
        source(tmp_path, frame.melt("date", var_name="ticker", value_name="close"))
