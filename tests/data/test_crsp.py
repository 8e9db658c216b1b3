import numpy as np
import pytest

from boundsort.data.build import read_study_data
from boundsort.data.layouts import gkx, osap
from boundsort.data.publishers.crsp import read_crsp
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.layouts import CrspFile
from boundsort.study.settings import Study
from tests.data import crsp_market as sim

LEGACY = "PERMNO,date,SHRCD,EXCHCD,DLSTCD,DLRET,PRC,RET,SHROUT"
CIZ = (
    "permno,mthcaldt,mthret,primaryexch,sharetype,securitytype,securitysubtype,usincflg,issuertype"
)
JANUARY = january(1992)


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def crsp(tmp_path, *lines, waive=()):
    return read_crsp(CrspFile(path=write(tmp_path / "crsp.csv", *lines), waive=list(waive)))


def test_legacy_returns(tmp_path):
    cases = [  # RET, DLRET, DLSTCD, the return
        ("-0.5", "-0.8", "574", -0.9),
        ("", "-0.3", "231", -0.3),
        ("0.1", "", "", 0.1),
        ("0.1", "A", "100", 0.1),
        ("0.1", "", "233", 0.1),
        ("", "-1", "574", -1),
        ("0.1", "S", "500", 1.1 * 0.7 - 1),
        ("0.1", "T", "519", 0.1),
        ("B", "-55", "520", -0.3),
        ("C", "P", "584", -0.3),
        ("", "", "585", np.nan),
        *[(code, "", "", np.nan) for code in "B C .C -44 -55 -66.0 -77 -88 -99".split()],  # noqa: SIM905
    ]
    lines = [
        f"{10000 + row},19920131,11,1,{code},{dlret},10,{ret},100"
        for row, (ret, dlret, code, _) in enumerate(cases)
    ]
    result = crsp(tmp_path, LEGACY, *lines)
    np.testing.assert_allclose(result.returns["ret"], [case[3] for case in cases])
    assert "3 performance delistings with no DLRET get -30%" in " ".join(result.notes)


def test_a_ciz_return_already_has_its_delisting(tmp_path):
    row = "10001,1992-01-31,-0.3,N,NS,EQTY,COM,Y,CORP"
    result = crsp(tmp_path, CIZ + ",dlret,dlstcd", row + ",-0.3,574")
    assert result.returns["ret"].tolist() == [-0.3]


def test_each_ciz_code_screens(tmp_path):
    common = ["NS", "EQTY", "COM", "Y", "ACOR"]
    other = ["AD", "FUND", "ETF", "N", "REIT"]
    rows = [[*common[:i], other[i], *common[i + 1 :]] for i in range(5)] + [common]
    lines = [f"{10001 + i},1992-01-31,0.1,Q,{','.join(row)}" for i, row in enumerate(rows)]
    assert crsp(tmp_path, CIZ, *lines).passes["share_codes"].tolist() == [False] * 5 + [True]


def test_a_negative_price_is_a_midpoint_and_zero_is_none(tmp_path):
    result = crsp(tmp_path, LEGACY, "1,19920131,11,1,,,-2.5,0.1,4000", "2,19920131,11,3,,,0,0.1,9")
    np.testing.assert_array_equal(result.attributes["price"], [2.5, np.nan])
    np.testing.assert_array_equal(result.attributes["market_cap"], [10, np.nan])


def test_a_repeated_month_counts_once_and_keeps_its_delisting(tmp_path):
    rows = ["1,19920131,11,1,,,2,-0.5,40", "1,19920131,11,1,574,-0.8,2,-0.5,40"]
    for order in (rows, rows[::-1]):
        assert crsp(tmp_path, LEGACY, *order).returns["ret"].tolist() == pytest.approx([-0.9])


def test_two_returns_in_one_month_are_refused(tmp_path):
    with pytest.raises(InputError, match="PERMNO 7 in 1992-01 that differ in RET"):
        crsp(tmp_path, LEGACY, "7,19920130,11,1,,,2,0.1,40", "7,19920131,11,1,,,2,0.2,40")


def test_a_stray_word_is_not_a_missing_return(tmp_path):
    with pytest.raises(InputError, match="oops"):
        crsp(tmp_path, LEGACY, "7,19920131,11,1,,,2,oops,40", "8,19920131,11,1,,,2,0.2,40")


def test_what_is_lacking_must_be_waived_by_name(tmp_path):
    lines = "permno,date,ret,exchcd", "1,19920131,0.1,1"
    with pytest.raises(InputError) as error:
        crsp(tmp_path, *lines)
    for word in ("DLRET", "delisting_returns", "SHRCD", "share_codes"):
        assert word in str(error.value)
    with pytest.raises(InputError, match="DLRET"):
        crsp(tmp_path, *lines, waive=["share_codes"])
    result = crsp(tmp_path, *lines, waive=["share_codes", "delisting_returns"])
    assert list(result.passes) == ["exchange_codes"]
    assert "waives delisting_returns" in " ".join(result.notes)


def gkx_study(tmp_path, waive=(), **panel):
    stock_file = write(
        tmp_path / "crsp.csv",
        LEGACY,
        "1,19920131,11,1,,,10,0.01,100",
        "1,19920228,11,0,574,-0.8,,-0.5,100",
        "2,19920131,31,1,,,10,0.02,100",
        "2,19920228,11,1,,,10,0.03,100",
        "3,19920131,11,4,,,10,0.04,100",
        "4,19920228,11,1,,,10,0.05,100",
    )
    datashare = write(
        tmp_path / "datashare.csv",
        "DATE,permno,mvel1,bm,agr,RET,prc,SHROUT,mve0,sic2",
        *[f"19920228,{permno},1000,0.5,-0.1,0.9,19,100,1900,28" for permno in (1, 2, 3, 4)],
    )
    panel = {"path": datashare, "crsp": {"path": stock_file, "waive": list(waive)}} | panel
    return Study(results=tmp_path, panel={"layout": "gkx"} | panel)


def test_the_screen_reads_the_month_before_and_counts_what_it_drops(tmp_path):
    source = gkx.read(gkx_study(tmp_path))
    assert source.known[["id", "month", "price"]].to_numpy().tolist() == [[1, JANUARY, 10]]
    assert source.dropped == {
        "no CRSP row in the month before": 1,
        "not common stock in the month before": 1,
        "not on the NYSE, AMEX or Nasdaq in the month before": 1,
    }


def test_without_screens_every_row_stays(tmp_path):
    source = gkx.read(gkx_study(tmp_path, waive=["share_codes", "exchange_codes"]))
    np.testing.assert_array_equal(source.known["price"], [10, 10, 10, np.nan])
    assert source.known["nyse"].tolist() == [True, True, False, False]


def test_gkx_features(tmp_path):
    assert gkx.read(gkx_study(tmp_path)).features == ["mvel1", "bm", "agr"]
    assert gkx.read(gkx_study(tmp_path, exclude="BM")).features == ["mvel1", "agr"]
    source = gkx.read(gkx_study(tmp_path, features=["BM"]))
    assert source.features == ["bm"]
    assert source.regressors == {"size": "mvel1", "beme": "bm", "inv": "agr"}
    with pytest.raises(InputError) as error:
        gkx.read(gkx_study(tmp_path, features=["ret", "mvell"]))
    assert "RET cannot be a feature" in str(error.value)
    assert "Did you mean 'mvel1'?" in str(error.value)


def test_files_with_no_stock_in_common(tmp_path):
    other = write(tmp_path / "other.csv", "permno,DATE,bm", "99,19920228,0.5")
    with pytest.raises(InputError, match="same PERMNOs and years"):
        gkx.read(gkx_study(tmp_path, path=other))


def test_faults_in_both_files_are_named_together(tmp_path):
    bare = write(tmp_path / "bare.csv", "permno,date,ret", "1,19920131,0.1")
    with pytest.raises(InputError, match=r"(?s)DLRET.*'nothing'"):
        osap.read(gkx_study(tmp_path, layout="osap", crsp=bare, exclude="nothing"))


@pytest.mark.parametrize(
    ("write_panel", "column"), [(sim.gkx_panel, "agr"), (sim.osap_panel, "AssetGrowth")]
)
def test_investment_gets_its_sign_back_in_the_regression(tmp_path, write_panel, column):
    settings = write_panel(sim.simulate(), tmp_path)
    settings["path"].write_text(settings["path"].read_text().replace("mom12m", column))
    panel, _, _ = read_study_data(sim.study_of(settings, tmp_path))
    feature = dict(zip(panel.feature_names, panel.features.T, strict=True))
    np.testing.assert_allclose(panel.regressors["inv"], -feature[column], atol=1e-6)
    np.testing.assert_allclose(panel.regressors["beme"], feature["bm"], atol=1e-6)
