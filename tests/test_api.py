"""The Python API gives the workflow's numbers, and plain errors."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from boundsort import api
from boundsort.analyses.paper.performance import performance
from boundsort.analyses.referee.gaps import sharpe_gaps
from boundsort.analyses.tools.sorts import run_sort
from boundsort.errors import InputError
from boundsort.months import month_name
from tests.analyses.builders import make_backtest, make_series, make_study, sort_at

BACKTEST = make_backtest(outside=True)
PANEL, ROWS = BACKTEST.panel, BACKTEST.rows


def dates(months):
    return pd.to_datetime([month_name(m) for m in months]) + pd.offsets.MonthEnd(0)


def dated(frame):
    return frame.assign(month=dates(frame.index))


DATA = pd.DataFrame(
    {
        "id": PANEL.ids[BACKTEST.stock],
        "month": dates(BACKTEST.month),
        "forecast": BACKTEST.forecast,
        "realized": BACKTEST.realized,
        **{name: getattr(PANEL, name)[ROWS] for name in ["market_cap", "price", "nyse"]},
    }
).sample(frac=1, random_state=0)
MARKET = dated(pd.DataFrame({"rf": BACKTEST.market.rf, "benchmark": BACKTEST.market.benchmark}))


@pytest.fixture(scope="module")
def bounds():
    return api.forward_half_widths(DATA)


def test_the_documented_examples_run(capsys):
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert len(names["paper"].series) == 108
    assert names["gap"].low < names["gap"].gap < names["gap"].high
    assert (names["quintiles"].positions.long_weight > 0).sum() == 12 * 40
    assert "Sharpe gap" in capsys.readouterr().out
    assert ", ".join(names["paper"].series.columns) in page


@pytest.mark.parametrize(
    "portfolio",
    [{}, {"bins": 4, "weighting": "capped_value", "breakpoints": "nyse", "min_price": 3}],
)
def test_equals_the_workflow(bounds, portfolio):
    study = make_study(models=["enet"], levels=[0.05], portfolio=portfolio)
    paper, point = (
        api.sort(bounds.sample(frac=1, random_state=1), rule, MARKET, **portfolio)
        for rule in ("paper", "point")
    )
    positions, series, _ = run_sort(BACKTEST, study.portfolio, sort_at(0.05))
    assert paper.positions.id.tolist() == PANEL.ids[positions.stock].tolist()
    assert paper.positions.long_weight.equals(positions.long_weight)
    assert paper.series.month.tolist() == dates(series.month).tolist()
    assert paper.series.drop(columns="month").equals(series.drop(columns="month"))

    market, every = BACKTEST.market, make_series([BACKTEST], study)
    table = api.performance(paper.series[::-1], ff3=dated(market.ff3), ff5=dated(market.ff5))
    expected = performance(every, market, study).query("sort == 'q5'").reset_index()
    pd.testing.assert_frame_equal(table, expected[table.columns])
    gap = api.gap_test(paper.series[::-1], point.series, draws=study.bootstrap.draws)
    assert gap == approx(sharpe_gaps(every, study).loc[0, list(gap._fields)].tolist())


def test_half_widths_and_the_three_rules_by_hand():
    residuals = pd.DataFrame(
        {"id": [1.0, 1, 2, 9], "month": [199101, 199102] * 2, "residual": [-0.3, 0.4, 0.1, 5]}
    )
    forecasts = pd.DataFrame({"id": ["3", "2", "1"], "month": "1992-01", "forecast": [5, 4, 1]})
    forecasts = forecasts.assign(forecast=forecasts.forecast / 100, realized=[0.0, 0.1, 0.5])
    table = api.half_widths(forecasts, residuals)
    assert table.id.tolist() == ["1", "2", "3"]
    assert table.half_width.tolist() == approx([0.3, 0.1, 0.2])
    assert table.lower.tolist() == approx([-0.29, -0.06, -0.15])
    assert table.pool_size.tolist() == [2, 1, 0]

    series = [api.sort(table, rule, bins=3).series for rule in ("paper", "point", "cautious")]
    legs = [rows.loc[0, ["long", "short"]].tolist() for rows in series]
    assert legs == [[0.5, 0.5], [0, 0.5], [0.1, 0.1]]
    assert series[0].long_only[0] == approx(0.5 - 0.2)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.assign(month=d.month.dt.to_period("M")),
        lambda d: d.assign(month=d.month.dt.date),
        lambda d: d.assign(month=d.month.dt.strftime("%Y-%m")),
        lambda d: d.assign(month=d.month.dt.strftime("%Y%m%d").astype(int)),
        lambda d: d.assign(month=(d.month - pd.offsets.MonthBegin()).dt.tz_localize("Asia/Tokyo")),
        lambda d: d.assign(id=d.id.astype("category")).set_axis([0] * len(d)),
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_ways_of_holding_the_same_data(bounds, change):
    frame = change(DATA)
    original = frame.copy()
    result, expected = api.sort(api.forward_half_widths(frame)), api.sort(bounds)
    assert result.series.equals(expected.series)
    assert result.positions.id.tolist() == expected.positions.id.tolist()
    assert frame.equals(original)


def test_a_month_with_no_returns_yet_has_positions_and_no_series(bounds):
    result = api.sort(bounds[bounds.month == "2009-12-31"])
    assert result.series.empty
    assert result.positions.long_weight.sum() == approx(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: api.sort(b.drop(columns=["id", "realized"])), "each of: id, realized"),
        (lambda b: api.sort(b.forecast), "data frame"),
        (lambda b: api.sort(b.head(0)), "no rows"),
        (lambda b: api.sort(pd.concat([b, b.head(1)])), r"repeats .* S\d+ in 2007-01"),
        (lambda b: api.sort(b[b.month != "2008-03-31"]), "nothing for 2008-03"),
        (lambda b: api.sort(b.assign(forecast=b.realized)), "forecast` is missing in"),
        (lambda b: api.sort(b.assign(realized="C", month="soon")), "(?s)'C'.*'soon'"),
        (lambda b: api.sort(b.assign(month=b.month.shift())), "not a date"),
        (lambda b: api.sort(b.assign(id=b.id.shift())), "no id"),
        (lambda b: api.sort(b.assign(half_width=np.inf)), "finite"),
        (lambda b: api.sort(b.assign(half_width=-1)), "negative"),
        (lambda b: api.sort(b.assign(realized=b.realized * 100)), "percent"),
        (lambda b: api.sort(b.assign(nyse=3), breakpoints="nyse"), "True or False"),
        (lambda b: api.sort(b.drop(columns="market_cap"), weighting="value"), "market_cap"),
        (lambda b: api.sort(b, market=MARKET.head(-2)), "no rf for 2009-11"),
        (lambda b: api.sort(b, "upper"), "`rule`.*'paper'"),
        (lambda b: api.sort(b, bins=1, cost=5), "(?s)`bins`.*`cost`"),
        (lambda b: api.forward_half_widths(b, level=5), "fractions"),
        (lambda b: api.forward_half_widths(b[b.month < "2008"]), "longer history"),
        (lambda b: api.half_widths(b, b.assign(residual=0.1)), "look ahead"),
        (
            lambda b: api.half_widths(b, b.head(1).assign(id="?", month="1990-01", residual=1)),
            "same ids",
        ),
        (lambda b: api.performance(api.sort(b).series, lags=-1), "`lags`"),
        (lambda b: api.gap_test(b, b, "forecast"), "one row a month"),
        (lambda b: api.gap_test(MARKET.head(30), MARKET.tail(30), "rf"), "no month in common"),
    ],
)
def test_bad_input_gets_a_plain_error(bounds, call, message):
    with pytest.raises(InputError, match=message):
        call(bounds)


def test_a_high_level_warns():
    with pytest.warns(UserWarning, match="low quantiles"):
        api.forward_half_widths(DATA, level=0.95)


@pytest.mark.parametrize("month", ["2020-01", "2020-02"])
def test_a_month_with_no_return_is_not_taken_to_have_earned_zero(month):
    months = ["2020-01", "2020-02", "2020-03"]
    bounds = pd.DataFrame({"id": [1, 2] * 3, "month": np.repeat(months, 2), "forecast": [0, 1] * 3})
    bounds["realized"] = np.where(bounds.month == month, np.nan, 0.01)
    with pytest.raises(InputError, match=f"no return at all for {month}"):
        api.sort(bounds, rule="point", bins=2)


@pytest.mark.parametrize("rate", [0.4, 0.04])
def test_a_rate_in_percent_or_by_the_year_is_refused(bounds, rate):
    with pytest.raises(InputError, match=r"`market\.rf` reaches"):
        api.sort(bounds, market=MARKET.assign(rf=rate))


def test_a_rate_that_is_really_high_is_not(bounds):
    inflated = MARKET.assign(rf=0.04, benchmark=MARKET.benchmark + 0.04)
    assert api.sort(bounds, market=inflated).series.long_short.notna().all()


@pytest.mark.parametrize(
    ("column", "setting"),
    [
        ("nyse", {"breakpoints": "nyse"}),
        ("market_cap", {"weighting": "value"}),
        ("price", {"min_price": 1}),
    ],
)
def test_a_column_that_is_empty_in_a_month_is_refused(bounds, column, setting):
    holed = bounds.assign(
        **{column: bounds[column].astype(float).mask(bounds.month == bounds.month.max())}
    )
    with pytest.raises(InputError, match=f"`bounds.{column}`, which no stock has in"):
        api.sort(holed, **setting)


def test_a_worked_case_of_jkps_sort():
    """Two countries, each cut in halves on its stocks above micro size, with caps limited to 50."""
    frame = pd.DataFrame(
        {
            "id": list("abcdefgh"),
            "sorted_within": ["JPN"] * 5 + ["KOR"] * 3,
            "forecast": [9, 5, 4, 3, 2, -1, -2, -3],
            "size_group": [1, 4, 2, 1, 0, 3, 1, 2],
            "market_cap": [5, 900, 20, 4, 1, 45, 3, 25],
        }
    ).assign(month="2000-01", cap_limit=50, realized=0.01)
    settings = {"rule": "point", "bins": 2, "weighting": "capped_value"}
    held = api.sort(frame, breakpoints="non_micro", **settings).positions.set_index("id")
    assert held.long_weight[held.long_weight > 0].to_dict() == approx(
        {"a": 0.05, "b": 0.5, "f": 0.45}
    )
    assert held.short_weight[list("cdeh")].tolist() == approx([0.4, 0.08, 0.02, 0.5])
    assert set(api.sort(frame, min_cap_percentile=20, **settings).positions.id) == set("bcfh")
