import numpy as np
import pandas as pd
import pytest

from boundsort.data import downloads
from boundsort.data.layouts import jkp
from boundsort.data.publishers import jkp_columns
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.loading import make_study
from boundsort.study.settings import Study

HEADER = (
    "obs_main,exch_main,common,primary_sec,permno,date,permco,gvkey,iid,id,excntry,eom,size_grp,"
    "me,me_company,ret_exc_lead1m,ret_exc,ret,ret_local,ret_lag_dif,prc_local,prc_high,prc_low,"
    "bidask,curcd,fx,gics,naics,sic,ff49,dolvol,shares,tvol,adjfct,comp_tpci,crsp_shrcd,"
    "comp_exchg,crsp_exchcd,source_crsp,prc,market_equity,div12m_me,ret_1_0,ret_12_1,be_me"
)


def read(tmp_path, panel=(), factors=None, without=(), **columns):
    usual = {"id": [11, 12, 13], "eom": 19920131, "ret_exc_lead1m": 0.25, "excntry": "USA"}
    frame = pd.DataFrame(dict.fromkeys(HEADER.split(","), 1) | usual | columns)
    frame = frame.drop(columns=list(without))
    frame[frame.columns[::-1]].to_csv(tmp_path / "usa.csv", index=False)
    settings = {"layout": "jkp", "path": tmp_path / "usa.csv", **dict(panel)}
    return jkp.read(Study(results=tmp_path, panel=settings, factors=factors))


def test_only_characteristics_are_features(tmp_path):
    source = read(tmp_path, ret_exc_lead1m_wins=0.2, ret_lead1m=0.3, name="Acme")
    assert sorted(source.features) == [
        "be_me",
        "div12m_me",
        "market_equity",
        "prc",
        "ret_12_1",
        "ret_1_0",
    ]
    assert {"ret_exc_lead1m", "ret_lead1m", "gvkey", "name"} <= source.ignored.keys()
    assert source.regressors == {"size": "me", "beme": "be_me"}


def test_the_target_is_next_months_excess_return(tmp_path):
    source = read(tmp_path)
    assert source.return_kind == "excess"
    assert source.returns.iloc[0].tolist() == [11, january(1992) + 1, 0.25]


def test_the_target_cannot_be_listed_as_a_feature(tmp_path):
    with pytest.raises(InputError, match="ret_exc_lead1m cannot be a feature"):
        read(tmp_path, {"features": ["be_me", "ret_exc_lead1m"]})


def test_screens(tmp_path):
    flags = {"obs_main": [0, 1, 1], "common": [1, None, 1]}
    source = read(tmp_path, **flags)
    assert source.known["id"].tolist() == [13]
    assert source.dropped == {"obs_main is not 1": 1, "common is not 1": 1}
    assert read(tmp_path, {"screens": "obs_main"}, **flags).known["id"].tolist() == [12, 13]


def test_compustat_gives_the_exchange_where_crsp_does_not(tmp_path):
    source = read(tmp_path, crsp_exchcd=[3, None, None], comp_exchg=[11, 11, 14])
    assert source.known["nyse"].tolist() == [False, True, False]


def test_the_published_characteristics_are_all_accepted(tmp_path):
    names = jkp_columns.PUBLISHED.split()
    assert len(set(names)) == 153
    assert read(tmp_path, {"features": names}, **dict.fromkeys(names, 0.5)).features
    assert "mine" not in read(tmp_path, {"features": "published"}, mine=0.5).features
    assert "mine" in read(tmp_path, mine=0.5).features


@pytest.mark.slow
def test_they_are_the_authors_list(real_data):
    labels = pd.read_csv(real_data / "layouts/jkp_cluster_labels.csv")
    assert set(labels.characteristic) == set(jkp_columns.PUBLISHED.split())


def test_a_stock_that_has_gone_is_not_bought(tmp_path):
    assert read(tmp_path, me=[1, None, 1]).known["id"].tolist() == [11, 13]
    assert read(tmp_path, ret_exc_lead1m=[0.1, None, 0.1]).known["id"].tolist() == [11, 13]
    # The first is only halted, and the file's last month has no returns yet.
    rows = {"id": [11, 12, 11], "eom": [19920131, 19920131, 19920229]}
    assert len(read(tmp_path, ret_exc_lead1m=[None, 0.1, None], **rows).known) == 3


@pytest.fixture
def cutoffs(tmp_path):
    folder = tmp_path / "downloads"
    folder.mkdir()
    (folder / "return_cutoffs.csv").write_text(
        "eom,n,ret_exc_0_1,ret_exc_99_9\n1992-01-31,9,-0.1,0.1\n1992-02-29,9,-0.6,1.5\n"
    )
    (folder / "nyse_cutoffs.csv").write_text(
        "eom,nyse_p1,nyse_p20,nyse_p50,nyse_p80\n19920131,1,20,50,80\n"
    )


@pytest.mark.parametrize(
    "told_by",
    [{"source_crsp": [0, 0, 1]}, {"id": [100000101, 100000201, 13], "without": ["source_crsp"]}],
)
def test_compustats_returns_are_clipped_at_the_cutoffs_of_the_month_earned(
    tmp_path, cutoffs, told_by
):
    wild = {"ret_exc_lead1m": [999, -0.9, 12], **told_by}
    assert read(tmp_path, **wild).returns["ret"].tolist() == [1.5, -0.6, 12]
    assert read(tmp_path, {"waive": "return_cutoffs"}, **wild).returns["ret"].max() == 999
    with pytest.raises(InputError, match=r"no cutoffs for 1992-03.*panel.waive"):
        read(tmp_path, eom=19920229, **wild)


def test_cutoffs_that_cannot_be_fetched_are_not_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "FIRST_PAUSE_SECONDS", 0)
    with pytest.raises(
        InputError, match=r"(?s)return_cutoffs.csv.*add return_cutoffs to panel.waive"
    ):
        read(tmp_path, source_crsp=0)


def test_countries(tmp_path, cutoffs):
    mixed = {"excntry": ["JPN", "kor", "JPN"], "source_crsp": 0}
    with pytest.raises(InputError, match=r"2 countries: JPN 2, KOR 1. Pick"):
        read(tmp_path, **mixed)
    assert read(tmp_path, {"countries": "kor"}, **mixed).known["id"].tolist() == [12]
    assert len(read(tmp_path, {"countries": "all"}, **mixed).known) == 3
    with pytest.raises(InputError, match="no stock of DEU"):
        read(tmp_path, {"countries": ["JPN", "DEU"]}, **mixed)
    with pytest.raises(InputError, match="has no `excntry`"):
        read(tmp_path, without=["excntry"], source_crsp=0)
    assert len(read(tmp_path, {"countries": "JPN"}, without=["excntry"], source_crsp=0).known) == 3


def test_a_study_abroad_gets_no_american_factors_unasked(tmp_path, cutoffs):
    with pytest.raises(InputError, match=r"stocks of JPN.*download: japan"):
        read(tmp_path, factors={}, excntry="JPN")
    assert len(read(tmp_path, factors={"download": "us"}, excntry="JPN").known) == 3
    panel = {"layout": "jkp", "download": "wrds", "countries": "JPN"}
    with pytest.raises(InputError, match="stocks of JPN"):
        make_study({"results": tmp_path, "panel": panel})


def test_sizes_abroad_go_by_nyses_cutoffs(tmp_path, cutoffs):
    abroad = {"excntry": "JPN", "me": [10, 60, 900]}
    known = read(tmp_path, **abroad, size_grp=["nano", "small", None]).known
    np.testing.assert_array_equal(known["size_group"], [0, 2, np.nan])
    assert known["cap_limit"].tolist() == [80] * 3
    assert read(tmp_path, **abroad, without=["size_grp"]).known["size_group"].tolist() == [1, 3, 4]
    assert "size_group" not in read(tmp_path).known
