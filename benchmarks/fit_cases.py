"""Named studies on simulated stocks, written as files that both boundsort and the peer read."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from boundsort.data.layouts.simulated import simulate
from boundsort.months import month_name
from boundsort.study.inputs import SimulatedPanel

CHARACTERISTICS = 72
LAST_YEAR = 2016
WINDOW_YEARS = 25


class Case(NamedTuple):
    models: list[str]
    stocks: int  # in a month: 1,050 give a window of over 300,000 rows
    years: int
    grids: dict[str, Any]  # what differs from the defaults, to spare the peer


CASES = {
    "linear": Case(["enet", "pcr", "pls"], 1050, 6, {}),
    "linear25": Case(["enet", "pcr", "pls"], 1050, 25, {}),
    "xgb": Case(["xgb"], 1050, 1, {}),
    "rf": Case(["rf"], 150, 1, {"rf": {"n_estimators": 40}}),
    "networks": Case(["nn3"], 200, 1, {"nn": {"seeds": 4, "epochs": 30, "batch_size": 5000}}),
    "networks-full": Case(["nn3"], 1050, 1, {}),  # for a GPU
}


def write_case(case: Case, folder: Path) -> tuple[dict[str, Any], pd.DataFrame]:
    """The study, and the `expected` and `realized` excess returns by `id` and holding month."""
    first_test_year = LAST_YEAR - case.years + 1
    simulation = simulate(
        SimulatedPanel(
            layout="simulated",
            stocks=case.stocks,
            characteristics=CHARACTERISTICS,
            first_year=first_test_year - WINDOW_YEARS,
            last_year=LAST_YEAR,
        )
    )
    source, market = simulation.source, simulation.market
    keys = source.known[["id", "month"]]
    table = pd.concat(
        [keys.merge(source.returns, how="left"), pd.DataFrame(source.characteristics)], axis=1
    )
    starts = table.pop("month").to_numpy("int64").astype("datetime64[M]")
    table["date"] = pd.to_datetime(starts) + pd.offsets.MonthEnd()
    table.to_parquet(folder / "panel.parquet")

    factors = (100 * pd.concat([market.ff3, market.rf.rename("RF")], axis=1)).round(2)
    truth = keys.assign(month=keys["month"] + 1, expected=simulation.expected)
    truth = truth.merge(source.returns, how="left").astype({"id": str})
    truth["realized"] = truth.pop("ret") - truth["month"].map(factors["RF"] / 100)
    factors.index = [month_name(month).replace("-", "") for month in factors.index]
    (folder / "ff3.csv").write_text("Simulated factors\n\n" + factors.to_csv(float_format="%.2f"))

    study = {
        "panel": {
            "layout": "table",
            "path": str(folder / "panel.parquet"),
            "columns": {"id": "id", "date": "date", "ret": "ret"},
            "features": "all",
            "return_timing": "own_month",
            "return_kind": "total",
        },
        "factors": {"ff3": str(folder / "ff3.csv")},
        "window": {"first_test_year": first_test_year, "last_test_year": LAST_YEAR},
        "models": case.models,
        "grids": case.grids,
    }
    return study, truth.set_index(["id", "month"])
