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
    "trading_status": "halted, or traded when issued, in the month before",
    "listed": "delisted in the month before",
}
# A characteristic that a publisher leaves to CRSP: minus this column of it, and whether in logs.
FromCrsp = dict[str, tuple[str, bool]]


def read_with_crsp(
    study: Study,
    date: str,
    lag: int,
    regressors: dict[str, str],
    from_crsp: FromCrsp | None = None,
    doubted: dict[str, str] | None = None,
) -> Source:
    """A row dated by the column `date` was known at the end of the month `lag` months earlier."""
    settings = study.panel
    assert isinstance(settings, CrspPanel)
    problems, strays = Problems(), Problems()
    with problems.collect():
        crsp = read_crsp(settings.crsp, study)
    with problems.collect():
        file = TableFile(settings.path, settings)
        added = {name: how for name, how in (from_crsp or {}).items() if not file.has(name)}
        choice = choose_columns(study, [*file.columns, *added], BARRED, regressors, doubted)
        rows = file.read(
            id="permno",
            date=date,
            numbers=[name for name in choice.named if name not in added],
            maybe_numbers=[name for name in choice.unnamed if name not in added],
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
            f"No row of {settings.path} is a listed common stock of CRSP's in the month "
            "before its return. Do the two cover the same PERMNOs and years?"
        )
    for name, values in crsp.attributes.items():
        absent = False if name == "nyse" else np.nan
        known[name] = np.where(match >= 0, values.to_numpy()[match], absent)
    for name in added.keys() & {*choice.features, *choice.named}:
        rows.numbers[name] = _made_from(crsp, name, *added[name], match)
    if "sic2" in rows.labels:
        known["industry"] = rows.labels["sic2"]
    return Source(
        known=known[keep].reset_index(drop=True),
        # One column at a time, so that the file is never in memory twice.
        characteristics={name: rows.numbers.pop(name)[keep] for name in list(rows.numbers)},
        features=[name for name in choice.features if name not in rows.ignored],
        returns=crsp.returns,
        regressors=choice.regressors,
        ignored=choice.ignored | rows.ignored,
        dropped=dropped,
        notes=crsp.notes,
        downloads=crsp.downloads,
        problems=strays.causes,
    )


def _made_from(crsp: Crsp, name: str, column: str, in_logs: bool, match: np.ndarray) -> np.ndarray:
    values = crsp.returns[column] if column == "ret" else crsp.attributes.get(column)
    if values is None:
        raise InputError(
            f"The predictor {name} is made from CRSP, which has no {column.replace('_', ' ')}. "
            f"Export it with prices and shares, or list {name} under panel.exclude."
        )
    values = np.log(values.where(values > 0)) if in_logs else values
    return -np.append(values.to_numpy(float), np.nan)[match]


def _screens(match: np.ndarray, crsp: Crsp) -> dict[str, np.ndarray]:
    """Judge each row by CRSP's row `match`."""
    tests = {"no CRSP row in the month before": match >= 0} if len(crsp.passes) > 1 else {}
    for name, passes in crsp.passes.items():
        tests[SCREENED_OUT[name]] = passes[match] | (match < 0)
    return tests
