import pytest

from boundsort.data.years import choose_years, year_warnings
from boundsort.errors import InputError
from tests.data.builders import french_text, read, save, stock_table, table_study

WINDOW = {"train_years": 1, "validation_years": 1}


def years(folder, table, factors=None, **window):
    settings = {"factors": factors and {"ff3": save(folder, factors, "factors.csv")}}
    summary = read(folder, table, **settings)[2]
    study = table_study(folder / "panel.csv", window=WINDOW | window, **settings)
    chosen = choose_years(study, summary)
    return chosen, year_warnings(study, summary, chosen)


def test_rows_from_january_to_december_allow_the_next_year(tmp_path):
    assert years(tmp_path, stock_table(months=48)) == ([1994, 1995, 1996], [])


def test_rows_from_february_lose_a_year(tmp_path):
    table = stock_table(months=47).query("date > '1992-02'")
    assert years(tmp_path, table)[0] == [1995]
    with pytest.raises(InputError, match=r"(?s)needs rows from 1992-01.*possible are 1995"):
        years(tmp_path, table, first_test_year=1994)


def test_factors_that_end_in_november_do_not_hold_back_january(tmp_path):
    chosen, (stand_in, *_) = years(tmp_path, stock_table(months=48), french_text(months=47))
    assert chosen == [1994, 1995, 1996]
    assert "stands in for 1995-12" in stand_in


def test_a_rate_that_has_long_ended_serves_no_window(tmp_path):
    table, factors = stock_table(months=48), french_text(months=34)
    chosen, (*_, why) = years(tmp_path, table, factors)
    assert chosen == [1994, 1995]
    assert "lacks 1995-11 to 1995-12" in why
    with pytest.raises(InputError, match="lacks 1995-11 to 1995-12"):
        years(tmp_path, table, factors, last_test_year=1996)


def test_a_window_that_the_data_cannot_fill(tmp_path):
    with pytest.raises(InputError, match="No test year is possible"):
        years(tmp_path, stock_table(months=48), train_years=20)


def test_fewer_stocks_than_bins_is_said(tmp_path):
    (warning,) = years(tmp_path, stock_table(stocks=9, months=35))[1]
    assert "fewer stocks than the 10 bins in 1994-01 to 1994-12" in warning
