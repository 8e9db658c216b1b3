"""What the check says about the data."""

import numpy as np
import pandas as pd

from boundsort.data.checks.description import describe
from boundsort.data.summary import Summary
from tests.data.builders import french_text, read, refusal, save, stock_table

TABLE = """id,date,ret,x,name
A,199201,0.01,1,a
B,199201,0.02,,b
B,199201,0.02,,b
A,199202,0.03,5,a
"""


def test_the_check_of_a_worked_table(tmp_path):
    summary = read(tmp_path, TABLE, factors={"ff3": save(tmp_path, french_text(), "ff3.csv")})[2]
    assert Summary.model_validate_json(summary.model_dump_json()) == summary
    sections = dict(describe(summary))
    assert sections["Panel"] == [
        "3 stock-months of 2 stocks (table layout).",
        "Holding months 1992-02 to 1992-03, with returns to 1992-02.",
        "Stocks in a month: 2 at the median, from 1 (1992-03) to 2 (1992-02).",
        "Stock-months with no return: 1 (50.0%).",
    ]
    assert sections["Features"] == ["Characteristics in use (1), and the share missing: x 33.3%."]
    assert sections["Columns ignored"] == ["name: it holds text, such as 'a'"]
    assert sections["Rows dropped"] == ["1: repeats of an identical row"]
    assert sections["Which features go with which return"] == [
        "Stock A, as known at the end of 1992-01: x = 1.",
        "They are paired with its realised excess return over 1992-02: 0.027, "
        "which is 0.03 less a risk-free rate of 0.003.",
    ]
    assert "Warnings" not in sections


def test_survivorship(tmp_path):
    table = stock_table(stocks=20, months=60)
    (warning,) = read(tmp_path, table)[2].warnings
    assert warning.startswith("Survivorship: 0 of 20 stocks leave")
    assert not read(tmp_path, table[(table.id > "S03") | (table.date < "1994")])[2].warnings


def test_returns_that_follow_another_months_market(tmp_path):
    table = stock_table(months=48)
    market = pd.Series(np.random.default_rng(1).normal(0, 0.05, 48), table.date.unique())
    path = save(tmp_path, market.rename("index").to_csv(), "benchmark.csv")
    table["ret"] += table.date.map(market)
    benchmark = {"path": path, "column": "index"}
    read(tmp_path, table, benchmark=benchmark)
    late = {"return_timing": "next_month"}
    assert "dated a month late" in refusal(tmp_path, table, late, benchmark=benchmark)


def test_outside_forecasts_that_know_the_return(tmp_path):
    table = stock_table(months=15)
    path = save(tmp_path, table.rename(columns={"ret": "forecast"}), "outside.csv")
    outside = {"last": {"path": path, "dated_by": "month_before"}}
    read(tmp_path, table, outside_forecasts=outside)
    outside["last"]["dated_by"] = "holding_month"
    assert "look-ahead" in refusal(tmp_path, table, outside_forecasts=outside)
    read(tmp_path, table, {"vouch_for": "last"}, outside_forecasts=outside)
