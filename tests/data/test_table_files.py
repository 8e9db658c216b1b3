"""The same table, saved in many ways, gives the same panel or a message that names the cause."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.files import file_types, table_file
from boundsort.data.files.table_file import TableFile
from boundsort.errors import InputError
from tests.data.builders import assert_same_panel, read, refusal, save, stock_table, table_study

TABLE = stock_table()
TEXT = TABLE.to_csv(index=False)
LINES = TEXT.splitlines(keepends=True)


def inserted(line):
    return "".join([*LINES[:20], line, *LINES[20:]])


def formatted(column, spelling, **options):
    return TABLE.assign(**{column: TABLE[column].map(spelling)}).to_csv(index=False, **options)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(tmp_path_factory.mktemp("clean"), TABLE, name="panel.parquet")[0]


SAVED = {
    "plain": TEXT,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "bars": TABLE.to_csv(index=False, sep="|"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "header case and spaces": TEXT.replace(LINES[0], "ID, Date ,RET,Value,SIZE\n"),
    "byte-order mark": "\ufeff" + TEXT,
    "mixed line ends": TEXT.replace("\n", "\r\n", 9),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "empty rows": inserted("\n,,,,\n   \n") + ",,,,\n\n",
    "title": "My stocks, monthly\n\n" + TEXT,
    "title padded by a spreadsheet": "My stocks,,,,\nSaved,2020-01-01,,,\n,,,,\n" + TEXT,
    "separator line": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "trailing separators": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "spaces after separators": TEXT.replace(",", ", "),
    "rows and columns reordered": TABLE.sample(frac=1, random_state=0).iloc[:, ::-1],
    "pandas' row numbers": TABLE.to_csv(),
    "R's row numbers": TABLE.to_csv(quoting=1),
    "R's row names with no header": TABLE.to_csv(index_label=False),
    "named row numbers": TABLE.assign(n=np.arange(1, 97)),
    "row numbers of a subset": TABLE.assign(X=np.arange(96) * 3 + 7),
    "thousands commas": formatted("size", "{:,.1f}".format),
    "currency": formatted("size", "${:,.2f}".format),
    "thousands points": formatted(
        "size", lambda x: f"{x:,.1f}".translate(str.maketrans(",.", ".,")), sep=";", decimal=","
    ),
    "percent signs": formatted("ret", "{:.2%}".format),
    "negatives in brackets": formatted("ret", lambda x: f"({-x})" if x < 0 else x),
    "typographic minus": formatted("ret", lambda x: str(x).replace("-", "\N{MINUS SIGN}")),
    "an identical row twice": inserted(LINES[5]),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_people_save_it(tmp_path, clean, way):
    assert_same_panel(read(tmp_path, SAVED[way])[0], clean)


WRITERS = {
    "p.csv.gz": lambda path: TABLE.to_csv(path),
    "p.csv.bz2": lambda path: TABLE.to_csv(path),
    "p.csv.xz": lambda path: TABLE.to_csv(path),
    "p.zip": lambda path: TABLE.to_csv(path),
    "P.CSV": lambda path: TABLE.to_csv(path),
    "p.feather": TABLE.to_feather,
    "p.dta": TABLE.to_stata,
    "monthly.dta": lambda path: TABLE.to_stata(path, convert_dates={"date": "tm"}, version=118),
    "p.xlsx": lambda path: TABLE.to_excel(path, startrow=2),
    "indexed.parquet": TABLE.set_index(["id", "date"]).to_parquet,
    "shuffled.parquet": TABLE.sample(frac=1, random_state=0).to_parquet,
    "periods.parquet": TABLE.assign(date=TABLE.date.dt.to_period("M")).to_parquet,
    "zoned.parquet": TABLE.assign(date=TABLE.date.dt.tz_localize("Asia/Tokyo")).to_parquet,
    "days.parquet": TABLE.assign(date=TABLE.date.dt.date).astype({"id": "category"}).to_parquet,
    "text.parquet": TABLE.astype(str).to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_file_types(tmp_path, clean, name):
    WRITERS[name](tmp_path / name)
    assert_same_panel(read_study_data(table_study(tmp_path / name))[0], clean)


def test_many_batches_give_what_one_does(tmp_path, clean, monkeypatch):
    monkeypatch.setattr(file_types, "BATCH_BYTES", 400)
    monkeypatch.setattr(file_types, "BATCH_ROWS", 7)
    assert_same_panel(read(tmp_path, SAVED["decimal commas"])[0], clean)
    assert_same_panel(read(tmp_path, TABLE, name="panel.parquet")[0], clean)
    assert "row 98 " in refusal(tmp_path, TEXT + "S99,1992-08-31,0.1,oops,3\n")


def test_keys_settle_what_is_not_detected(tmp_path, clean):
    text = "a b c d e\n" + TEXT.replace(",", " ")
    keys = {"separator": "space", "header_line": 2}
    assert "`header_line` or `separator`" in refusal(tmp_path, text)
    assert_same_panel(read(tmp_path, text, keys)[0], clean)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_and_then_read(tmp_path, encoding):
    path = tmp_path / "panel.csv"
    path.write_text(TEXT.replace("S00", "Nestlé"), encoding)
    with pytest.raises(InputError, match=f"encoding.*{encoding}"):
        read_study_data(table_study(path))
    assert "Nestlé" in read_study_data(table_study(path, {"encoding": encoding}))[0].ids


def test_a_comma_that_could_be_either_mark(tmp_path):
    path = save(tmp_path, "date;x\n1992-01;1,234\n1992-02;5,678\n")
    with pytest.raises(InputError, match=r"'1,234'.*panel\.decimal"):
        TableFile(path).read("date", maybe_numbers=["x"])
    for mark, first in [(",", 1.234), (".", 1234)]:
        form = table_study(path, {"decimal": mark}).panel
        assert TableFile(path, form).read("date", numbers=["x"]).numbers["x"][0] == first


@pytest.mark.parametrize("word", ["", "NA", "NaN", ".", ".a", "#N/A", "null", "-999", "none here"])
def test_missing_numbers(tmp_path, word):
    path = save(tmp_path, f"date,x\n1992-01,{word}\n1992-02,2.5\n")
    form = table_study(path, {"missing": ["-999.0", "None here"]}).panel
    values = TableFile(path, form).read("date", numbers=["x"]).numbers["x"]
    np.testing.assert_equal(values, [np.nan, 2.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (LINES[0], "no rows"),
        ("x" * 200_000, "cannot be read"),
        (LINES[0] + ",,,,\n", "no rows"),
        (TEXT + "S99,1992-08-3", "Row #98: Expected 5 columns, got 2"),
        (inserted("S99,1992-01-31,0.1,1,2,3\n"), "Row #21: Expected 5 columns, got 6"),
        (inserted(",1992-01-31,0.1,1,2\n"), "'id', row 21 (1992-01-31), is empty"),
        (TEXT + "Total,,0.1,1,2\n", "'date', row 98 (Total), is empty"),
        (inserted("S99,1992-02-30,0.1,1,2\n"), "row 21 (S99, 1992-02-30), holds '1992-02-30'"),
        (TEXT.replace("size", "VALUE"), "several columns called"),
        (TEXT.replace("ret", "rets"), "no column 'ret'. Did you mean 'rets'?"),
    ],
    ids=range(11),
)
def test_a_broken_table_is_refused(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


@pytest.mark.parametrize("name", ["p.parquet", "p.feather", "p.dta", "p.xlsx", "p.csv.gz", "p.zip"])
def test_a_file_of_another_type_is_refused(tmp_path, name):
    assert "cannot be read" in refusal(tmp_path, TEXT, name=name)


def test_a_cut_off_archive_and_one_with_two_files_are_refused(tmp_path):
    (tmp_path / "p.csv.gz").write_bytes(
        gzip.compress((TEXT + "".join(LINES[1:]) * 9).encode())[:-30]
    )
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("a.csv", TEXT)
        archive.writestr("b.csv", TEXT)
    for name, cause in [("p.csv.gz", "cannot be read"), ("p.zip", "holds 2 files")]:
        with pytest.raises(InputError, match=cause):
            read_study_data(table_study(tmp_path / name))


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table_file, "MOST_VALUES", 400)
    assert "the limit is 400 values" in refusal(tmp_path, TABLE)


def test_a_workbook_gives_its_monthly_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"yyyy": [1992]}).to_excel(book, sheet_name="Annual", index=False)
        monthly = pd.DataFrame({"yyyymm": [199201, 199202], "x": [0.0123456789, np.nan]})
        monthly.to_excel(book, sheet_name="Monthly", index=False)
    rows = TableFile(tmp_path / "book.xlsx").read("yyyymm", numbers=["x"])
    np.testing.assert_equal(rows.numbers["x"], [0.0123456789, np.nan])
