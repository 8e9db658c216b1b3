"""Jensen, Kelly and Pedersen's characteristics, whose rows hold next month's excess return."""

import re

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import Rows, TableFile
from boundsort.data.problems import Problems
from boundsort.data.publishers.columns import choose_columns, screen
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.study.layouts import JkpPanel
from boundsort.study.settings import Study

TARGET = "ret_exc_lead1m"
REGRESSORS = {"size": "me", "beme": "be_me", "op": "ope_be", "inv": "at_gr1"}
NOT_FEATURES = {
    "an identifier or a date": "id permno permco gvkey iid date eom excntry curcd",
    "a flag or a code": "obs_main exch_main common primary_sec size_grp bidask source_crsp gics "
    "naics sic ff49 comp_tpci comp_exchg crsp_shrcd crsp_exchcd primaryexch conditionaltype",
    "a raw price or quantity": "me me_company me_lag1 prc prc_local prc_high prc_low fx dolvol "
    "shares tvol adjfct",
    "a return": "ret ret_local ret_lag_dif",
}
# `ret_12_1` and its like are characteristics. These are the target and its relatives.
RETURNS = re.compile(r"^ret_exc|lead\d|^ret_wins")
# Each source's exchange column and its code for the NYSE, the most trusted first.
NYSE_CODES = {"crsp_exchcd": "1", "primaryexch": "N", "comp_exchg": "11"}


def read(study: Study) -> Source:
    settings = study.panel
    assert isinstance(settings, JkpPanel)
    file = TableFile(settings.path, settings)
    barred = {name: reason for reason, names in NOT_FEATURES.items() for name in names.split()}
    barred |= {name: "a return" for name in map(str.casefold, file.columns) if RETURNS.search(name)}
    size = {} if file.has("me") else {"size": "market_equity"}
    choice = choose_columns(study, file.columns, barred, REGRESSORS | size)
    screens = [flag for flag in settings.screens if file.has(flag)]
    extras = [TARGET, *filter(file.has, ["prc", "sic"])]
    strays = Problems()
    rows = file.read(
        id="id",
        date="eom",
        numbers=list(dict.fromkeys([*choice.named, *extras])),
        maybe_numbers=choice.unnamed,
        labels=[*screens, *filter(file.has, NYSE_CODES)],
        strays=strays,
    )

    true = ["1", "true", "True", "TRUE"]
    tests = {f"{flag} is not 1": rows.labels[flag].isin(true) for flag in screens}
    keep, dropped = screen(len(rows.month), tests)
    if not keep.any():
        raise InputError(f"No row of {settings.path} passes panel.screens: {', '.join(screens)}.")

    known = _known(rows, choice.regressors.get("size"))[keep].reset_index(drop=True)
    returns = known[["id"]].assign(month=known["month"] + 1, ret=rows.numbers[TARGET][keep])
    features = [name for name in choice.features if name not in rows.ignored]
    absent = [flag for flag in settings.screens if flag not in screens]
    return Source(
        known=known,
        # One column at a time, so that the file is never in memory twice.
        characteristics={
            name: rows.numbers.pop(name)[keep] for name in dict.fromkeys(features + choice.named)
        },
        features=features,
        returns=returns,
        return_kind="excess",
        regressors=choice.regressors,
        ignored=choice.ignored | rows.ignored,
        dropped=dropped,
        notes=[f"The file has no {', '.join(absent)} to screen on."] if absent else [],
        problems=strays.causes,
    )


def _known(rows: Rows, market_cap: str | None) -> pd.DataFrame:
    known = pd.DataFrame({"id": rows.id, "month": rows.month})
    if market_cap:
        known["market_cap"] = rows.numbers[market_cap]
    if "prc" in rows.numbers:
        known["price"] = rows.numbers["prc"]
    if "sic" in rows.numbers:
        known["industry"] = np.where(rows.numbers["sic"] > 0, rows.numbers["sic"] // 100, np.nan)
    for column, code in reversed(NYSE_CODES.items()):
        if column in rows.labels:
            exchange = rows.labels[column]
            known["nyse"] = np.where(exchange.isna(), known.get("nyse", False), exchange == code)
    return known
