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
    "permno,mthcaldt,mthret,primaryexch,conditionaltype,tradingstatusflg,sharetype,securitytype,"
    "securitysubtype,usincflg,issuertype,mthdelflg"
)
COMMON = "N,RW,A,NS,EQTY,COM,Y,CORP"
JANUARY = january(1992)


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def crsp(tmp_path, *lines, waive=("delisting_dates",), **settings):
    file = CrspFile(path=write(tmp_path / "crsp.csv", *lines), waive=list(waive), **settings)
    return read_crsp(file, Study(results=tmp_path, panel={"layout": "simulated"}))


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
    assert "3 performance delistings with no known return get -30%" in " ".join(result.notes)


def test_ciz_returns(tmp_path):
    failure = "GDR,VCL,INSC,PRCF"
    cases = [  # MthRet, MthDelFlg, DelRet, the four codes, the return
        *[("-0.3", flag, "-0.3", failure, -0.3) for flag in "APV"],
        ("0.05", "M", "", failure, -0.265),
        ("", "M", "", failure, -0.3),
        ("0.05", "G", "-0.5", failure, -0.475),
        ("0.05", "M", "", "MER,FPAY,UNAV,CASH", 0.05),
        ("0.05", "M", "", "GDR,VCL,MVCHI,PRCF", 0.05),
        ("0.05", "N", "-0.5", failure, 0.05),  # an earlier month of a stock that fails later
    ]
    lines = [
        f"{row},1992-01-31,{ret},{COMMON},{flag},{delret},{codes}"
        for row, (ret, flag, delret, codes, _) in enumerate(cases)
    ]
    more = ",delret,delactiontype,delstatustype,delreasontype,delpaymenttype"
    result = crsp(tmp_path, CIZ + more, *lines)
    np.testing.assert_allclose(result.returns["ret"], [case[-1] for case in cases])
    assert result.passes["listed"].tolist() == [False] * 8 + [True]


@pytest.mark.parametrize("last_trade", ["DLSTDT", "ALTPRCDT"])
def test_a_part_month_return_is_no_delisting_return(tmp_path, last_trade):
    cases = [("560", "19920115", -0.265), ("560", "19920116", 0.05), ("233", "19920115", 0.05)]
    lines = [
        f"{n},19920131,11,1,{c},0.05,,,9,{paid},19920115" for n, (c, paid, _) in enumerate(cases)
    ]
    result = crsp(tmp_path, f"{LEGACY},DLPDT,{last_trade}", *lines, waive=[])
    np.testing.assert_allclose(result.returns["ret"], [case[-1] for case in cases])


@pytest.mark.parametrize(
    ("lines", "date"),
    [
        (
            (
                LEGACY.replace(",DLSTCD,DLRET", ""),
                "1,19920131,11,1,2,0.1,9",
                "2,19920228,11,1,2,0.2,9",
            ),
            "dlstdt",
        ),
        ((CIZ, f"1,1992-01-31,0.1,{COMMON},N", f"2,1992-02-28,0.2,{COMMON},N"), "delistingdt"),
    ],
)
def test_a_delisting_in_a_month_with_no_row_is_not_lost(tmp_path, lines, date):
    header = f"permno,{date},dlstcd,dlret,delret,delactiontype,delreasontype"
    rows = ["1,19920203,574,,,GDR,BKPY", "2,19920228,100,,,N/A,NACT", "3,19920203,574,,,GDR,LP"]
    result = crsp(tmp_path, *lines, delistings=write(tmp_path / "d.csv", header, *rows))
    assert result.returns.to_numpy().tolist() == [
        [1, JANUARY, 0.1],
        [1, JANUARY + 1, -0.3],
        [2, JANUARY + 1, 0.2],
    ]
    assert result.passes["listed"].tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("lines", "words", "waiver"),
    [
        ((LEGACY, "1,19920131,11,1,560,0.05,,,9"), "DLPDT, DLSTDT or ALTPRCDT", "delisting_dates"),
        (
            (LEGACY.replace("DLSTCD", "x"), "1,19920131,11,1,,,2,0.1,9"),
            "DLSTCD",
            "delisting_returns",
        ),
        (
            (CIZ.replace("mthdelflg", "x"), f"1,19920131,0.1,{COMMON},N"),
            "MTHDELFLG",
            "delisting_returns",
        ),
        ((CIZ, f"1,19920131,0.1,{COMMON},M"), "DELACTIONTYPE", "delisting_returns"),
        ((CIZ, f"1,19920131,0.1,{COMMON},G"), "DELRET", "delisting_returns"),
        (
            (CIZ.replace("trading", ""), f"1,19920131,0.1,{COMMON},N"),
            "TRADINGSTATUSFLG",
            "trading_status",
        ),
        (
            (LEGACY, *(f"{n},1992{n + 1:02}28,11,1,,,2,0.1,9" for n in range(12))),
            "lost delistings: 11 of the 11",
            "every_delisting",
        ),
        (
            (
                f"{CIZ},delactiontype,delreasontype",
                *(f"{n},19920131,0.1,{COMMON},M,," for n in range(10)),
            ),
            "10 of the 10 stocks flagged",
            "every_delisting",
        ),
    ],
)
def test_a_file_that_cannot_give_the_right_return_is_refused(tmp_path, lines, words, waiver):
    with pytest.raises(InputError, match=f"{words}.*add {waiver} to"):
        crsp(tmp_path, *lines, waive=[])
    assert f"waives {waiver}" in " ".join(crsp(tmp_path, *lines, waive=[waiver]).notes)


def test_each_ciz_code_screens(tmp_path):
    common = ["Q", "NW", "A", "NS", "EQTY", "COM", "Y", "ACOR"]
    other = ["R", "WI", "H", "AD", "FUND", "ETF", "N", "REIT"]
    rows = [[*common[:i], other[i], *common[i + 1 :]] for i in range(8)] + [common]
    lines = [f"{10001 + i},1992-01-31,0.1,{','.join(row)},N" for i, row in enumerate(rows)]
    passes = crsp(tmp_path, CIZ, *lines).passes
    assert np.all(list(passes.values()), axis=0).tolist() == [False] * 8 + [True]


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
    assert list(result.passes) == ["exchange_codes", "listed"]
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
    panel = {
        "path": datashare,
        "crsp": {"path": stock_file, "waive": [*waive, "delisting_dates"]},
    } | panel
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
    ("write_panel", "column", "sign"),
    [
        (sim.gkx_panel, "agr", -1),
        (sim.osap_panel, "AssetGrowth", -1),
        (sim.osap_panel, "AssetGrowth", 1),
    ],
)
@pytest.mark.parametrize("spread", [0.1, 0.6])
def test_investment_is_asset_growth_whatever_its_published_sign(
    tmp_path, write_panel, column, sign, spread
):
    market = sim.simulate()
    market["mom12m"] = sign * np.expm1(0.08 + spread * market["mom12m"])
    settings = write_panel(market, tmp_path) | {"features": "all"}
    settings["path"].write_text(settings["path"].read_text().replace("mom12m", column))
    panel, _, _ = read_study_data(sim.study_of(settings, tmp_path))
    feature = dict(zip(panel.feature_names, panel.features.T, strict=True))
    np.testing.assert_allclose(panel.regressors["inv"], sign * feature[column], atol=1e-6)
    np.testing.assert_allclose(panel.regressors["beme"], feature["bm"], atol=1e-6)


def osap_source(tmp_path, columns="BM,High52,AnnouncementReturn", stock_file=LEGACY, **panel):
    panel |= {
        "path": write(tmp_path / "osap.csv", f"permno,yyyymm,{columns}", "1,199201,0.1,0.2,0.3"),
        "crsp": write(tmp_path / "crsp.csv", stock_file, "1,19920131,11,1,,,-10,0.02,3000"),
    }
    return osap.read(Study(results=tmp_path, panel={"layout": "osap"} | panel))


def test_osap_gets_the_three_predictors_that_it_leaves_to_crsp(tmp_path):
    made = osap_source(tmp_path).characteristics
    assert [made[name].item() for name in ("Size", "Price", "STreversal")] == pytest.approx(
        [-np.log(30), -np.log(10), -0.02]
    )
    assert osap_source(tmp_path, "BM,size,x").characteristics["size"].tolist() == [0.2]
    with pytest.raises(InputError, match=r"list Size under panel\.exclude"):
        osap_source(tmp_path, stock_file=LEGACY.replace("SHROUT", "x"))


def test_osaps_predictors_with_look_ahead_are_left_out_unless_asked_for(tmp_path):
    source = osap_source(tmp_path)
    assert source.features == ["BM", "Size", "Price", "STreversal"]
    assert "look-ahead" in source.ignored["AnnouncementReturn"]
    assert osap_source(tmp_path, vouch_for="high52").features[:3] == ["BM", "High52", "Size"]
    assert osap_source(tmp_path, features="high52").features == ["High52"]


@pytest.mark.parametrize("kept", ["exchcd in (1, 2, 3)", "prc > 0", "dlstcd != dlstcd"])
def test_an_export_that_cuts_last_rows_is_refused(tmp_path, kept):
    settings = sim.gkx_panel(sim.simulate().query(kept), tmp_path)
    with pytest.raises(InputError, match="seems to have lost delistings"):
        read_study_data(sim.study_of(settings, tmp_path))
