import pandas as pd
import pytest

from boundsort.data.layouts import jkp
from boundsort.errors import InputError
from boundsort.months import january
from boundsort.study.settings import Study

HEADER = (
    "obs_main,exch_main,common,primary_sec,permno,date,permco,gvkey,iid,id,excntry,eom,size_grp,"
    "me,me_company,ret_exc_lead1m,ret_exc,ret,ret_local,ret_lag_dif,prc_local,prc_high,prc_low,"
    "bidask,curcd,fx,gics,naics,sic,ff49,dolvol,shares,tvol,adjfct,comp_tpci,crsp_shrcd,"
    "comp_exchg,crsp_exchcd,source_crsp,prc,market_equity,div12m_me,ret_1_0,ret_12_1,be_me"
)


def read(tmp_path, panel=(), **columns):
    frame = pd.DataFrame(1, index=range(3), columns=HEADER.split(","))
    frame = frame.assign(id=[11, 12, 13], eom=19920131, ret_exc_lead1m=0.25, **columns)
    frame[frame.columns[::-1]].to_csv(tmp_path / "usa.csv", index=False)
    settings = {"layout": "jkp", "path": tmp_path / "usa.csv", **dict(panel)}
    return jkp.read(Study(results=tmp_path, panel=settings))


def test_only_characteristics_are_features(tmp_path):
    source = read(tmp_path, ret_exc_lead1m_wins=0.2, ret_lead1m=0.3, name="Acme")
    assert sorted(source.features) == ["be_me", "div12m_me", "market_equity", "ret_12_1", "ret_1_0"]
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
