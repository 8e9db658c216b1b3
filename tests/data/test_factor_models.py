import numpy as np
import pandas as pd
import pytest

from boundsort.data.downloads import downloads_used
from boundsort.study.conflicts import unasked_us_factors
from tests.data.builders import JANUARY, french_text, read, refusal, save, stock_table, table_study

DATES = pd.date_range("1992-01-31", periods=12, freq="ME")
FACTORS = pd.DataFrame(np.random.default_rng(0).normal(0, 3, (12, 2)).round(2), columns=["A", "B"])
WIDE = FACTORS.assign(date=DATES)
LONG = WIDE.melt("date", var_name="name", value_name="ret").eval("ret = ret / 100")


def as_french(frame):
    rows = [f"{d:%Y%m}  ,{v:7.2f}" for d, v in zip(DATES, frame["A"], strict=True)]
    notes = ["Made by a test, from six portfolios.", "", "Missing data are -99.99 or -999.", ""]
    return "\r\n".join([*notes, ",A   ", *rows, "", "Annual Factors:", ",A", "1992,  9.00", ""])


def settings(folder, content, name="more.csv", **keys):
    model = {"path": save(folder, content, name), **keys}
    return {
        "factors": {"ff3": save(folder, french_text(), "ff3.csv")},
        "factor_models": {"m": model},
    }


@pytest.mark.parametrize(
    ("content", "keys", "columns"),
    [
        (WIDE, {}, "A B"),
        (WIDE.assign(RF=0.3, A=WIDE.A), {"return_unit": "percent"}, "A B"),
        ((FACTORS / 100).assign(date=DATES), {}, "A B"),
        (WIDE.assign(stocks=500), {"columns": ["b", "A"]}, "B A"),
        (WIDE.rename(columns={"date": "when"}), {"date": "when"}, "A B"),
        (WIDE.to_csv(sep=";", decimal=",", index=False), {}, "A B"),
        (FACTORS.assign(year=1992, month=DATES.month, R_F=0.3), {}, "A B"),
        (FACTORS.assign(Year=1992, Month=DATES.month), {"name": "q.parquet"}, "A B"),
        (FACTORS.assign(year=1992, month=DATES), {"date": "month"}, "A B"),
        (LONG.assign(location="usa", n_factors=7).iloc[::-1], {}, "A B"),
        (LONG, {"columns": "B", "name": "long.parquet"}, "B"),
        (as_french(FACTORS), {}, "A"),
    ],
)
def test_every_shape_gives_the_same_factors(tmp_path, content, keys, columns):
    market = read(tmp_path, stock_table(), **settings(tmp_path, content, **keys))[1]
    expected = FACTORS[columns.split()].set_axis(range(JANUARY, JANUARY + 12)) / 100
    pd.testing.assert_frame_equal(market.factor_models["m"], expected, check_index_type=False)


def test_adds_to_joins_the_months_that_both_have(tmp_path):
    _, market, summary = read(
        tmp_path, stock_table(), **settings(tmp_path, WIDE[2:], adds_to="ff3")
    )
    assert summary.factor_models == {
        "m": (["Mkt-RF", "SMB", "HML", "A", "B"], JANUARY + 2, JANUARY + 11)
    }
    assert market.factor_models["m"].iloc[0].tolist() == pytest.approx(
        [0.017, -0.0025, 0.004, *FACTORS.iloc[2] / 100]
    )


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        (WIDE, {"columns": ["C"]}, "has no factor c. It has: A, B."),
        (WIDE, {"return_unit": "decimal"}, "Set `return_unit: percent`"),
        (WIDE.eval("A = A / 100"), {}, "B seems to be in percent, or no return, and A in decimals"),
        (WIDE.assign(stocks=500), {}, "stocks is too large"),
        (WIDE.drop(index=4), {}, "lacks a value for 1992-05"),
        (WIDE, {"adds_to": "ff5"}, "adds to ff5, which `factors` lacks"),
        (WIDE.rename(columns={"A": "smb"}), {"adds_to": "ff3"}, "smb, which ff3 has too"),
        (pd.concat([LONG, LONG.eval("ret = ret * 2")]), {}, "one location and one weighting"),
        (FACTORS.assign(year=1992, month=DATES.month + 1), {}, "must run from 1 to 12"),
    ],
)
def test_a_file_that_is_unclear_is_refused(tmp_path, content, keys, words):
    assert words in refusal(tmp_path, stock_table(), **settings(tmp_path, content, **keys))


def test_momentum_is_of_the_studys_region(tmp_path):
    def study(factors):
        more = {"mom": {"download": "momentum"}}
        return table_study(save(tmp_path, stock_table()), factors=factors, factor_models=more)

    for region, name in {"us": "F-F_Momentum_Factor", "japan": "Japan_Mom_Factor"}.items():
        assert f"{name}_CSV.zip" in [
            path.name for path in downloads_used(study({"download": region}))
        ]
    assert "would be American" in next(unasked_us_factors(study(None), ["JPN"]))


@pytest.mark.parametrize(
    ("file", "factor", "month", "value", "count"),
    [
        ("layout_2025/F-F_Momentum_Factor.csv", "Mom", "1927-02", -0.015, 1),
        ("regions/Japan_MOM_Factor.csv", "WML", "1990-12", -0.0804, 1),
        ("others/q5_factors_monthly_2023.csv", "R_ROE", "1967-02", 0.035399, 5),
        ("others/jkp_usa_themes.csv", None, None, None, 13),
        ("regions/Europe_5_Factors.csv", None, None, None, 5),
    ],
)
def test_the_published_files(tmp_path, real_data, file, factor, month, value, count):
    more = {"m": {"path": real_data / "factors" / file}}
    frame = read(tmp_path, stock_table(), factor_models=more)[1].factor_models["m"]
    assert frame.shape[1] == count
    assert 0.003 < frame.abs().median().mean() < 0.04
    if factor:
        assert frame.at[np.datetime64(month).astype(int), factor] == pytest.approx(value)
