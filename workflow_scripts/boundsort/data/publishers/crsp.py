"""CRSP's monthly stock file, legacy or CIZ: returns with delistings, and the screens."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import TableFile
from boundsort.data.publishers import delistings
from boundsort.data.wrds.extracts import Wrds
from boundsort.errors import InputError
from boundsort.months import month_name
from boundsort.study.layouts import CRSP_WAIVERS, CrspFile
from boundsort.study.settings import Study

LETTERS = [prefix + letter for prefix in ("", ".") for letter in ascii_uppercase]
NO_RETURN = [*LETTERS, -44, -55, -66, -77, -88, -99]
CODES: dict[str, list] = dict.fromkeys(["ret", "mthret", "dlret", "delret"], NO_RETURN)
CODES |= {"siccd": [*LETTERS, 0], "prc": [0], "mthprc": [0]}
KEY = ["id", "month"]
FEWEST_LOST = 10

# Each screen, under the name that waives it: the values that pass, by column.
Screens = dict[str, dict[str, list[str]]]
LEGACY_SCREENS: Screens = {
    "share_codes": {"shrcd": ["10", "11"]},
    "exchange_codes": {"exchcd": ["1", "2", "3"]},
}
CIZ_SCREENS: Screens = {
    "share_codes": {
        "sharetype": ["NS"],
        "securitytype": ["EQTY"],
        "securitysubtype": ["COM"],
        "usincflg": ["Y"],
        "issuertype": ["ACOR", "CORP"],
    },
    "exchange_codes": {"primaryexch": ["N", "A", "Q"]},
    "trading_status": {"conditionaltype": ["RW", "NW"], "tradingstatusflg": ["A"]},
}

SCREENS = {"legacy": LEGACY_SCREENS, "CIZ": CIZ_SCREENS}
# The date, return, price and exchange, and the last one's code for NYSE.
NAMES = {
    "legacy": ("date", "ret", "prc", "exchcd", "1"),
    "CIZ": ("mthcaldt", "mthret", "mthprc", "primaryexch", "N"),
}


@dataclass
class Crsp:
    """One row per stock and month, unscreened."""

    returns: pd.DataFrame  # id, month, ret
    # Row for row, as at the month's end: any of market_cap (millions), price, nyse and industry.
    attributes: pd.DataFrame
    passes: dict[str, np.ndarray]  # row for row, for each screen that is not waived, and `listed`
    notes: list[str]
    downloads: list[Path]


def read_crsp(settings: CrspFile, study: Study) -> Crsp:
    with Wrds(study) as wrds:
        # Unscreened, because a stock's codes often change in the month that it fails.
        source = settings.path or wrds.table(["crsp.msf_v2"], "mthcaldt")
        file = TableFile(source, settings, "panel.crsp")
        form = "CIZ" if file.has("mthret") or file.has("mthcaldt") else "legacy"
        date, ret, price, exchange, nyse = NAMES[form]
        screens = {name: each for name, each in SCREENS[form].items() if name not in settings.waive}
        absent = {name: [c for c in each if not file.has(c)] for name, each in screens.items()}
        if form == "legacy" and not settings.delistings:  # known without reading a row
            absent["delisting_returns"] = [c for c in delistings.NUMBERS[form] if not file.has(c)]
        _require(file, settings, absent)

        codes = [column for screen in screens.values() for column in screen]
        numbers = [ret, *filter(file.has, [price, "shrout", "mthcap", "siccd"])]
        table = _read(file, date, form, numbers, [*codes, exchange])
        if settings.delistings or settings.download:
            source = settings.delistings or wrds.table(["crsp.stkdelists"], "delistingdt")
            dated = "delistingdt" if form == "CIZ" else "dlstdt"
            record = _read(TableFile(source, settings, "panel.crsp"), dated, form, [], [])
            table = delistings.joined(table, record, form)
    _require(file, settings, delistings.lacking(table, form))

    notes = [f"CRSP's file is in the {form} format."]
    notes += [f"The study waives {name}: {CRSP_WAIVERS[name]}." for name in settings.waive]
    found = delistings.events(table, form)
    returns = table[KEY].assign(ret=table[ret].astype(float))
    passes = {
        name: np.all([table[column].isin(values) for column, values in screen.items()], axis=0)
        for name, screen in screens.items()
    }
    if "delisting_returns" not in settings.waive:
        returns["ret"], note = delistings.with_delistings(returns["ret"], found)
        notes.append(note)
        if "every_delisting" not in settings.waive:
            _refuse_if_lost(table, found, any(each.all() for each in passes.values()), file)
    attributes = _attributes(table, price)
    if exchange in table:
        attributes["nyse"] = table[exchange] == nyse
    passes["listed"] = ~found["gone"].to_numpy()
    return Crsp(returns, attributes, passes, notes, wrds.files)


def _read(
    file: TableFile, date: str, form: str, numbers: list[str], labels: list[str]
) -> pd.DataFrame:
    """These columns, and whichever of those on delistings the file has."""
    numbers = [*numbers, *filter(file.has, delistings.NUMBERS[form])]
    labels = list(filter(file.has, dict.fromkeys([*labels, *delistings.LABELS[form]])))
    missing = {name: CODES[name] for name in numbers if name in CODES}
    rows = file.read(id="permno", date=date, numbers=numbers, labels=labels, missing=missing)
    table = pd.DataFrame({"id": rows.id, "month": rows.month, **rows.numbers, **rows.labels})
    if form == "legacy":  # whose labels on delistings are all dates
        for name in filter(file.has, delistings.LABELS[form]):
            table[name] = file.days(rows.labels[name])
    return _merge_repeats(table, file)


def _require(file: TableFile, settings: CrspFile, absent: dict[str, list[str]]) -> None:
    waived = set(settings.waive)
    if "delisting_returns" in waived:
        waived.add("delisting_dates")
    causes = [
        f"{file.path} has no {', '.join(columns).upper().replace(' OR ', ' or ')}. Export it again "
        f"with that, {'name a file of delistings as panel.crsp.delistings, ' * ('delist' in name)}"
        f"or add {name} to panel.crsp.waive and accept that {CRSP_WAIVERS[name]}."
        for name, columns in absent.items()
        if columns and name not in waived
    ]
    if causes:
        raise InputError(*causes)


def _refuse_if_lost(
    table: pd.DataFrame, found: pd.DataFrame, screened: bool, file: TableFile
) -> None:
    """A screen, or a merge by hand, cuts the last rows of stocks, which hold the worst returns."""
    stocks = table[KEY].assign(gone=found["gone"]).groupby("id").max()
    left = stocks["gone"][stocks["month"] < table["month"].max()]
    counts = {"stocks that leave it": ((~left).sum(), len(left), 0.1 if screened else 0.3)}
    if "delactiontype" in table:
        flagged = table["delactiontype"][
            table["mthdelflg"].isin([delistings.MISSING, delistings.GAP])
        ]
        counts["stocks flagged M or G"] = flagged.isna().sum(), len(flagged), 0.3
    for which, (lost, count, share) in counts.items():
        if lost >= max(FEWEST_LOST, share * count):
            raise InputError(
                f"{file.path} seems to have lost delistings: {lost:,} of the {count:,} {which} "
                "have none. Export it with no screen and with all its delistings, or add "
                "every_delisting to panel.crsp.waive and accept that "
                f"{CRSP_WAIVERS['every_delisting']}."
            )


def _merge_repeats(table: pd.DataFrame, file: TableFile) -> pd.DataFrame:
    """An export repeats a stock-month for each of its events. The rows must not disagree."""
    repeated = table.duplicated(KEY, keep=False)
    if not repeated.any():
        return table
    groups = table[repeated].groupby(KEY)
    disagree = (groups.nunique() > 1).stack()
    if disagree.any():
        permno, month, column = disagree.idxmax()
        raise InputError(
            f"{file.path} has rows for PERMNO {permno} in {month_name(month)} that differ in "
            f"{column.upper()}. Give CRSP's monthly file, and keep one row where repeats disagree."
        )
    return pd.concat([table[~repeated], groups.first().reset_index()], ignore_index=True)


def _attributes(table: pd.DataFrame, price: str) -> pd.DataFrame:
    attributes = pd.DataFrame(index=table.index)
    if price in table:
        attributes["price"] = table[price].abs()  # a negative price is a bid-ask midpoint
    if "mthcap" in table:
        attributes["market_cap"] = table["mthcap"] / 1000
    elif price in table and "shrout" in table:
        attributes["market_cap"] = attributes["price"] * table["shrout"] / 1000
    if "siccd" in table:
        attributes["industry"] = table["siccd"] // 100
    return attributes
