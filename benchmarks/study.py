"""Time a whole study from nothing, and each of its rules.

python -m benchmarks.study config.yaml
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from benchmarks.measure import measure, snakemake
from boundsort.jobs import receipts


def seconds_by_rule(results: Path) -> str:
    """Each kind of job's time in its worker, from the receipts."""
    jobs = []
    for name in receipts.names(results):
        folder, second, *_ = [*name.split("/"), ""]
        fit = folder in ("forecasts", "residuals")
        kind = (
            f"fits: {second}" if fit else f"{folder}: {second}" if folder == "analyses" else folder
        )
        jobs.append((kind, receipts.read(results, name)["seconds"]))
    times = pd.DataFrame(jobs).groupby(0)[1].agg(["count", "sum", "max"])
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
