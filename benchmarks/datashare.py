"""Time and peak memory of turning a generated datashare.csv and CRSP file into a panel.

    python benchmarks/datashare.py                 # the real size: 4 million rows by 97 columns
    python benchmarks/datashare.py --rows 100000

It runs at a quarter of the size and at the whole, each in a fresh process, to show how cost grows.
The files hold random numbers, and need about 4 GB in --folder at the real size.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MONTHS = 720
CHARACTERISTICS = ["mvel1", "bm", "operprof", "agr", *(f"x{number}" for number in range(90))]
MISSING_SHARE = 0.25


def generate(folder: Path, rows: int) -> None:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    rng, stocks = np.random.default_rng(0), max(rows // MONTHS, 10)
    dates = pd.date_range("1957-01-01", periods=MONTHS + 1, freq="BME").strftime("%Y%m%d")

    def keys(month: int, date: str) -> dict[str, np.ndarray]:
        # Each month the oldest stocks leave and new ones list.
        permno = 10_000 + month * stocks // 150 + np.arange(stocks)
        return {"permno": permno, date: np.full(stocks, int(dates[month]))}

    def characteristics(month: int) -> pa.Table:
        values = rng.normal(size=(len(CHARACTERISTICS), stocks)).round(9)
        absent = rng.random(values.shape) < MISSING_SHARE
        columns = {
            name: pa.array(values[i], mask=absent[i]) for i, name in enumerate(CHARACTERISTICS)
        }
        known = keys(month, "DATE") | {"DATE": keys(month + 1, "DATE")["DATE"]}
        return pa.table(known | columns | {"sic2": known["permno"] % 74 + 1})

    def stock_file(month: int) -> pa.Table:
        stays = np.arange(stocks) >= (month + 1) * stocks // 150 - month * stocks // 150
        returns = rng.normal(0.01, 0.1, stocks).round(6).astype(str)
        return pa.table(
            keys(month, "date")
            | {
                "SHRCD": np.full(stocks, 11),
                "EXCHCD": rng.integers(1, 4, stocks),
                "DLSTCD": pa.array(np.full(stocks, 233), mask=stays),
                "DLRET": pa.nulls(stocks),
                "PRC": rng.uniform(-20, 100, stocks).round(3),
                "RET": np.where(rng.random(stocks) < 0.01, "C", returns),
                "SHROUT": rng.integers(1000, 100_000, stocks),
            }
        )

    options = csv.WriteOptions(quoting_style="none")
    for name, month_of, months in (
        ("datashare.csv", characteristics, MONTHS),
        ("crsp.csv", stock_file, MONTHS + 1),
    ):
        with csv.CSVWriter(folder / name, month_of(0).schema, write_options=options) as writer:
            for month in range(months):
                writer.write_table(month_of(month))


def measure(folder: Path) -> None:
    start = time.perf_counter()
    from boundsort.data.build import read_study_data
    from boundsort.study.settings import Study

    files = {"path": folder / "datashare.csv", "crsp": folder / "crsp.csv"}
    study = Study(
        results=folder, panel={"layout": "gkx", **files}, factors=None, industry_dummies=True
    )
    panel, _, _ = read_study_data(study)
    seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{len(panel.month):>10,} {panel.features.shape[1]:>9} "
        f"{files['path'].stat().st_size / 1e9:>8.2f} {seconds:>8.1f} "
        f"{usage.ru_utime + usage.ru_stime:>8.1f} {peak / 1e9:>8.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--folder", type=Path, help="where the files go for a while")
    parser.add_argument("--step", choices=["generate", "measure"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step == "generate":
        return generate(arguments.folder, arguments.rows)
    if arguments.step == "measure":
        return measure(arguments.folder)

    print("      rows  features  file GB  seconds    CPU s  peak GB", flush=True)
    for rows in (arguments.rows // 4, arguments.rows):
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            # A child inherits its parent's peak memory, so the parent does none of the work.
            for step in ("generate", "measure"):
                options = ["--step", step, "--rows", str(rows), "--folder", folder]
                subprocess.run([sys.executable, __file__, *options], check=True)


if __name__ == "__main__":
    main()
