import numpy as np
import pandas as pd
import pytest

from boundsort.data.files.dates import parse_days
from boundsort.errors import InputError
from tests.data.builders import assert_same_panel, read, refusal, stock_table


def days(*values, pattern=None):
    return parse_days(pd.Index(values), pattern).astype(str).tolist()


@pytest.mark.parametrize(
    "written",
    [
        *["1992-01-31", "19920131", "199201", "1992-01", "1992m1", "31jan1992", "01/31/1992"],
        *["1/31/92", "31/01/1992", "31.01.1992", "1992/1/31", "1992M01", "01/1992", "Jan-92"],
        *["31 January 1992", "Jan 31, 1992", "31-Jan-92", "JAN1992", "31JAN1992:00:00:00"],
        *["1992-01-31 00:00:00", "1992-01-31T23:30:00-05:00", "1/31/1992 4:00 PM", " 199201.0 "],
        *[19920131, 199201, 199201.0, pd.Timestamp("1992-01-31 23:00", tz="US/Eastern")],
    ],
)
def test_spellings_of_the_end_of_january(written):
    assert days(written) == ["1992-01-31"]


@pytest.mark.parametrize(
    "written", ["1992", "199213", "1992-02-30", "soon", "", 1992.1, 33634, 384]
)
def test_what_is_no_date(written):
    assert days(written) == ["NaT"]


@pytest.mark.parametrize(
    ("written", "pattern"),
    [(33634, "excel"), (11718, "stata_days"), (384, "stata_months"), ("92_01", "%y_%m")],
)
def test_declared_formats(written, pattern):
    assert days(written, pattern=pattern) == ["1992-01-31"]


def test_one_telling_date_settles_the_order_of_all():
    assert days("02/03/1992", "01/31/1992") == ["1992-02-03", "1992-01-31"]
    assert days("02/03/1992", "31/01/1992") == ["1992-03-02", "1992-01-31"]
    assert "NaT" in days("31/01/1992", "01/31/1992")
    with pytest.raises(InputError, match="cannot be told apart"):
        days("02/03/1992")


def test_a_two_digit_year_is_not_in_the_future():
    assert days("1/31/63", "1/31/05") == ["1963-01-31", "2005-01-31"]


def test_any_day_of_the_month_serves(tmp_path):
    table = stock_table()
    early = table.date - pd.to_timedelta(np.arange(len(table)) % 28, "D")
    assert_same_panel(read(tmp_path, table.assign(date=early))[0], read(tmp_path, table)[0])


def test_ambiguous_dates_are_named_and_a_format_settles_them(tmp_path):
    table = stock_table()
    firsts = table.assign(date=table.date.dt.strftime("%m/01/%Y"))
    message = refusal(tmp_path, firsts)
    assert "day and month cannot be told apart" in message
    assert '"%m/%d/%Y"' in message
    settled = read(tmp_path, firsts, {"date_format": "%m/%d/%Y"})[0]
    assert_same_panel(settled, read(tmp_path, table)[0])
