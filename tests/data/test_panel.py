"""The `table` layout's timing, and the checks that all layouts share."""

import numpy as np
import pandas as pd
import pytest

from boundsort.data import assemble
from tests.data.builders import (
    JANUARY,
    assert_same_panel,
    french_text,
    read,
    refusal,
    save,
    stock_table,
)

WORKED = """id,date,ret,x
A,1992-01-31,0.01,1
B,1992-01-31,0.02,3
A,1992-02-28,0.03,5
A,1992-03-31,0.04,7
B,1992-03-31,0.05,6
"""


@pytest.fixture
def table():
    return stock_table()


@pytest.mark.parametrize(
    ("timing", "kind", "realized"),
    [
        ("own_month", "total", [0.027, np.nan, 0.037, np.nan, np.nan]),
        ("own_month", "excess", [0.03, np.nan, 0.04, np.nan, np.nan]),
        ("next_month", "total", [0.007, 0.017, 0.027, 0.037, 0.047]),
    ],
)
def test_a_row_is_held_in_the_next_month_and_no_return_is_borrowed(
    tmp_path, timing, kind, realized
):
    factors = {"ff3": save(tmp_path, french_text(), "ff3.csv")}
    panel, *_ = read(
        tmp_path, WORKED, {"return_timing": timing, "return_kind": kind}, factors=factors
    )
    assert panel.ids[panel.stock].tolist() == ["A", "B", "A", "A", "B"]
    assert (panel.month - JANUARY).tolist() == [1, 1, 2, 3, 3]
    assert panel.features[:, 0].tolist() == [-1, 1, 0, 1, -1]
    np.testing.assert_allclose(panel.realized, realized)


def test_nothing_in_a_month_depends_on_later_rows(tmp_path, table):
    whole, early = read(tmp_path, table)[0], read(tmp_path, table[table.date < "1992-05"])[0]
    np.testing.assert_equal(whole.features[whole.rows(JANUARY, JANUARY + 4)], early.features)


def test_ranking_in_groups_changes_nothing(tmp_path, table, monkeypatch):
    panel, _, summary = read(tmp_path, table)
    monkeypatch.setattr(assemble, "GROUP_BYTES", 500)
    monkeypatch.setattr(assemble, "JOIN_ROWS", 7)
    grouped, _, grouped_summary = read(tmp_path, table)
    assert_same_panel(grouped, panel)
    assert grouped_summary == summary


def test_weights_screens_and_industries_come_from_the_month_before(tmp_path):
    table = pd.DataFrame(
        {"id": ["A", "B", "C"] * 2, "date": [199201] * 3 + [199202] * 3, "ret": 0.01}
        | {"x": [1, 3, 3, 2, 1, 1], "cap": [10, 0, None, 7, 8, 9], "prc": [-5, 6, 7, 1, 2, 3]}
        | {"exchcd": [1, 3, None, 2, 1, 1], "sic": [20, None, 10, 20, 20, 10]}
    )
    columns = {"market_cap": "CAP", "price": "prc", "exchange": "exchcd", "industry": "sic"}
    panel, _, summary = read(tmp_path, table, {"columns": columns}, industry_dummies=True)
    assert panel.feature_names == ["x"]
    np.testing.assert_equal(panel.market_cap[:3], [10, np.nan, np.nan])
    assert panel.price[:3].tolist() == [5, 6, 7]
    assert panel.nyse[:3].tolist() == [True, False, False]
    assert (panel.industry[:3].tolist(), panel.industry_labels) == ([1, -1, 0], ["10", "20"])
    assert (summary.attributes, summary.industries) == (["market_cap", "price", "nyse"], 2)
    assert "nyse_codes" in refusal(tmp_path, table, {"columns": columns, "nyse_codes": 11})
    assert "columns.industry" in refusal(tmp_path, table, industry_dummies=True)
    unknown = table.assign(sic=None)
    assert "industry" in refusal(tmp_path, unknown, {"columns": columns}, industry_dummies=True)


def test_a_market_cap_is_a_feature_only_if_listed_and_a_regressor_either_way(tmp_path, table):
    settings = {"columns": {"market_cap": "size"}}
    listed = read(tmp_path, table, settings | {"features": ["VALUE", "size"]})[0]
    unlisted = read(tmp_path, table, settings, rank_changes={"size": "SIZE"})[0]
    assert (listed.feature_names, unlisted.feature_names) == (["size", "value"], ["value"])
    np.testing.assert_equal(unlisted.regressors["size"], listed.features[:, 0])


def test_every_column_left_out_has_its_reason(tmp_path, table):
    table = table.assign(name="Firm " + table.id, blank=np.nan, endless=np.inf, flag=table.ret > 9)
    panel, _, summary = read(tmp_path, table.to_csv(), {"exclude": "Size"})
    assert panel.feature_names == ["blank", "endless", "flag", "value"]
    assert summary.missing_by_feature["blank"] == summary.missing_by_feature["endless"] == 1
    reasons = {"name": "text, such as 'Firm S00'", "size": "exclude", "Unnamed: 0": "row numbers"}
    assert list(summary.ignored) == list(reasons)
    assert all(reason in summary.ignored[name] for name, reason in reasons.items())


def test_an_infinite_feature_is_missing(tmp_path, table):
    infinite, missing = (
        table.assign(value=table.value.mask(table.value > 1, x)) for x in (np.inf, np.nan)
    )
    assert_same_panel(read(tmp_path, infinite)[0], read(tmp_path, missing)[0])


@pytest.mark.parametrize("words", [1, 70])
@pytest.mark.parametrize("features", ["all", ["value"]])
def test_a_stray_word_is_an_error(tmp_path, table, features, words):
    table["value"] = table.value.astype(object)
    table.loc[13 : 12 + words, "value"] = "pending"
    message = refusal(tmp_path, table, {"features": features})
    assert "column 'value', row 15 (S01, 1992-02-29), holds 'pending'" in message


def test_a_repeated_stock_month(tmp_path, table):
    summary = read(tmp_path, pd.concat([table, table[13:14]]))[2]
    assert (summary.rows, summary.dropped) == (96, {"repeats of an identical row": 1})
    for column in ("ret", "value"):
        different = pd.concat([table, table[13:14].assign(**{column: 0.5})])
        assert "Stock S01 has more than one row for 1992-02" in refusal(tmp_path, different)


def test_returns_in_percent(tmp_path, table):
    percent, declared = table.assign(ret=table.ret * 100), {"return_unit": "percent"}
    assert "`panel.return_unit: percent`" in refusal(tmp_path, percent)
    assert "`panel.return_unit: percent`" in refusal(tmp_path, percent, {"return_kind": "excess"})
    assert "seem to be decimals" in refusal(tmp_path, table, declared)
    for written in (percent, table.assign(ret=table.ret.map("{:.2%}".format))):
        realized = read(tmp_path, written, declared)[0].realized
        np.testing.assert_allclose(realized[:84], table.ret[12:])


def test_only_an_excess_return_may_lie_below_minus_one(tmp_path, table):
    table.loc[13, "ret"] = -1.003
    message = refusal(tmp_path, table)
    assert "Stock S01 has a return of -100.3% in 1992-02" in message
    assert "return_kind" in message
    assert read(tmp_path, table, {"return_kind": "excess"})[0].realized[1] == -1.003
    table.loc[13, "ret"] = -99
    assert "`missing`" in refusal(tmp_path, table, {"return_kind": "excess"})
    assert np.isnan(read(tmp_path, table, {"missing": -99})[0].realized[1])
    table.loc[13, "ret"] = -1
    assert read(tmp_path, table)[0].realized[1] == -1


@pytest.mark.parametrize(("slope", "leaks"), [(0.3, True), (-0.3, True), (0.15, False)])
def test_a_leak_is_an_error_unless_vouched_for(tmp_path, slope, leaks):
    table = stock_table(stocks=100, months=30)
    table["Hint"] = np.random.default_rng(1).normal(size=len(table))
    table["Hint"] += slope * table.groupby("id").ret.shift(-1) / 0.1
    if leaks:
        assert "'Hint' looks like a look-ahead leak" in refusal(tmp_path, table)
    assert "Hint" in read(tmp_path, table, {"vouch_for": ["hint"] * leaks})[0].feature_names


def test_the_wrong_timing_shows_as_a_leak(tmp_path, table):
    message = refusal(tmp_path, table.assign(mom1m=table.ret), {"return_timing": "next_month"})
    assert "'mom1m' looks like a look-ahead leak" in message
    assert "return_timing" in message


def test_a_month_without_stocks_or_without_returns(tmp_path, table):
    april = table.date.dt.month == 4
    assert "no stocks in 1992-04." in refusal(tmp_path, table[~april])
    no_returns = table.assign(ret=table.ret.mask(april))
    assert "No stock has a return in 1992-04." in refusal(tmp_path, no_returns)
    assert "No row of the panel is followed" in refusal(tmp_path, table.assign(ret=np.nan))


def test_the_panel_starts_with_its_returns(tmp_path, table):
    summary = read(tmp_path, table.assign(ret=table.ret.mask(table.date < "1992-04")))[2]
    assert summary.first_month == JANUARY + 3
    assert summary.dropped == {"before the first month with any return": 24}


def test_unknown_columns_suggest_the_nearest(tmp_path, table):
    message = refusal(tmp_path, table, {"features": ["valeu"]}, rank_changes={"size": "sise"})
    assert "Did you mean 'value'?" in message
    assert "Did you mean 'size'?" in message
    assert "no features" in refusal(tmp_path, table, {"exclude": ["value", "size"]})


def test_all_causes_are_named_at_once(tmp_path, table):
    table = table.assign(ret=table.ret * 100, lead=table.groupby("id").ret.shift(-1))
    table = pd.concat([table[table.date.dt.month != 4], table[:1].assign(size="big")])
    factors = {"ff3": save(tmp_path, french_text().replace("   1.70", " -99.99"), "ff3.csv")}
    message = refusal(tmp_path, table, factors=factors)
    for cause in ["'big'", "percent", "more than one row", "no stocks", "leak", "for 1992-03"]:
        assert cause in message


@pytest.mark.parametrize(
    ("code", "unit", "cases"),
    [
        (999, 1, 1),
        (999, 1, 15),
        (99.99, 1, 5),
        (1e6, 1, 5),
        (999, 100, 15),
        (-66, 100, 15),
        (-99.99, 100, 9),
    ],
)
def test_a_code_among_the_returns_is_refused(tmp_path, code, unit, cases):
    table, panel = stock_table(100, 30), {"return_unit": "percent" if unit == 100 else "decimal"}
    table["ret"] *= unit
    table.loc[200 : 199 + cases, "ret"] = code
    table = table.astype({"ret": "float32"})
    assert f"List {code:.12g} under `panel.missing`" in refusal(tmp_path, table, panel, "p.parquet")
    assert np.isnan(read(tmp_path, table, panel | {"missing": code})[0].realized[100])
    real = read(tmp_path, table, panel | {"not_missing": code})[0].realized[100]
    assert real == pytest.approx(code / unit)


def test_real_extremes_stay(tmp_path):
    table = stock_table(100, 30)
    extremes = [
        9,
        9,
        9,
        11,
        11,
        12.5,
        24,
        99,
        161.3,
        *[3] * 20,
        *[-1] * 20,
        *[-0.3] * 20,
        *[-0.55] * 9,
    ]
    table.loc[100 : 99 + len(extremes), "ret"] = extremes
    table["percentile"] = np.arange(len(table)) * 7 % 99 + 1
    assert read(tmp_path, table)[0].realized[: len(extremes)].tolist() == extremes


@pytest.mark.parametrize("code", [-999, -99.99, 99])
def test_a_code_in_a_feature_is_refused(tmp_path, table, code):
    table.loc[[20, 30], "value"] = code
    assert f"{code} stands far from the other values of value" in refusal(tmp_path, table)
    assert read(tmp_path, table, {"missing": code})[2].missing_by_feature["value"] > 0


@pytest.mark.parametrize("code", [999, 99, 9.99])
def test_a_code_from_which_the_rate_was_subtracted(tmp_path, code):
    table = stock_table(100, 30)
    table.loc[200:214, "ret"] = code - np.linspace(0.001, 0.005, 15)
    assert "(cases in all: 15). Those are all nearly" in refusal(tmp_path, table)
    read(tmp_path, table, {"not_missing": code})


def test_several_codes_in_one_feature(tmp_path, table):
    table.loc[[20, 30, 40], "value"] = -99, -88, -77
    assert refusal(tmp_path, table).count("looks like a code") == 3
