"""Time a whole study from nothing, and each of its rules.

python -m benchmarks.study config.yaml
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from benchmarks.measure import measure, snakemake
from boundsort.forecasting.saved import read_about
from boundsort.tracking import places, receipts


def job_seconds(results: Path) -> pd.DataFrame:
    """Each job's own work in its worker, by `kind` of job."""
    jobs = []
    for file in (results / places.SAVED_MODELS).glob("*/*/*.npz"):
        jobs.append((f"fits: {file.parts[-3]}", read_about(file)["record"]["seconds"]))
    for name in receipts.names(results):
        folder, second, *_ = [*name.split("/"), ""]
        kind = f"{folder}: {second}" if folder in ("analyses", "residuals") else folder
        jobs.append((kind, receipts.read(results, name)["seconds"]))
    return pd.DataFrame(jobs, columns=["kind", "seconds"])


def seconds_by_rule(results: Path) -> str:
    times = job_seconds(results).groupby("kind")["seconds"].agg(["count", "sum", "max"])
    return tabulate(
        times, ["jobs", "count", "seconds", "longest"], floatfmt=("", ".0f", ".1f", ".2f")
    )


def disk_gb(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder to keep the results in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results, log = options.keep or Path(folder) / "results", Path(folder) / "log"
        if results.exists():
            parser.error(f"{results} exists, and would not be run from nothing")
        command = snakemake(options.study, "--config", f"results={results}", cores=options.cores)
        cost = measure(command, log)
        print(log.read_text(), seconds_by_rule(results), sep="\n")
        disk = disk_gb(results)
        print(f"\n{cost.seconds:.0f} s, {cost.peak_gb:.2f} GB at peak, {disk:.2f} GB on disk")


if __name__ == "__main__":
    main()
