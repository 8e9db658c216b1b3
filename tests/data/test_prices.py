import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.layouts import prices
from boundsort.errors import InputError
from boundsort.months import january, month_name
from boundsort.study.settings import Study

TICKERS = ["NA", "TRUE", "ID", "brk.b", "001690"]


def simulate(first="2000-01-03", last="2003-06-30"):
    rng, days = np.random.default_rng(0), pd.bdate_range(first, last)
    shape = len(days), len(TICKERS)
    return pd.DataFrame(
        {
            "Date": days.repeat(len(TICKERS)),
            "Ticker": TICKERS * len(days),
            "Close": 20 * np.exp(rng.normal(0, 0.02, shape).cumsum(axis=0)).ravel(),
            "Volume": rng.integers(1000, 9000, shape).ravel(),
        }
    )


def study(folder, frame, **panel):
    frame.to_csv(folder / "prices.csv", index=False)
    settings = {"layout": "prices", "path": folder / "prices.csv", **panel}
    return Study(results=folder, panel=settings, factors=None)


def rows(source):
    """Each row's characteristics and its own month's return."""
    table = source.known.assign(**source.characteristics).merge(source.returns)
    return table.set_index(["id", "month"]).sort_index()


def read(folder, frame, **panel):
    return rows(prices.read(study(folder, frame, **panel)))


@pytest.fixture(scope="module")
def daily():
    return simulate()


@pytest.fixture(scope="module")
def clean(daily, tmp_path_factory):
    return read(tmp_path_factory.mktemp("prices"), daily)


def test_each_characteristic_against_its_definition(daily, clean):
    wide = daily.pivot(index="Date", columns="Ticker", values="Close")
    price, volume = wide["NA"], daily[daily["Ticker"] == "NA"].set_index("Date")["Volume"]
    close, returns = price.resample("ME").last().to_numpy(), wide.resample("ME").last().pct_change()
    own, market = returns["NA"].to_numpy()[-36:], returns.mean(axis=1).to_numpy()[-36:]
    (beta, _), squares, *_ = np.polyfit(market, own, 1, full=True)
    june, dollars = price.pct_change().loc["2003-06"], (price * volume).loc["2003-06"]
    expected = {
        "ret": close[-1] / close[-2] - 1,
        "mom1m": close[-1] / close[-2] - 1,
        "mom6m": close[-2] / close[-7] - 1,
        "mom12m": close[-2] / close[-13] - 1,
        "mom36m": close[-13] / close[-37] - 1,
        "chmom": close[-1] / close[-7] - close[-7] / close[-13],
        "seas12": close[-12] / close[-13] - 1,
        "high52": close[-1] / price.loc["2002-07":].max(),
        "vol12m": own[-12:].std(ddof=1),
        "beta": beta,
        "betasq": beta**2,
        "idiovol": np.sqrt(squares[0] / 34),
        "maxret": june.max(),
        "minret": june.min(),
        "retvol": june.std(),
        "ill": (june.abs() / dollars * 1e6).mean(),
        "dolvol": np.log(dollars.sum()),
        "std_dolvol": np.log(dollars).std(),
    }
    assert clean.loc["NA", january(2003) + 5].to_dict() == pytest.approx(expected)
    assert set(clean.index.get_level_values("id")) == set(TICKERS)


def test_later_prices_change_nothing(tmp_path, daily, clean):
    earlier = read(tmp_path, daily[daily["Date"] <= "2003-02-14"])
    pd.testing.assert_frame_equal(earlier, clean.query(f"month <= {january(2003)}"))


def test_a_later_split_changes_nothing(tmp_path, daily, clean):
    factor = np.where(daily["Ticker"] == "NA", 8, 1)
    adjusted = daily.assign(Close=daily["Close"] / factor, Volume=daily["Volume"] * factor)
    source = prices.read(study(tmp_path, adjusted))
    pd.testing.assert_frame_equal(rows(source), clean)
    assert "price" not in source.known


def test_returns_use_the_adjusted_close_and_dollar_volume_the_close(tmp_path, daily, clean):
    dividends = 1.01 ** (daily["Date"].dt.year * 12 + daily["Date"].dt.month - 24_050)
    result = read(tmp_path, daily.assign(**{"Adj Close": daily["Close"] * dividends}))
    np.testing.assert_allclose(1 + result["ret"], 1.01 * (1 + clean["ret"]))
    np.testing.assert_allclose(result["dolvol"], clean["dolvol"])


def test_wide_equals_long_in_any_order(tmp_path, daily, clean):
    wide = daily.pivot(index="Date", columns="Ticker")
    wide["Volume"].to_csv(tmp_path / "volume.csv")
    result = read(tmp_path, wide["Close"].reset_index()[::-1], volume=tmp_path / "volume.csv")
    pd.testing.assert_frame_equal(result, clean)


@pytest.mark.parametrize("dates", ["%Y-%m-%d", "%Y-%m-01", "%Y%m"])
def test_monthly_prices_without_volume(tmp_path, daily, clean, dates):
    monthly = daily[daily["Date"] == daily["Date"] + pd.offsets.BMonthEnd(0)]
    monthly = monthly.drop(columns="Volume").assign(Date=monthly["Date"].dt.strftime(dates))
    result = read(tmp_path, monthly)
    assert not {"maxret", "ill", "dolvol"} & set(result)
    result = result.drop(columns="high52")
    pd.testing.assert_frame_equal(result, clean[result.columns])


@pytest.mark.parametrize(
    ("last_day", "last_month"),
    [
        ("2017-11-10", "2017-10"),
        ("2017-11-29", "2017-10"),
        ("2017-11-30", "2017-11"),
        ("2017-09-29", "2017-09"),  # a Friday
        ("2018-03-29", "2018-03"),  # before Good Friday
        ("2021-05-28", "2021-05"),  # before Memorial Day
    ],
)
def test_a_month_in_progress_is_no_month(tmp_path, last_day, last_month):
    frame = simulate(pd.Timestamp(last_day) - pd.Timedelta(days=100), last_day)
    source = prices.read(study(tmp_path, frame))
    assert month_name(source.known["month"].max()) == last_month
    assert month_name(source.returns["month"].max()) == last_month


@pytest.mark.parametrize("earlier", [["01-31", "02-28", "03-31"], ["01-01", "02-01", "03-01"]])
def test_a_monthly_file_that_ends_with_the_latest_quote(tmp_path, earlier):
    frame = pd.DataFrame({"date": [f"2017-{day}" for day in [*earlier, "04-12"]], "A": 1.5, "B": 2})
    source = prices.read(study(tmp_path, frame))
    assert source.dropped == {"2017-04 is still in progress": 2}


def test_no_return_spans_a_missing_month(tmp_path, daily):
    gap = (daily["Ticker"] == "NA") & daily["Date"].between("2002-02-01", "2002-02-28")
    stock = read(tmp_path, daily[~gap]).loc["NA"]
    february = january(2002) + 1
    assert february not in stock.index
    assert stock.loc[february + 1, ["ret", "mom6m", "vol12m"]].isna().all()
    assert stock.loc[february + 2, ["ret", "beta"]].notna().all()


def test_a_stock_that_stops_keeps_its_last_return_and_is_not_bought_again(tmp_path, daily):
    frame = daily[(daily["Ticker"] != "NA") | (daily["Date"] <= "2002-02-08")]
    source = prices.read(study(tmp_path, frame))
    price = frame[frame["Ticker"] == "NA"].set_index("Date")["Close"]
    earned = source.returns.set_index(["id", "month"])["ret"]["NA", january(2002) + 1]
    assert earned == pytest.approx(price["2002-02-08"] / price["2002-01-31"] - 1)
    assert source.known.query("id == 'NA'")["month"].max() == january(2002)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f[f["Date"].dt.day_of_week == 4], "weekly"),
        (lambda f: pd.concat([f, f[:1].assign(Close=9)]), "different rows for NA on 2000-01-03"),
        (lambda f: f.rename(columns={"Ticker": "firm"}), r"panel\.columns\.id"),
        (lambda f: f.rename(columns={"Close": "px"}), r"panel\.columns"),
        (lambda f: f[:60], "under two complete months"),
        (lambda f: f.assign(Close=0), "no positive price"),
    ],
)
def test_refusals(tmp_path, daily, spoil, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, spoil(daily[:500]))


def test_real_prices_give_the_reference_panel(tmp_path, real_data):
    panel = {"layout": "prices", "path": real_data / "daily_prices_sample.csv.gz"}
    settings = Study(results=tmp_path, panel=panel, factors=None)
    ours, _, summary = read_study_data(settings)
    reference = pd.read_parquet(real_data / "us_stocks_monthly.parquet")
    reference["month"] = reference["date"].to_numpy().astype("datetime64[M]").astype(int)
    reference = reference.set_index(["ticker", "month"])

    expected = reference["ret"].reindex([ours.ids[ours.stock], ours.month])
    assert (summary.stocks, month_name(summary.last_return_month)) == (150, "2017-10")
    assert expected.count() > 31_000
    np.testing.assert_allclose(ours.realized, expected, atol=1e-6)
