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
        (re.sub(r"(\d)\.(\d\d)", r"0.0\1\2", TEXT), "ff3", "return_unit: decimal"),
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


def test_factors_that_end_early_end_the_returns_but_not_the_panel(tmp_path):
    factors = {"ff3": save(tmp_path, french_text(months=5), "ff3.csv")}
    panel, _, summary = read(tmp_path, stock_table(), factors=factors)
    assert (summary.last_return_month, summary.last_month) == (JANUARY + 4, JANUARY + 8)
    assert np.array_equal(np.isnan(panel.realized), panel.month > JANUARY + 4)
    assert summary.spans["rf"] == (JANUARY, JANUARY + 4)
    assert (
        "risk-free rate ends in 1992-05, and the panel's returns in 1992-08"
        in summary.early_ends[0][1]
    )
    save(tmp_path, french_text(start="2001-01"), "ff3.csv")
    assert "covers none" in refusal(tmp_path, stock_table(), factors=factors)


def benchmark(folder, text, **settings):
    path = save(folder, text)
    return read_benchmark(path, Benchmark(path=path, **settings)).to_dict()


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
    np.testing.assert_allclose(read_benchmark(path, Benchmark(path=path)), expected)
