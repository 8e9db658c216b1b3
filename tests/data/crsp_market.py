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


def simulate(stocks=150, seed=0):
    """One row per stock and month, as things stood at the month's end."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(stocks):
        start = FIRST if number % 4 else FIRST + int(rng.integers(1, 12))
        fate = ["stays", "merges", "fails", "stays", "fails unrecorded", "vanishes"][number % 6]
        end = LAST if fate == "stays" else int(rng.integers(start + 6, LAST))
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
                "exchcd": exchange,
                "siccd": 1000 + 130 * (number % 7),
                "prc": round(rng.uniform(1, 90), 2),
                "shrout": int(rng.integers(1000, 90_000)),
                "ret": np.nan if rng.random() < 0.03 else round(rng.normal(0.01, 0.1), 4),
                "dlret": np.nan,
                "dlstcd": np.nan,
            } | {name: np.nan if rng.random() < 0.1 else rng.normal() for name in FEATURES}
            row["earned"] = row["ret"]
            if month == end and fate != "stays":
                code, recorded, earned = {
                    "merges": (233, 0.1, 0.1),
                    "fails": (574, -0.8, -0.8),
                    "fails unrecorded": (552, np.nan, -0.3),
                    "vanishes": (574, -0.6, -0.6),
                }[fate]
                ret = np.nan if fate == "vanishes" else row["ret"]
                earned = (1 + np.nan_to_num(ret)) * (1 + earned) - 1
                # The stock has left its exchange by the end of the month in which it fails.
                row |= {"ret": ret, "dlret": recorded, "dlstcd": code, "earned": earned}
                row |= {"exchcd": 0, "prc": np.nan}
            rows.append(row)
    market = pd.DataFrame(rows)
    return market.assign(
        listed=market["shrcd"].isin([10, 11]) & market["exchcd"].isin([1, 2, 3]),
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
    frame = market[["permno", "shrcd", "exchcd", "siccd", "dlstcd", "shrout"]].assign(
        date=trading_days(market["month"]).strftime("%Y%m%d"),
        ticker="ABC",
        prc=market["prc"] * np.where(market["exchcd"] == 3, -1, 1),
        ret=market["ret"].astype(object).where(market["ret"].notna(), "C"),
        dlret=market["dlret"].astype(object).mask(market["dlstcd"] == 552, "S"),
    )
    frame = pd.concat([frame, frame[::17]])  # an export repeats a month with two distributions
    return _save(frame.rename(columns=str.upper), folder / "legacy.csv")


def write_ciz(market, folder):
    frame = pd.DataFrame(
        {
            "PERMNO": market["permno"],
            "SICCD": market["siccd"],
            "MthCalDt": trading_days(market["month"]),
            "MthPrc": market["prc"],
            "MthCap": market["cap"] * 1000,
            "MthRet": market["earned"],
            "PrimaryExch": market["exchcd"].map({1: "N", 2: "A", 3: "Q", 4: "R", 0: "X"}),
            "ShareType": np.where(market["shrcd"] == 31, "AD", "NS"),
            "SecurityType": "EQTY",
            "SecuritySubType": "COM",
            "USIncFlg": "Y",
            "IssuerType": np.where(market["shrcd"] == 10, "ACOR", "CORP"),
        }
    )
    return _save(frame, folder / "ciz.csv")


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
    return {"layout": "osap", "path": path, "crsp": write_crsp(market, folder)}


def jkp_panel(market, folder):
    frame = market[["permno", "prc", *FEATURES]].assign(
        id=market["permno"],
        eom=month_ends(market["month"]).strftime("%Y%m%d"),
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
    second_source = frame[::9].assign(obs_main=0, bm=7.0, ret_exc_lead1m=0.5)
    return {"layout": "jkp", "path": _save(pd.concat([frame, second_source]), folder / "usa.csv")}


def study_of(panel, folder, **settings):
    rng = np.random.default_rng(1)
    lines = ["A simulated file in French's layout.", "", ",Mkt-RF,SMB,HML,RF"]
    for month in range(FIRST, LAST + 2):
        factors = ",".join(f"{value:8.2f}" for value in rng.normal(0, 3, 3))
        lines.append(f"{month_name(month).replace('-', '')},{factors},{100 * risk_free(month):.2f}")
    (folder / "ff3.csv").write_text("\n".join(lines) + "\n")
    return Study(results=folder, panel=panel, factors={"ff3": folder / "ff3.csv"}, **settings)
