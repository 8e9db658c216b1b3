import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.series.macro import read_macro
from boundsort.errors import InputError
from boundsort.months import january, month_name
from boundsort.study.settings import Study
from tests.data import crsp_market as sim

START = january(1989)


def sheet():
    """Each value shows which row it came from."""
    row = np.arange(60)
    months = [int(month_name(START + i).replace("-", "")) for i in row]
    columns = {"yyyymm": months, "Index": 1000.5 + row, "D12": 30.0 + row, "E12": 60.0 + row}
    rates = ["b/m", "tbl", "AAA", "BAA", "lty", "ntis", "svar"]
    return pd.DataFrame(columns | {name: row * 2**i / 1e4 for i, name in enumerate(rates)})


def read(path):
    panel = {"layout": "french"}
    return read_macro(Study(results=path.parent, panel=panel, macro={"path": path}))


def test_the_definitions_and_the_delay_of_earnings(tmp_path):
    sheet().to_csv(tmp_path / "wg.csv", index=False)
    macro = read(tmp_path / "wg.csv")
    assert macro.index[0] == START + 3
    assert macro.loc[START + 10].to_dict() == pytest.approx(
        {
            "dp": np.log(40 / 1010.5),
            "ep": np.log(67 / 1010.5),
            "bm": 0.001,
            "ntis": 0.032,
            "tbl": 0.002,
            "tms": 0.016 - 0.002,
            "dfy": 0.008 - 0.004,
            "svar": 0.064,
        }
    )


def test_a_workbook_and_an_export_with_thousands_commas_agree(tmp_path):
    export = sheet().assign(Index=sheet()["Index"].map("{:,.2f}".format))
    export.to_csv(tmp_path / "wg.csv", index=False)
    with pd.ExcelWriter(tmp_path / "wg.xlsx") as book:
        sheet()[::12].to_excel(book, sheet_name="Annual", index=False)
        sheet().rename(columns={"Index": "price"}).to_excel(book, sheet_name="Monthly", index=False)
    pd.testing.assert_frame_equal(read(tmp_path / "wg.xlsx"), read(tmp_path / "wg.csv"))


def test_a_hole_is_named(tmp_path):
    sheet().drop(index=13).to_csv(tmp_path / "wg.csv", index=False)
    with pytest.raises(InputError, match="1990-02"):
        read(tmp_path / "wg.csv")


def test_macro_series_are_lagged_although_gkx_characteristics_are_not(tmp_path):
    sheet().to_csv(tmp_path / "wg.csv", index=False)
    settings = sim.gkx_panel(sim.simulate(), tmp_path)
    study = sim.study_of(settings, tmp_path, macro={"path": tmp_path / "wg.csv"})
    panel, _, summary = read_study_data(study)
    assert month_name(panel.month[0]) == "1990-02"
    assert panel.macro[0, summary.macro_series.index("bm")] == 12 / 1e4  # January 1990's row


def test_the_published_file(real_data):
    macro = read(real_data / "macro" / "PredictorData2024.csv")
    assert (month_name(macro.index[0]), month_name(macro.index[-1])) == ("1926-12", "2024-12")
    assert macro["dp"].iloc[-1] == pytest.approx(np.log(74.8323 / 5881.63))
    assert macro["tms"].iloc[-1] == pytest.approx(0.0439 - 0.0427)
