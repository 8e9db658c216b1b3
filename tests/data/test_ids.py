import numpy as np
import pandas as pd
import pytest

from boundsort.data.ids import locate
from tests.data.builders import assert_same_panel, read, refusal, stock_table


def with_ids(ids):
    return stock_table(stocks=len(ids)).assign(id=list(ids) * 8)


@pytest.mark.parametrize("name", ["panel.csv", "panel.parquet"])
@pytest.mark.parametrize(
    "ids", [["001690", "INF", "NA", "NAN", "TRUE"], ["001690", "1690", "2"], ["1E5", "=1+1", "é"]]
)
def test_text_is_kept_as_written(tmp_path, ids, name):
    assert read(tmp_path, with_ids(ids), name=name)[0].ids.tolist() == ids


@pytest.mark.parametrize(
    ("ids", "name", "expected"),
    [
        ([9, 10, 100], "panel.csv", [10, 100, 9]),
        ([9, 10, 100], "panel.parquet", [10, 100, 9]),
        ([9.0, 10.0, 100.0], "panel.parquet", [10, 100, 9]),
        (["9", "10", "100"], "panel.parquet", ["10", "100", "9"]),
        ([2**53 + 1, 2**53, 1], "panel.csv", [1, 2**53, 2**53 + 1]),
    ],
)
def test_ids_keep_their_type_and_are_ordered_as_text(tmp_path, ids, name, expected):
    found = read(tmp_path, with_ids(ids), name=name)[0].ids.tolist()
    assert found == expected
    assert type(found[0]) is type(expected[0])


def test_rows_are_found_across_types():
    text, months = np.array(["001690", "7.0", "7.0", "X"], object), np.array([-5, 3, 4, 3])
    numbers = np.array([7, 1690, 7, 8])
    assert locate(numbers, np.array([4, -5, 5, 3]), text, months).tolist() == [2, 0, -1, -1]
    assert locate(text, months, numbers, np.array([4, -5, 5, 3])).tolist() == [1, -1, 0, -1]


def test_ids_that_differ_only_in_zeros_stay_apart():
    ids, months = np.array(["01", "1"], object), np.array([0, 0])
    assert locate(ids, months, ids[::-1], months).tolist() == [1, 0]


def test_ids_that_gain_a_decimal_point_midway_are_the_same_stocks(tmp_path):
    table = stock_table(stocks=20).assign(id=lambda t: t.id.str.replace("S", "100"))
    clean = read(tmp_path, table)[0]
    table.loc[(table.index > 80) & (table.index % 2 == 0), "id"] += ".0"
    assert_same_panel(read(tmp_path, table)[0], clean)


@pytest.mark.parametrize(("usual", "other"), [("S03", "s03"), ("001690", "1690")])
def test_two_spellings_of_one_stock_are_shown(tmp_path, usual, other):
    table = stock_table().replace({"S03": usual})
    table.loc[27, "id"] = other
    assert f"'{usual}' and '{other}'" in refusal(tmp_path, table)
    assert len(read(tmp_path, table, {"exact_ids": True})[0].ids) == 13
    joined = pd.concat(
        [stock_table()[:48].replace({"S03": usual}), stock_table()[36:].replace({"S03": other})]
    )
    assert f"'{usual}' and '{other}'" in refusal(tmp_path, joined)
    # Two that trade side by side are two.
    assert len(read(tmp_path, stock_table().replace({"S03": usual, "S04": other}))[0].ids) == 12
