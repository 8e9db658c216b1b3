"""CRSP's monthly stock file, legacy or CIZ: returns with delistings, and the screens."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import TableFile
from boundsort.errors import InputError
from boundsort.months import month_name
from boundsort.study.layouts import CrspFile

LETTERS = [prefix + letter for prefix in ("", ".") for letter in ascii_uppercase]
NO_RETURN = [*LETTERS, -44, -55, -66, -77, -88, -99]
PERFORMANCE_DELISTINGS = [500, *range(520, 585)]
SHUMWAY_RETURN = -0.3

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
}
WITHOUT = {
    "delisting_returns": "failed stocks keep no delisting return, which flatters the results",
    "share_codes": "funds, ADRs and REITs are mixed in with common stock",
    "exchange_codes": "stocks off the NYSE, AMEX and Nasdaq are mixed in",
}


@dataclass
class Crsp:
    """One row per stock and month, unscreened."""

    returns: pd.DataFrame  # id, month, ret
    # Row for row, as at the month's end: any of market_cap (millions), price, nyse and industry.
    attributes: pd.DataFrame
    passes: dict[str, np.ndarray]  # row for row, for each screen that is not waived
    notes: list[str]


def read_crsp(settings: CrspFile) -> Crsp:
    file = TableFile(settings.path, settings, "panel.crsp")
    ciz = file.has("mthret") or file.has("mthcaldt")
    date, ret, price = ("mthcaldt", "mthret", "mthprc") if ciz else ("date", "ret", "prc")
    exchange, nyse = ("primaryexch", "N") if ciz else ("exchcd", "1")
    screens = {
        name: screen
        for name, screen in (CIZ_SCREENS if ciz else LEGACY_SCREENS).items()
        if name not in settings.waive
    }
    # CIZ's return already includes the delisting return.
    delists = not ciz and "delisting_returns" not in settings.waive
    needs = {name: list(screen) for name, screen in screens.items()}
    _require(file, settings, needs | ({"delisting_returns": ["dlret"]} if delists else {}))

    optional = [price, "shrout", "mthcap", "siccd", *(["dlret", "dlstcd"] if delists else [])]
    numbers = [ret, *filter(file.has, optional)]
    codes = [column for screen in screens.values() for column in screen]
    labels = list(filter(file.has, dict.fromkeys([*codes, exchange])))
    missing: dict[str, list] = {
        ret: NO_RETURN,
        "dlret": NO_RETURN,
        "siccd": [*LETTERS, 0],
        price: [0],
    }
    rows = file.read(
        id="permno",
        date=date,
        numbers=numbers,
        labels=labels,
        missing={name: missing[name] for name in numbers if name in missing},
    )
    table = pd.DataFrame({"id": rows.id, "month": rows.month, **rows.numbers, **rows.labels})
    table = _merge_repeats(table, settings)

    notes = [f"CRSP's file is in the {'CIZ' if ciz else 'legacy'} format."]
    notes += [
        f"The study waives {name}: {WITHOUT[name]}."
        for name in WITHOUT
        if name in settings.waive and not (ciz and name == "delisting_returns")
    ]
    returns = table[["id", "month"]].assign(ret=table[ret].astype(float))
    if delists:
        returns["ret"], note = _with_delistings(table)
        notes.append(note)
    attributes = _attributes(table, price)
    if exchange in table:
        attributes["nyse"] = table[exchange] == nyse
    passes = {
        name: np.all([table[column].isin(values) for column, values in screen.items()], axis=0)
        for name, screen in screens.items()
    }
    return Crsp(returns, attributes, passes, notes)


def _require(file: TableFile, settings: CrspFile, needs: dict[str, list[str]]) -> None:
    causes = [
        f"{settings.path} has no {', '.join(absent).upper()}. Export it again with that, or add "
        f"{name} to panel.crsp.waive and accept that {WITHOUT[name]}."
        for name, columns in needs.items()
        if (absent := [column for column in columns if not file.has(column)])
    ]
    if causes:
        raise InputError(*causes)


def _merge_repeats(table: pd.DataFrame, settings: CrspFile) -> pd.DataFrame:
    """An export repeats a stock-month for each of its events. The rows must not disagree."""
    key = ["id", "month"]
    repeated = table.duplicated(key, keep=False)
    if not repeated.any():
        return table
    groups = table[repeated].groupby(key)
    disagree = (groups.nunique() > 1).stack()
    if disagree.any():
        permno, month, column = disagree.idxmax()
        raise InputError(
            f"{settings.path} has rows for PERMNO {permno} in {month_name(month)} that differ in "
            f"{column.upper()}. Give CRSP's monthly file, and keep one row where repeats disagree."
        )
    return pd.concat([table[~repeated], groups.first().reset_index()], ignore_index=True)


def _with_delistings(table: pd.DataFrame) -> tuple[pd.Series, str]:
    ret, delisting = table["ret"].astype(float), table["dlret"].astype(float)
    note = f"{delisting.count():,} delisting returns are compounded with RET."
    if "dlstcd" in table:
        unknown = delisting.isna() & table["dlstcd"].isin(PERFORMANCE_DELISTINGS)
        delisting = delisting.mask(unknown, SHUMWAY_RETURN)
        note += (
            f" {unknown.sum():,} performance delistings with no DLRET get "
            f"{SHUMWAY_RETURN:.0%} (Shumway 1997)."
        )
    else:
        note += " With no DLSTCD column, performance delistings that lack a DLRET get none."
    return ((1 + ret) * (1 + delisting) - 1).fillna(ret).fillna(delisting), note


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
