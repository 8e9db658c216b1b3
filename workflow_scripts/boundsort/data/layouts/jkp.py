"""Jensen, Kelly and Pedersen's characteristics, whose rows hold next month's excess return."""

import numpy as np
import pandas as pd

from boundsort.data.checks.description import name_countries
from boundsort.data.files.table_file import Rows, TableFile
from boundsort.data.problems import Problems
from boundsort.data.publishers import jkp_columns, jkp_cutoffs
from boundsort.data.publishers.columns import choose_columns, screen
from boundsort.data.source import Source
from boundsort.data.wrds.extracts import Wrds
from boundsort.data.wrds.server import Filter
from boundsort.errors import InputError
from boundsort.study.conflicts import unasked_us_factors
from boundsort.study.layouts import JkpPanel
from boundsort.study.settings import Study

TABLES = ["contrib_global_factor.global_factor", "contrib.global_factor"]
TARGET = "ret_exc_lead1m"
REGRESSORS = {"size": "me", "beme": "be_me", "op": "ope_be", "inv": "at_gr1"}
# Each source's exchange column and its code for the NYSE, the most trusted first.
NYSE_CODES = {"crsp_exchcd": "1", "primaryexch": "N", "comp_exchg": "11"}
LABELS = ["excntry", "size_grp", "source_crsp", *NYSE_CODES]
TRUE = ["1", "true", "True", "TRUE"]
LAST_PERMNO = 99_999  # the ids of Compustat's rows have nine digits


def read(study: Study) -> Source:
    settings, strays = study.panel, Problems()
    assert isinstance(settings, JkpPanel)
    with Wrds(study) as wrds:
        table = settings.path or wrds.table(TABLES, "eom", lambda names: _filter(settings, names))
        file = TableFile(table, settings)
        size = {} if file.has("me") else {"size": "market_equity"}
        others = jkp_columns.unpublished(file.columns) if settings.features == "published" else {}
        barred = jkp_columns.barred(file.columns)
        choice = choose_columns(study, file.columns, barred, REGRESSORS | size, others)
        screens = [flag for flag in settings.screens if file.has(flag)]
        extras = [TARGET, *filter(file.has, ["prc", "sic"])]
        rows = file.read(
            id="id",
            date="eom",
            numbers=list(dict.fromkeys([*choice.named, *extras])),
            maybe_numbers=choice.unnamed,
            labels=[*screens, *filter(file.has, LABELS)],
            strays=strays,
        )

    known = _known(rows, choice.regressors.get("size"))
    from_crsp = _from_crsp(rows)
    known["country"] = _countries(rows, from_crsp, settings, file)
    tests = {"of another country": known["country"].notna().to_numpy()}
    tests |= {f"{flag} is not 1": rows.labels[flag].isin(TRUE) for flag in screens}
    tests["delisted, or with no market cap, by the month's end"] = _buyable(known, rows, from_crsp)
    keep, dropped = screen(len(rows.month), tests)
    if not keep.any():
        reasons = "; ".join(f"{reason} ({count:,})" for reason, count in dropped.items())
        raise InputError(f"No row of {file.path} passes panel.screens. Dropped: {reasons}.")
    known = known[keep].reset_index(drop=True)
    countries = _chosen(known, settings, file)
    if causes := list(unasked_us_factors(study, countries)):
        raise InputError(*causes)

    features = [name for name in choice.features if name not in rows.ignored]
    absent = [flag for flag in settings.screens if flag not in screens]
    source = Source(
        known=known,
        returns=known[["id"]].assign(month=known["month"] + 1, ret=rows.numbers[TARGET][keep]),
        # One column at a time, so that the file is never in memory twice.
        characteristics={
            name: rows.numbers.pop(name)[keep] for name in dict.fromkeys(features + choice.named)
        },
        features=features,
        return_kind="excess",
        regressors=choice.regressors,
        ignored=choice.ignored | rows.ignored,
        dropped=dropped,
        notes=[f"The file has no {', '.join(absent)} to screen on."] if absent else [],
        downloads=wrds.files,
        problems=strays.causes,
    )
    jkp_cutoffs.clip_returns(source, ~from_crsp[keep], study)
    if countries != ["USA"]:
        labels = rows.labels.get("size_grp")
        jkp_cutoffs.add_sizes(source, None if labels is None else labels[keep], study)
    return source


def _filter(settings: JkpPanel, columns: list[str]) -> Filter:
    """A row with no return is fetched whatever its flags, to show where a stock's life ends."""
    flags = [f"{flag}::int = 1" for flag in sorted(settings.screens) if flag in columns]
    where = f"({' and '.join(flags) or 'true'} or {TARGET} is null)"
    if settings.named_countries:
        where += " and excntry = any({values})"
    return Filter(where, settings.named_countries)


def _from_crsp(rows: Rows) -> np.ndarray:
    if "source_crsp" in rows.labels:
        return rows.labels["source_crsp"].isin(TRUE)
    codes, ids = pd.factorize(rows.id)
    is_permno = np.asarray(pd.to_numeric(ids, errors="coerce") <= LAST_PERMNO)[codes]
    if "excntry" in rows.labels:
        return is_permno & rows.labels["excntry"].isin(["USA", "usa"])
    return is_permno


def _countries(
    rows: Rows, from_crsp: np.ndarray, settings: JkpPanel, file: TableFile
) -> pd.Categorical:
    """Each row's country, if it is one that the study takes."""
    named = settings.named_countries
    if "excntry" not in rows.labels:
        if len(named) != 1 and not from_crsp.all():
            raise InputError(
                f"{file.path} has no `excntry`, and not all its rows are CRSP's. Export it with "
                "that column, or name its one country, as in `panel.countries: [JPN]`."
            )
        only = named if len(named) == 1 else ["USA"]
        return pd.Categorical.from_codes(np.zeros(len(from_crsp), int), pd.Index(only))
    written = rows.labels["excntry"]
    countries = pd.Categorical(written.categories.str.upper()).take(written.codes, allow_fill=True)
    return countries.set_categories(named) if named else countries


def _chosen(known: pd.DataFrame, settings: JkpPanel, file: TableFile) -> list[str]:
    stocks = known.groupby("country", observed=True)["id"].nunique().to_dict()
    if len(stocks) > 1 and not settings.countries:
        raise InputError(
            f"{file.path} has stocks of {len(stocks)} countries: {name_countries(stocks)}. Pick "
            f"yours, as in `panel.countries: [{next(iter(stocks))}]`, or say `all`."
        )
    if absent := [name for name in settings.named_countries if name not in stocks]:
        raise InputError(f"panel.countries: {file.path} has no stock of {', '.join(absent)}.")
    return list(stocks)


def _buyable(known: pd.DataFrame, rows: Rows, from_crsp: np.ndarray) -> np.ndarray:
    """A delisting month has a row, and JKP too drop it.

    CRSP gives a stock that is listed at a month's end a later row, or else a return. So a last row
    with no return is of one that had gone, which was known by then.
    """
    month, earns = known["month"].to_numpy(), ~np.isnan(rows.numbers[TARGET])
    is_last = month == known.groupby("id")["month"].transform("max").to_numpy()
    # CRSP's rows may end before the file does.
    usual = pd.Series(earns[from_crsp]).groupby(month[from_crsp]).mean()
    gone = from_crsp & is_last & ~earns & np.isin(month, usual.index[usual > 0.5])
    if "market_cap" in known and known["market_cap"].notna().any():
        gone |= known["market_cap"].isna().to_numpy()
    return ~gone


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
