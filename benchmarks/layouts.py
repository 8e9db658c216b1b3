"""Time `check` on each layout and file type, at a usual size and at ten times that.

    python -m benchmarks.layouts
    python -m benchmarks.layouts gkx prices --stocks 200

The files are simulated: 25 years of 12 characteristics, or for `prices` 20 years of days.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from pyarrow import csv

from benchmarks.measure import measure, snakemake
from boundsort.data.layouts.simulated import simulate
from boundsort.study.inputs import SimulatedPanel

CASES = ["table.csv", "table.parquet", "table.feather", "table.dta", "gkx", "osap", "jkp", "prices"]


def write_csv(frame: pd.DataFrame, path: Path) -> str:
    csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)
    return str(path)


def yyyymm(month: pd.Series) -> pd.Series:
    return (month // 12 + 1970) * 100 + month % 12 + 1


def daily_prices(stocks: int) -> pd.DataFrame:
    rng, days = np.random.default_rng(0), pd.bdate_range("1997", "2016-12-31")
    prices = 50 * np.exp(rng.normal(0, 0.02, (stocks, len(days))).cumsum(axis=1)).ravel()
    tickers = pd.Categorical([f"T{n}" for n in range(stocks)]).repeat(len(days))
    dates = np.tile(days.strftime("%Y%m%d").astype(int), stocks)
    volume = rng.integers(1000, 100_000, len(prices))
    return pd.DataFrame({"ticker": tickers, "date": dates, "close": prices, "volume": volume})


def write_panel(case: str, stocks: int, folder: Path) -> tuple[dict[str, Any], int]:
    """The study's `panel` block, and the rows of its file."""
    file = folder / (case if "." in case else "panel.csv")
    if case == "prices":
        prices = daily_prices(stocks // 4)
        return {"layout": case, "path": write_csv(prices, file)}, len(prices)
    source = simulate(SimulatedPanel(layout="simulated", stocks=stocks, first_year=1992)).source
    rows = source.known[["id", "month"]].merge(source.returns, how="left")
    features = pd.DataFrame(source.characteristics).astype(float).round(6)
    stock, date, ret = rows["id"], yyyymm(rows["month"]), rows["ret"].round(6)
    if case.startswith("table"):
        table = features.assign(id=stock, date=date, ret=ret)
        writers = {".parquet": table.to_parquet, ".feather": table.to_feather}
        writers |= {".dta": table.to_stata, ".csv": lambda path: write_csv(table, path)}
        writers[file.suffix](file)
        timing = {"features": "all", "return_timing": "own_month", "return_kind": "total"}
        return {"path": str(file), **timing}, len(rows)
    if case == "jkp":
        lead = rows.assign(month=rows["month"] + 1)[["id", "month"]].merge(source.returns, "left")
        keys = {
            "id": stock,
            "eom": date,
            "excntry": "USA",
            "source_crsp": 1,
            "me": source.known["market_cap"],
        }
        table = features.assign(**keys, ret_exc_lead1m=lead["ret"])
        return {"layout": case, "path": write_csv(table, file)}, len(rows)
    dated = {"DATE": yyyymm(rows["month"] + 1)} if case == "gkx" else {"yyyymm": date}
    merges = np.where(stock.duplicated(keep="last"), np.nan, 233)
    codes = {"SHRCD": 11, "EXCHCD": 1, "DLRET": np.nan, "DLSTCD": merges, "PRC": 9, "SHROUT": 9}
    crsp = pd.DataFrame({"PERMNO": stock, "date": date, "RET": ret, **codes})
    files = {"path": write_csv(features.assign(permno=stock, **dated), file)}
    return {"layout": case, "crsp": write_csv(crsp, folder / "crsp.csv"), **files}, len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--stocks", type=int, default=2000, help="in a month, at the usual size")
    options = parser.parse_args()
    for case in options.cases:
        for stocks in (options.stocks, 10 * options.stocks):
            with tempfile.TemporaryDirectory() as name:
                folder, file = Path(name), Path(name) / "study.yaml"
                panel, rows = write_panel(case, stocks, folder)
                study = {"results": f"{folder}/results", "panel": panel, "factors": "none"}
                file.write_text(yaml.safe_dump(study | {"window": {"train_years": 10}}))
                cost = measure(snakemake(file, "check"), folder / "log")
                print(f"{case:<14} {rows:>11,} rows {cost.seconds:6.1f} s {cost.peak_gb:5.2f} GB")


if __name__ == "__main__":
    main()
