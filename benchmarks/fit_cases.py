"""Named studies on simulated stocks, for boundsort and for a rival."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from boundsort.data.layouts.simulated import Simulation, simulate
from boundsort.months import month_name
from boundsort.study.inputs import SimulatedPanel

LAST_YEAR = 2016
WINDOW_YEARS = 25


class Case(NamedTuple):
    models: list[str]
    stocks: int  # in a month: a window has 300 times as many rows
    years: int = 1
    characteristics: int = 94
    wide: bool = False  # with macro products and 74 industry dummies, which the peer lacks


CASES = {
    "linear": Case(["enet", "pcr", "pls"], 1050, years=6, characteristics=72),
    "xgb": Case(["xgb"], 1050, characteristics=72),
    "rf": Case(["rf"], 350),
    "rf-wide": Case(["rf"], 350, wide=True),
    "nn": Case(["nn3"], 350),
    "nn-wide": Case(["nn3"], 350, wide=True),
}


def write_case(case: Case, folder: Path, as_files: bool) -> tuple[dict[str, Any], pd.DataFrame]:
    """The study, and the `expected` and `realized` excess returns by `id` and holding month."""
    first_test_year = LAST_YEAR - case.years + 1
    panel = {"layout": "simulated", "stocks": case.stocks, "characteristics": case.characteristics}
    panel |= {"first_year": first_test_year - WINDOW_YEARS, "last_year": LAST_YEAR}
    panel |= {"macro": True, "industries": 74} if case.wide else {}
    simulation = simulate(SimulatedPanel(**panel))
    study = {
        "panel": panel,
        "industry_dummies": case.wide,
        "window": {"first_test_year": first_test_year, "last_test_year": LAST_YEAR},
        "models": case.models,
    }
    if as_files:
        study |= write_files(simulation, folder)
    keys = simulation.source.known[["id", "month"]]
    truth = keys.assign(month=keys["month"] + 1, expected=simulation.expected)
    truth = truth.merge(simulation.source.returns, how="left").astype({"id": str})
    rf = simulation.market.rf.round(4) if as_files else simulation.market.rf
    truth["realized"] = truth.pop("ret") - truth["month"].map(rf)
    return study, truth.set_index(["id", "month"])


def write_files(simulation: Simulation, folder: Path) -> dict[str, Any]:
    """For the peer, which cannot simulate."""
    source, market = simulation.source, simulation.market
    keys = source.known[["id", "month"]]
    table = pd.concat(
        [keys.merge(source.returns, how="left"), pd.DataFrame(source.characteristics)], axis=1
    )
    starts = table.pop("month").to_numpy("int64").astype("datetime64[M]")
    table["date"] = pd.to_datetime(starts) + pd.offsets.MonthEnd()
    table.to_parquet(folder / "panel.parquet")

    factors = (100 * pd.concat([market.ff3, market.rf.rename("RF")], axis=1)).round(2)
    factors.index = [month_name(month).replace("-", "") for month in factors.index]
    (folder / "ff3.csv").write_text("Simulated factors\n\n" + factors.to_csv(float_format="%.2f"))

    return {
        "panel": {
            "layout": "table",
            "path": str(folder / "panel.parquet"),
            "columns": {"id": "id", "date": "date", "ret": "ret"},
            "features": "all",
            "return_timing": "own_month",
            "return_kind": "total",
        },
        "factors": {"ff3": str(folder / "ff3.csv")},
    }
