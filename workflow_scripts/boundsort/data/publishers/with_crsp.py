"""A file of characteristics joined to CRSP: what the `gkx` and `osap` layouts share."""

import numpy as np
import pandas as pd

from boundsort.data.files.table_file import TableFile
from boundsort.data.ids import locate
from boundsort.data.problems import Problems
from boundsort.data.publishers.columns import choose_columns, screen
from boundsort.data.publishers.crsp import Crsp, read_crsp
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.study.layouts import CrspPanel
from boundsort.study.settings import Study

KEYS = {
    "permno": "the stock's id",
    "permco": "an identifier",
    "date": "the date",
    "yyyymm": "the date",
    "sic2": "the industry code",
}
# Some copies of datashare.csv carry these. They are not lagged: `mve0` over `mvel1` is the return.
CRSP_COLUMNS = """ret retx dlret dlstcd prc altprc shrout vol mve0 cfacpr shrcd exchcd siccd
    mthret mthretx mthprc mthcap mthvol"""
BARRED = KEYS | dict.fromkeys(CRSP_COLUMNS.split(), "a raw CRSP column, not a characteristic")
SCREENED_OUT = {
    "share_codes": "not common stock in the month before",
    "exchange_codes": "not on the NYSE, AMEX or Nasdaq in the month before",
}


def read_with_crsp(study: Study, date: str, lag: int, regressors: dict[str, str]) -> Source:
    """A row dated by the column `date` was known at the end of the month `lag` months earlier."""
    settings = study.panel
    assert isinstance(settings, CrspPanel)
    problems, strays = Problems(), Problems()
    with problems.collect():
        crsp = read_crsp(settings.crsp)
    with problems.collect():
        file = TableFile(settings.path, settings)
        choice = choose_columns(study, file.columns, BARRED, regressors)
        rows = file.read(
            id="permno",
            date=date,
            numbers=choice.named,
            maybe_numbers=choice.unnamed,
            labels=["sic2"] if file.has("sic2") else [],
            strays=strays,
        )
    if problems.causes:
        raise InputError(*problems.causes, *strays.causes)

    known = pd.DataFrame({"id": rows.id, "month": rows.month - lag})
    match = locate(rows.id, rows.month - lag, crsp.returns["id"], crsp.returns["month"])
    keep, dropped = screen(len(match), _screens(match, crsp))
    if not (keep & (match >= 0)).any():
        raise InputError(
            f"No row of {settings.path} is a listed common stock in {settings.crsp.path} in the "
            "month before its return. Do the two files cover the same PERMNOs and years?"
        )
    for name, values in crsp.attributes.items():
        absent = False if name == "nyse" else np.nan
        known[name] = np.where(match >= 0, values.to_numpy()[match], absent)
    if "sic2" in rows.labels:
        known["industry"] = rows.labels["sic2"]
    return Source(
        known=known[keep].reset_index(drop=True),
        # One column at a time, so that the file is never in memory twice.
        characteristics={name: rows.numbers.pop(name)[keep] for name in list(rows.numbers)},
        features=[name for name in choice.features if name not in rows.ignored],
        # Unscreened, because a stock's codes often change in the month that it fails.
        returns=crsp.returns,
        regressors=choice.regressors,
        ignored=choice.ignored | rows.ignored,
        dropped=dropped,
        notes=crsp.notes,
        problems=strays.causes,
    )


def _screens(match: np.ndarray, crsp: Crsp) -> dict[str, np.ndarray]:
    """Judge each row by CRSP's row `match`."""
    tests = {"no CRSP row in the month before": match >= 0} if crsp.passes else {}
    return tests | {SCREENED_OUT[name]: passes[match] for name, passes in crsp.passes.items()}
