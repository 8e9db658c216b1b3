"""Factors, the benchmark and the volatility index."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from boundsort.data.files.french_library import read_sections
from boundsort.data.series.market import read_benchmark, read_factors, read_volatility_index
from boundsort.errors import InputError
from boundsort.study.inputs import Benchmark, VolatilityIndex
from tests.data.builders import JANUARY, french_text, read, refusal, save, stock_table

TEXT = french_text()
LINES = TEXT.splitlines()
TIDY = "\n".join(["Date" + LINES[3], *LINES[4:16]])
SAVED = {
    "as published": TEXT,
    "byte-order mark, no preamble": "\ufeff" + "\n".join(LINES[3:]),
    "padded by a spreadsheet": "\n".join(line + "," * (4 - line.count(",")) for line in LINES),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "tabs": TEXT.replace(",", "\t"),
    "lower case": TEXT.lower(),
    "an empty row": TEXT.replace("199205", "\n199205"),
    "tidied": TIDY,
    "columns reversed": "\n".join(",".join(line.split(",")[::-1]) for line in LINES),
    "a column of remarks": TIDY.replace("\n", ",remark\n") + ",remark",
    "tidied with dates": re.sub(r"1992(\d\d)", r"1992-\1-01", TIDY),
    "tidied with row numbers": "\n".join(f"{n or ''},{x}" for n, x in enumerate(TIDY.split("\n"))),
}


@pytest.mark.parametrize("way", SAVED)
def test_factors_as_people_save_them(tmp_path, way):
    factors = read_factors(save(tmp_path, SAVED[way]), "ff3")
    assert factors.index.tolist() == list(range(JANUARY, JANUARY + 12))
    np.testing.assert_allclose(factors.loc[JANUARY + 1], [0.016, -0.0025, 0.004, 0.003])


def test_factors_in_decimals_under_other_names(tmp_path):
    text = "mktrf,smb,hml,rf,dateff\n0.015,0.01,0.02,0.003,19920131\n"
    factors = read_factors(save(tmp_path, text), "ff3", "decimal")
    assert factors.loc[JANUARY].tolist() == [0.015, 0.01, 0.02, 0.003]


def test_sections_of_a_zipped_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "f.zip", "w") as archive:
        archive.writestr("F.CSV", TEXT.replace("   1.50", " -99.99").replace("   1.60", "   -999"))
    monthly, annual = read_sections(tmp_path / "f.zip")
    np.testing.assert_equal(monthly.frame["Mkt-RF"].to_numpy()[:3], [np.nan, np.nan, 1.7])
    assert (monthly.monthly, annual.monthly) == (True, False)
    assert (annual.title, annual.frame.RF[1992]) == ("Annual Factors: January-December", 3.6)


@pytest.mark.parametrize(
    ("text", "model", "cause"),
    [
        (TEXT.replace("   1.70", " -99.99"), "ff3", "lacks a value for 1992-03"),
        ("\n".join(LINES[:6] + LINES[8:]), "ff3", "lacks a value for 1992-03 to 1992-04"),
        (TEXT.replace("1.70", "oops"), "ff3", "'Mkt-RF', line 7, holds 'oops'"),
        (TEXT.replace("199203", "March"), "ff3", "line 7 has 'March' for its date"),
        (TEXT[: TEXT.index("1.70") + 3], "ff3", "line 7 has 2 cells, and its header has 5"),
        (re.sub(r"1992(\d\d)", r"199201\1", TEXT), "ff3", "Give monthly data"),
        (re.sub(r"(1|2)\.(\d\d)", r"0.0\1\2", TEXT), "ff3", "risk-free rate in .* in percent"),
        (french_text(five=True), "ff3", "five-factor file"),
        (TEXT, "ff5", "needs the monthly columns"),
        ("<html>Not found</html>", "ff3", "no header with dated rows"),
    ],
    ids=range(10),
)
def test_wrong_factor_files(tmp_path, text, model, cause):
    with pytest.raises(InputError, match=cause):
        read_factors(save(tmp_path, text), model)


def test_each_set_of_factors_has_its_own_file_and_the_market_is_the_benchmark(tmp_path):
    five = french_text(five=True).replace("-0.25", "-0.75").replace("0.30", "0.90")
    files = {"ff3": save(tmp_path, TEXT, "3.csv"), "ff5": save(tmp_path, five, "5.csv")}
    _, market, _ = read(tmp_path, stock_table(), factors=files)
    assert (market.ff3.SMB[JANUARY], market.ff5.SMB[JANUARY]) == (-0.0025, -0.0075)
    assert list(market.ff5) == ["Mkt-RF", "SMB", "HML", "RMW", "CMA"]
    assert (market.rf[JANUARY], market.benchmark[JANUARY]) == pytest.approx((0.003, 0.018))
    assert market.benchmark_name == "the Fama-French market"


def test_without_factors_the_rate_is_zero_and_the_benchmark_is_the_mean(tmp_path):
    table = stock_table()
    _, market, _ = read(tmp_path, table)
    assert market.ff3 is None
    assert (market.rf == 0).all()
    np.testing.assert_allclose(market.benchmark, table.groupby("date").ret.mean()[1:])


def test_the_last_rate_stands_in_for_a_year_and_then_the_returns_end(tmp_path):
    factors = {"ff3": save(tmp_path, french_text(months=5), "ff3.csv")}
    table = stock_table(months=20)
    panel, market, summary = read(tmp_path, table, factors=factors)
    assert (summary.last_return_month, summary.last_month) == (JANUARY + 16, JANUARY + 20)
    np.testing.assert_allclose(panel.realized[: 12 * 16], table.ret[12 : 12 * 17] - 0.003)
    assert np.isnan(panel.realized[12 * 16 :]).all()
    assert market.benchmark.index[-1] == market.ff3.index[-1] == JANUARY + 4
    stand_in, end, *_ = (text for _, text in summary.early_ends)
    assert "ends in 1992-05. That month's 0.30% stands in for 1992-06 to 1993-05" in stand_in
    assert "ends in 1993-05, and the panel's returns in 1993-08" in end
    save(tmp_path, french_text(start="2001-01"), "ff3.csv")
    assert "covers none" in refusal(tmp_path, stock_table(), factors=factors)


def benchmark(folder, text, **settings):
    path = save(folder, text)
    return read_benchmark(path, Benchmark(path=path, **settings))[0].to_dict()


def test_the_benchmark(tmp_path):
    goyal = (
        'yyyymm,Index,CRSP_SPvw\n199112,"1,417.09",NaN\n199201,"1,408.78",-0.02\n199202,4,0.01\n'
    )
    expected = {JANUARY: -0.02, JANUARY + 1: 0.01}
    assert benchmark(tmp_path, goyal) == expected
    percent = "sp;Day\n1,0;28.02.1992\n-2,0;31.01.1992\n"
    assert benchmark(tmp_path, percent, column="SP", date="day", return_unit="percent") == expected
    for text, settings, cause in [
        (percent, {"column": "sp", "date": "day"}, "benchmark.return_unit: percent"),
        (goyal, {"column": "Index"}, "not index levels"),
        (goyal, {"return_unit": "percent"}, "seems to be in decimals"),
        (goyal + "199204,4,0.01\n", {}, "lacks a value for 1992-03"),
        (goyal + "199202,4,0.03\n", {}, "different rows for one month"),
    ]:
        with pytest.raises(InputError, match=cause):
            benchmark(tmp_path, text, **settings)


@pytest.mark.parametrize(("date", "missing"), [("DATE", "."), ("observation_date", "")])
def test_the_volatility_index_is_each_months_last_value(tmp_path, date, missing):
    days = f"1992-02-03,30\n1992-01-30,17.5\n1992-01-31,{missing}\n1992-01-02,20\n"
    path = save(tmp_path, f"{date},VXOCLS\n{days}")
    index = read_volatility_index(path, VolatilityIndex(path=path))
    assert index.to_dict() == {JANUARY: 17.5, JANUARY + 1: 30}
    save(tmp_path, f"{date},VXOCLS\n{days}1992-04-01,9\n")
    with pytest.raises(InputError, match="lacks a value for 1992-03"):
        read_volatility_index(path, VolatilityIndex(path=path))


def test_an_index_file_with_several_columns_needs_one_named(tmp_path):
    path = save(tmp_path, "DATE,OPEN,CLOSE\n01/31/1992,1,2\n")
    with pytest.raises(InputError, match=r"volatility_index\.column"):
        read_volatility_index(path, VolatilityIndex(path=path))
    assert read_volatility_index(path, VolatilityIndex(path=path, column="close")).tolist() == [2]


def test_published_files(real_data):
    for path in real_data.glob("factors/*/F-F_Research_Data_Factors.csv"):
        header = next(n for n, line in enumerate(path.read_text().splitlines()) if "Mkt" in line)
        expected = pd.read_csv(path, skiprows=header, nrows=1100, index_col=0) / 100
        np.testing.assert_allclose(read_factors(path, "ff3")[:1100], expected)
    for path in real_data.glob("macro/**/V*CLS.csv"):
        daily = pd.read_csv(path, na_values=".", index_col=0, parse_dates=True).iloc[:, 0]
        index = read_volatility_index(path, VolatilityIndex(path=path))
        np.testing.assert_allclose(index, daily.resample("ME").last())
    path = real_data / "macro/PredictorData2024.csv"
    expected = pd.read_csv(path).CRSP_SPvw.dropna()
    np.testing.assert_allclose(read_benchmark(path, Benchmark(path=path))[0], expected)


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "feather", "dta", "csv"])
@pytest.mark.parametrize("names", ["french", "tidy"])
def test_factors_in_any_type_of_file(tmp_path, kind, names):
    expected = read_factors(save(tmp_path, french_text(five=True)), "ff5")
    frame = (100 * expected).round(2).astype("float32" if kind == "dta" else float)
    frame.insert(0, "date", pd.date_range("1992-01-01", periods=12, freq="MS"))
    if names == "tidy":
        frame = frame[["date"]].join(expected)
        frame.columns = ["date", "mkt_excess", "smb", "hml", "rmw", "cma", "risk_free"]
    frame, path = frame.reset_index(drop=True), tmp_path / f"factors.{kind}"
    if kind == "dta":
        frame.rename(columns={"Mkt-RF": "mktrf"}).to_stata(path, convert_dates={"date": "tm"})
    else:
        getattr(frame, {"xlsx": "to_excel"}.get(kind, f"to_{kind}"))(path)
    pd.testing.assert_frame_equal(read_factors(path, "ff5"), expected, rtol=1e-12)


def test_frenchs_file_saved_as_a_workbook(tmp_path):
    cells = pd.DataFrame([[*line.split(","), *[""] * 5][:5] for line in LINES])
    cells = cells.apply(pd.to_numeric, errors="coerce").astype(object).fillna(cells)
    cells.to_excel(tmp_path / "factors.xlsx", header=False, index=False)
    expected = read_factors(save(tmp_path, TEXT), "ff3")
    pd.testing.assert_frame_equal(read_factors(tmp_path / "factors.xlsx", "ff3"), expected)
    with pytest.raises(InputError, match="return_unit: percent"):
        read_factors(tmp_path / "factors.xlsx", "ff3", "decimal")


@pytest.mark.parametrize(
    ("header", "settings", "rate"),
    [
        ("date,a,b,ret", {"column": "ret"}, 0),
        ("date,a,b,ret", {"column": "ret", "return_kind": "excess"}, 0.003),
        ("date,location,weighting,ret", {"column": "ret"}, 0.003),
        ("date,location,weighting,ret", {"column": "ret", "return_kind": "total"}, 0),
        ("date,a,b,EM_exChina", {"column": "EM_exChina"}, 0),
        ("date,a,b,mkt_vw_exc", {"column": "mkt_vw_exc"}, 0.003),
    ],
)
def test_an_excess_benchmark_gets_the_rate_back(tmp_path, header, settings, rate):
    path = save(tmp_path, f"{header}\n199202,usa,vw,0.01\n199203,usa,vw,0.02\n", "market.csv")
    own = {"benchmark": {"path": path, **settings}}
    factors = {"ff3": save(tmp_path, TEXT, "ff3.csv")}
    market = read(tmp_path, stock_table(), factors=factors, **own)[1]
    np.testing.assert_allclose(market.benchmark, [0.01 + rate, 0.02 + rate])
    other_kind = {"return_kind": "total" if rate else "excess"}
    assert "no risk-free rate to match" in refusal(tmp_path, stock_table(), other_kind, **own)


def test_a_regions_factors_are_found_by_name(tmp_path):
    (tmp_path / "results/downloads").mkdir(parents=True)
    for count in (3, 5):
        name = tmp_path / f"results/downloads/Japan_{count}_Factors_CSV.zip"
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("Japan.csv", french_text(five=count == 5))
    _, market, summary = read(tmp_path, stock_table(), factors={"download": "Japan"})
    assert market.benchmark_name == "the Fama-French market for Japan"
    assert summary.downloads == ["Japan_3_Factors_CSV.zip", "Japan_5_Factors_CSV.zip"]


def test_published_regional_files(real_data):
    for name, model in (("Developed_3", "ff3"), ("Europe_5", "ff5"), ("Japan_5", "ff5")):
        factors = read_factors(real_data / f"factors/regions/{name}_Factors.csv", model)
        assert factors.index[0] == JANUARY - 18
    assert factors.iloc[1].tolist() == pytest.approx(
        [-0.1188, -0.0497, 0.0033, 0.0171, -0.0096, 0.0066]
    )


def test_copies_of_the_factors_with_more_columns(tmp_path):
    expected = read_factors(save(tmp_path, TEXT), "ff3")
    frame = expected.set_axis(["mktrf", "smb", "hml", "rf"], axis=1).assign(smb5=0.1, year=1992)
    frame = frame.assign(month=range(1, 13), dateff=pd.date_range("1992", periods=12, freq="BME"))
    for name in ("wrds.csv", "wrds.parquet"):
        pd.testing.assert_frame_equal(read_factors(save(tmp_path, frame, name), "ff3"), expected)
    with pytest.raises(InputError, match="two columns for RF"):
        read_factors(save(tmp_path, frame.assign(risk_free=0.003)), "ff3")
    annual = save(tmp_path, frame.assign(rf=0.048))
    with pytest.raises(InputError, match="or to be annual"):
        read_factors(annual, "ff3")
    assert read_factors(annual, "ff3", "decimal")["RF"].eq(0.048).all()
