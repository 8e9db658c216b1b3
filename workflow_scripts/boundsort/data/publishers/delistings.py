"""What a stock earns in the month that it is delisted, alike from CRSP's legacy and CIZ files."""

import numpy as np
import pandas as pd

from boundsort.data.ids import positions

SHUMWAY_RETURN = -0.3
PERFORMANCE_CODES = [500, *range(520, 585)]
STILL_ACTIVE = 200  # legacy codes below this are no delistings
# The same codes in CIZ, as Jensen, Kelly and Pedersen translate them.
PERFORMANCE_REASONS = (
    "UNAV MVOT MTMK SHLD LP INSC INSF CORQ DERE BKPY OFFRE DELQ FARG EQRQ DEEX FING"
)
PERFORMANCE_FLAGS = {
    "delactiontype": ["GDR"],
    "delreasontype": PERFORMANCE_REASONS.split(),
    "delstatustype": ["VCL"],
    "delpaymenttype": ["PRCF"],
}
INCLUDED, MISSING, GAP = ["A", "P", "V"], "M", "G"  # what MthDelFlg says of the delisting return
LAST_TRADE = ["dlstdt", "altprcdt"]  # either dates a legacy delisting

NUMBERS = {"legacy": ["dlret", "dlstcd"], "CIZ": ["delret"]}
LABELS = {"legacy": ["dlpdt", *LAST_TRADE], "CIZ": ["mthdelflg", *PERFORMANCE_FLAGS]}


def events(table: pd.DataFrame, form: str) -> pd.DataFrame:
    """Row for row: whether the stock is `gone` by the month's end, and whether it `failed`.

    `more` is the return to compound with the month's, and `unknown` says that the rest of what a
    holder got was never found.
    """
    absent = pd.Series(np.nan, table.index)
    if form == "legacy":
        code, more = table.get("dlstcd", absent), table.get("dlret", absent).astype(float)
        gone = (code >= STILL_ACTIVE) | (more.notna() & code.isna())
        failed = code.isin(PERFORMANCE_CODES)
        # Where nothing was found, the monthly file has the return up to the last trade.
        last_trade = next((table[name] for name in LAST_TRADE if name in table), None)
        unknown = more.isna()
        if last_trade is not None and "dlpdt" in table:
            unknown |= table["dlpdt"] <= last_trade
    else:
        flag, more = table.get("mthdelflg", absent), table.get("delret", absent).astype(float)
        gone = flag.isin([*INCLUDED, MISSING, GAP])
        more = more.where(flag.isin([MISSING, GAP]))
        unknown = flag.isin([MISSING, GAP]) & more.isna()
        failed = gone
        for name in filter(table.__contains__, PERFORMANCE_FLAGS):
            failed = failed & table[name].isin(PERFORMANCE_FLAGS[name])
    return pd.DataFrame({"gone": gone, "failed": failed, "more": more, "unknown": unknown})


def joined(table: pd.DataFrame, record: pd.DataFrame, form: str) -> pd.DataFrame:
    """The stock file with the file of delistings. One in a month that has no row gets a row."""
    ids, key = table["id"].unique(), ["id", "month"]
    found = positions(record["id"], ids)
    in_time = record["month"].between(table["month"].min(), table["month"].max())
    record = record.assign(id=ids[found])[(found >= 0) & in_time]
    if form == "CIZ" and "mthdelflg" in table:
        if "delactiontype" in record:  # a stock that still trades may have a row too
            record = record[record["delactiontype"].notna() & (record["delactiontype"] != "N/A")]
        # The flag says which month takes the return. With none, no return is in MthRet.
        flagged = table[events(table, form)["gone"]].groupby("id")["month"].max()
        record["month"] = record["id"].map(flagged).fillna(record["month"]).astype(np.int32)
        record["unflagged"] = ~record["id"].isin(flagged.index)
    table = table.drop(columns=record.columns.difference(key), errors="ignore")
    table = table.merge(record.drop_duplicates(key, keep="last"), "outer")
    if "unflagged" in table:
        unflagged = table.pop("unflagged").eq(True)
        table["mthdelflg"] = table["mthdelflg"].astype(object).mask(unflagged, MISSING)
    return table


def lacking(table: pd.DataFrame, form: str) -> dict[str, list[str]]:
    """The columns that this file's own delistings need and that it lacks, by their waiver."""
    needed, dates = NUMBERS["legacy"], []
    if form == "CIZ":
        flags, needed = set(table.get("mthdelflg", pd.Series([GAP])).unique()), ["mthdelflg"]
        if flags & {MISSING, GAP}:
            needed += ["delactiontype", "delreasontype"]
        if GAP in flags:
            needed.append("delret")
    elif (
        set(needed) <= set(table)
        and table["dlret"][table["dlstcd"].isin(PERFORMANCE_CODES)].count()
    ):
        dates = [
            " or ".join(either)
            for either in (["dlpdt"], LAST_TRADE)
            if set(table).isdisjoint(either)
        ]
    absent = [name for name in needed if name not in table]
    return {"delisting_returns": absent, "delisting_dates": dates}


def with_delistings(ret: pd.Series, found: pd.DataFrame) -> tuple[pd.Series, str]:
    imputed = found["failed"] & found["unknown"]
    for more in (found["more"], pd.Series(SHUMWAY_RETURN, ret.index).where(imputed)):
        ret = ((1 + ret) * (1 + more) - 1).fillna(ret).fillna(more)
    return ret, (
        f"{found['more'].count():,} delisting returns are compounded with the month's. "
        f"{imputed.sum():,} performance delistings with no known return get "
        f"{SHUMWAY_RETURN:.0%} (Shumway 1997)."
    )
