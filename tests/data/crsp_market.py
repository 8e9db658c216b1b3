"""One simulated market, and writers for each layout's conventions. No real record is in it."""

import numpy as np
import pandas as pd

from boundsort.months import january, month_name
from boundsort.study.settings import Study

FIRST, LAST = january(1990), january(1993) - 1
FEATURES = ["bm", "mom12m", "operprof"]


def risk_free(month):
    """Different each month, so that a rate from the wrong month shows."""
    return (10 + 3 * (month % 11)) / 10_000


# Each way to leave: its legacy code, the return that CRSP found, what a holder gets, CIZ's flag.
FATES = {
    "merges": (233, 0.1, 0.1, "A"),
    "fails": (574, -0.8, -0.8, "P"),
    "fails unrecorded": (552, np.nan, -0.3, "M"),
    "fails in mid-month": (560, np.nan, -0.3, "M"),
    "is found much later": (580, -0.5, -0.5, "G"),
    "vanishes": (574, -0.6, -0.6, "P"),
}
HALTED, WHEN_ISSUED, OUTLIER = -2, 33, 14.0


def simulate(stocks=150, seed=0, last=LAST):
    """One row per stock and month, as things stood at the month's end."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(stocks):
        start = FIRST if number % 4 else FIRST + int(rng.integers(1, 12))
        fate = ["stays", *FATES, "stays", "stays"][number % 9]
        end = last if fate == "stays" else int(rng.integers(start + 6, last))
        share_code, exchange = (31 if number % 10 == 9 else 11), int(rng.integers(1, 4))
        for month in range(start, end + 1):
            if rng.random() < 0.05:
                exchange = int(rng.choice([1, 2, 3, 4]))
            if rng.random() < 0.01:
                share_code = 10 if share_code == 31 else 31
            row = {
                "permno": 9990 + number,
                "month": month,
                "shrcd": share_code,
                "exchcd": int(rng.choice([exchange, HALTED, WHEN_ISSUED], p=[0.96, 0.03, 0.01])),
                "siccd": 1000 + 130 * (number % 7),
                "prc": round(rng.uniform(1, 90), 2),
                "shrout": int(rng.integers(1000, 90_000)),
                "ret": np.nan if rng.random() < 0.03 else round(rng.normal(0.01, 0.1), 4),
                "fate": None,
                "dlret": np.nan,
                "dlstcd": np.nan,
            } | {name: np.nan if rng.random() < 0.1 else rng.normal() for name in FEATURES}
            if row["exchcd"] == HALTED:
                row["ret"] = np.nan
            if number in (0, 7, 8) and month == FIRST + 20 + number:
                row["ret"] = OUTLIER
            row["earned"] = row["ret"]
            if month == end and fate != "stays":
                code, recorded, earned, _ = FATES[fate]
                ret = np.nan if fate == "vanishes" else round(rng.normal(0, 0.1), 4)
                earned = (1 + np.nan_to_num(ret)) * (1 + earned) - 1
                row |= {"ret": ret, "dlret": recorded, "dlstcd": code, "earned": earned}
                # Its codes may change in the month that it leaves, or stay as they were.
                row |= {"fate": fate} | ({"exchcd": 0, "prc": np.nan} if number % 2 else {})
            rows.append(row)
    market = pd.DataFrame(rows)
    coded = market["shrcd"].isin([10, 11]) & market["exchcd"].isin([1, 2, 3])
    return market.assign(
        listed=coded & market["fate"].isna(),
        cap=market["prc"] * market["shrout"] / 1000,
        next_earned=market.groupby("permno")["earned"].shift(-1),
    )


def month_ends(months):
    return pd.to_datetime([month_name(month) for month in months]) + pd.offsets.MonthEnd(0)


def trading_days(months):
    return pd.to_datetime([month_name(month) for month in months]) + pd.offsets.BMonthEnd(0)


def _save(frame, path):
    frame.sample(frac=1, random_state=0).to_csv(path, index=False)
    return path


def write_legacy(market, folder):
    """As the web export has it, where the return to a last trade may stand as the delisting's."""
    days = pd.Series(trading_days(market["month"]), market.index)
    last_trade = days.mask(market["fate"].notna(), days - pd.Timedelta(days=10))
    part = market["fate"] == "fails in mid-month"
    paid = last_trade.where(part, last_trade + pd.Timedelta(days=2)).where(
        part | market["dlret"].notna()
    )
    ret = market["ret"].mask(part)
    frame = market[["permno", "shrcd", "exchcd", "siccd", "dlstcd", "shrout"]].assign(
        date=days.dt.strftime("%Y%m%d"),
        ticker="ABC",
        prc=market["prc"] * np.where(market["exchcd"] == 3, -1, 1),
        ret=ret.astype(object).where(ret.notna(), "C"),
        dlret=market["dlret"]
        .mask(part, market["ret"])
        .astype(object)
        .mask(market["dlstcd"] == 552, "S"),
        dlpdt=paid.dt.strftime("%Y%m%d"),
        altprcdt=last_trade.dt.strftime("%Y%m%d"),
    )
    frame = pd.concat([frame, frame[::17]])  # an export repeats a month with two distributions
    return _save(frame.rename(columns=str.upper), folder / "legacy.csv")


def ciz_tables(market):
    """crsp.msf_v2 and crsp.stkdelists."""
    flag = market["fate"].map({fate: row[3] for fate, row in FATES.items()}).fillna("N")
    exchanges = {1: "N", 2: "A", 3: "Q", 4: "R", 0: "X", HALTED: "N", WHEN_ISSUED: "Q"}
    monthly = pd.DataFrame(
        {
            "PERMNO": market["permno"],
            "SICCD": market["siccd"],
            "MthCalDt": trading_days(market["month"]),
            "MthPrc": market["prc"],
            "MthCap": market["cap"] * 1000,
            "MthRet": market["earned"].mask(flag.isin(["M", "G"]), market["ret"]),
            "MthDelFlg": flag,
            "PrimaryExch": market["exchcd"].map(exchanges),
            "ConditionalType": np.where(market["exchcd"] == WHEN_ISSUED, "WI", "RW"),
            "TradingStatusFlg": np.where(market["exchcd"] == HALTED, "H", "A"),
            "ShareType": np.where(market["shrcd"] == 31, "AD", "NS"),
            "SecurityType": "EQTY",
            "SecuritySubType": "COM",
            "USIncFlg": "Y",
            "IssuerType": np.where(market["shrcd"] == 10, "ACOR", "CORP"),
        }
    )
    gone = market[market["fate"].notna()]
    reasons = {233: "UNAV", 552: "LP", 560: "INSC", 574: "BKPY", 580: "DELQ"}
    delistings = pd.DataFrame(
        {
            "PERMNO": gone["permno"],
            "DelistingDt": trading_days(gone["month"]) - pd.Timedelta(days=10),
            "DelRet": gone["dlret"],
            "DelActionType": np.where(gone["dlstcd"] == 233, "MER", "GDR"),
            "DelStatusType": np.where(gone["dlstcd"] == 233, "FPAY", "VCL"),
            "DelReasonType": gone["dlstcd"].map(reasons),
            "DelPaymentType": np.where(gone["dlstcd"] == 233, "CASH", "PRCF"),
        }
    )
    return pd.concat([monthly, monthly[::17]]), delistings


def write_ciz(market, folder):
    """With the delisting on each of its stock's rows, as the web export has it."""
    monthly, delistings = ciz_tables(market)
    return _save(monthly.merge(delistings, "left"), folder / "ciz.csv")


def write_ciz_apart(market, folder):
    monthly, delistings = ciz_tables(market)
    return {
        "path": _save(monthly, folder / "msf_v2.csv"),
        "delistings": _save(delistings, folder / "stkdelists.csv"),
    }


def table_panel(market, folder):
    listed = market[market["listed"]]
    frame = listed[["permno", "cap", "prc", "exchcd", "next_earned", *FEATURES]]
    frame = frame.assign(date=month_ends(listed["month"]), sic2=listed["siccd"] // 100)
    columns = {"id": "permno", "ret": "next_earned", "market_cap": "cap", "price": "prc"}
    return {
        "layout": "table",
        "path": _save(frame, folder / "table.csv"),
        "columns": columns | {"exchange": "exchcd", "industry": "sic2"},
        "features": "all",
        "return_timing": "next_month",
        "return_kind": "total",
    }


def gkx_panel(market, folder, write_crsp=write_legacy):
    frame = market[["permno", *FEATURES]].assign(
        DATE=trading_days(market["month"] + 1).strftime("%Y%m%d"),
        RET=market["next_earned"],
        sic2=(market["siccd"] // 100).astype(float),
    )
    path = _save(frame, folder / "datashare.csv")
    return {"layout": "gkx", "path": path, "crsp": write_crsp(market, folder)}


def osap_panel(market, folder, write_crsp=write_legacy):
    frame = market[["permno", *FEATURES]].assign(
        yyyymm=month_ends(market["month"]).strftime("%Y%m")
    )
    path = _save(frame, folder / "signed_predictors_dl_wide.csv")
    return {
        "layout": "osap",
        "path": path,
        "crsp": write_crsp(market, folder),
        "features": FEATURES,
    }


def jkp_tables(market):
    """The characteristics, and the cutoffs that put right one wild error of Compustat's."""
    frame = market[["permno", "prc", *FEATURES]].assign(
        id=market["permno"],
        eom=month_ends(market["month"]),
        source_crsp=1,
        excntry="USA",
        size_grp="micro",
        obs_main=1,
        primary_sec=1,
        common=market["shrcd"].isin([10, 11]).astype(int),
        exch_main=market["exchcd"].isin([1, 2, 3]).astype(int),
        crsp_exchcd=market["exchcd"],
        sic=market["siccd"],
        me=market["cap"],
        ret=market["earned"],
        ret_exc=market["earned"] - risk_free(market["month"]),
        ret_exc_lead1m=market["next_earned"] - risk_free(market["month"] + 1),
    )
    wrong = frame.index[market["listed"] & (market["next_earned"] > 0.2)][0]
    months = np.arange(FIRST, market["month"].max() + 2)
    cutoffs = pd.DataFrame({"eom": month_ends(months), "ret_exc_0_1": -0.7, "ret_exc_99_9": 2.0})
    cutoffs.loc[months == market["month"][wrong] + 1, "ret_exc_99_9"] = frame["ret_exc_lead1m"][
        wrong
    ]
    frame.loc[wrong, ["source_crsp", "ret_exc_lead1m"]] = 0, 999
    second_source = frame[::9].assign(obs_main=0, source_crsp=0, bm=7.0, ret_exc_lead1m=0.5)
    return pd.concat([frame, second_source]), cutoffs


def jkp_panel(market, folder):
    frame, cutoffs = jkp_tables(market)
    return {
        "layout": "jkp",
        "path": _save(frame, folder / "usa.csv"),
        "return_cutoffs": _save(cutoffs, folder / "cutoffs.csv"),
        "exclude": "prc",
    }


def study_of(panel, folder, **settings):
    rng = np.random.default_rng(1)
    lines = ["A simulated file in French's layout.", "", ",Mkt-RF,SMB,HML,RF"]
    for month in range(FIRST, LAST + 2):
        factors = ",".join(f"{value:8.2f}" for value in rng.normal(0, 3, 3))
        lines.append(f"{month_name(month).replace('-', '')},{factors},{100 * risk_free(month):.2f}")
    (folder / "ff3.csv").write_text("\n".join(lines) + "\n")
    return Study(results=folder, panel=panel, factors={"ff3": folder / "ff3.csv"}, **settings)
