import zipfile

import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.layouts import french
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.settings import Study

INDUSTRIES = """A simulated file in French's layout.

  Average Value Weighted Returns -- Monthly
,Agric,Food ,Hlth
200005,   9.00,   9.00, -99.99
200006,   1.00,  -2.00, -99.99
200007,  10.00,   4.00,   5.00

  Average Equal Weighted Returns -- Monthly
,Agric,Food,Hlth
200005,   7.00,   7.00, -99.99
200006,   7.00,   7.00, -99.99
200007,   7.00,   7.00,   7.00

  Number of Firms in Portfolios
,Agric,Food,Hlth
200005,      2,      3,      0
200006,      2,      3,      0
200007,      2,      3,      1

  Average Firm Size
,Agric,Food,Hlth
200005,  50.00,  60.00, -99.99
200006,  50.00,  60.00, -99.99
200007,  50.00,  60.00,  70.00

  Value-Weighted Average of BE/ME
,Agric,Food,Hlth
  1999,   0.30,   0.21, -99.99
  2000,   0.45,   0.23,   0.90
"""
PRIOR = """A simulated file in French's layout.

  Average Value Weighted Returns -- Monthly
,SMALL LoPRIOR,BIG HiPRIOR
200006,   1.00,   2.00
200007,   3.00,   4.00
200008,   5.00,   6.00
"""


def study(folder, **panel):
    return Study(results=folder, panel={"layout": "french", **panel}, factors=None)


def rows(source):
    table = source.known.assign(**source.characteristics).merge(source.returns)
    return table.set_index(["id", "month"]).sort_index()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "49_Industry_Portfolios.CSV").write_text(INDUSTRIES)
    with zipfile.ZipFile(tmp_path / "25_Portfolios_ME_Prior_1_0_CSV.zip", "w") as archive:
        archive.writestr("25_Portfolios_ME_Prior_1_0.csv", PRIOR)
    return tmp_path


def test_a_worked_case(folder):
    table = rows(french.read(study(folder, path=folder, sets=["ind49", "ME_PRIOR_1_0"])))
    june, july = january(2000) + 5, january(2000) + 6
    agric = table.loc["IND49:Agric"]
    assert agric["ret"].to_dict() == {june: 0.01, july: 0.1}  # the months that both sets cover
    assert agric["beme"].tolist() == [0.30, 0.45]
    assert agric["market_cap"].tolist() == pytest.approx([101, 110])
    assert table.loc["IND49:Hlth"].index.tolist() == [july]  # -99.99 is no return
    assert table.loc["ME_PRIOR_1_0:BIG_HiPRIOR", "ret"].tolist() == [0.02, 0.04]
    assert table.loc["ME_PRIOR_1_0:BIG_HiPRIOR", "beme"].isna().all()


def test_downloads_are_read_from_the_results_folder(folder):
    settings = study(folder, sets="ME_PRIOR_1_0")
    settings.downloads.mkdir()
    name = "25_Portfolios_ME_Prior_1_0_CSV.zip"
    (folder / name).rename(settings.downloads / name)
    assert len(french.read(settings).known) == 6


def test_every_absent_file_is_named(folder):
    with pytest.raises(InputError, match=r"(?s)25_Portfolios_5x5\.csv.*ME_OP_5x5\.csv"):
        french.read(study(folder, path=folder, sets=["ME_BM", "ME_OP", "IND49"]))


@pytest.mark.slow
def test_the_real_files_give_the_reference_panel(tmp_path, real_data):
    settings = study(tmp_path, path=real_data / "french_portfolios")
    reference = pd.read_parquet(real_data / "french_portfolios_monthly.parquet")
    reference["month"] = reference.pop("date").to_numpy().astype("datetime64[M]").astype(int)
    reference = reference.set_index(["asset", "month"]).sort_index()

    ours = rows(french.read(settings))
    assert ours.index.tolist() == reference.index.tolist()
    # The reference is rounded to four significant digits.
    np.testing.assert_allclose(ours[reference.columns], reference, rtol=6e-4, atol=1e-9)

    panel, _, summary = read_study_data(settings)
    expected = reference["ret"].reindex([panel.ids[panel.stock], panel.month])
    np.testing.assert_allclose(panel.realized, expected, atol=1e-12)
    assert list(summary.regressors) == ["size", "beme", "op", "inv"]
