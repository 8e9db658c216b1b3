"""Time `snakemake fits` against a rival, on the same study and cores, start-up included.

    python -m benchmarks.fits linear xgb
    python -m benchmarks.fits rf nn rf-wide nn-wide --against a72513f --seeds 5
    python -m benchmarks.fits nn --stocks 1050 --device cuda
    python -m benchmarks.fits my_study.yaml --models rf xgb --years 2012 2012

Run it from the top of a clone. A named case is simulated. For the peer, a study file must be a
clean Parquet `table` of own-month total returns, with `columns`, `factors.ff3` and the test years
given. The peer uses a GPU for its networks alone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from tabulate import tabulate

from benchmarks import accuracy
from benchmarks.fit_cases import CASES, write_case
from benchmarks.measure import ROOT, Cost, measure, snakemake
from boundsort.study.models import MODELS, Grids
from boundsort.study.settings import Window

OURS, PEER = "boundsort", "peer"
PEER_WINDOW = ["train_years", "validation_years", "folds", "first_test_year", "last_test_year"]


def spell_out(study: dict[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    """The peer has no defaults, so write ours into the one study that both read."""
    window = Window(**study.get("window", {})).model_dump()
    window = {key: window[key] for key in PEER_WINDOW} | study.get("window", {})
    window["folds"] = options.folds or window["folds"]
    if options.years:
        window["first_test_year"], window["last_test_year"] = options.years
    if None in window.values():
        sys.exit("The peer needs the test years: give them in the study, or --years FIRST LAST.")
    return study | {
        "device": options.device,
        "window": window,
        "models": options.models or study.get("models", list(MODELS)),
        "grids": Grids(**study.get("grids", {})).model_dump(),
    }


def run(side: str, study: dict[str, Any], root: Path, options: argparse.Namespace) -> Cost:
    results = Path(study["results"])
    (file := results.with_suffix(".yaml")).write_text(yaml.safe_dump(study))
    # Each side sets its own threads.
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    environment |= {"PYTHONPATH": str(root / "workflow_scripts"), "PEER_SEED": str(study["seed"])}
    if options.device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    command = snakemake(file, "fits", cores=options.cores, root=root)
    if side == PEER:
        command = [sys.executable, ROOT / "benchmarks" / "peer.py", file, results]
    return measure(command, results.with_suffix(".log"), environment)


def check_out(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "archive", "-o", folder / "rival.tar", commit], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "rival.tar", folder / "rival")
    return folder / "rival"


def compare(name: str, options: argparse.Namespace, folder: Path) -> None:
    rival = options.against
    if name in CASES:
        case = CASES[name]._replace(stocks=options.stocks or CASES[name].stocks)
        if case.wide and rival == PEER:
            sys.exit(f"The peer has no macro products. Run {name} with --against COMMIT.")
        study, truth = write_case(case, folder, as_files=rival == PEER)
        name += f" (simulated, {case.stocks:,} stocks a month)"
    else:
        study, truth = yaml.safe_load(Path(name).read_text()), None
    study = spell_out(study, options)
    roots = {OURS: ROOT, rival: ROOT if rival == PEER else check_out(rival, folder)}
    years = range(study["window"]["first_test_year"], study["window"]["last_test_year"] + 1)
    print(f"\n{name}: {years[0]} to {years[-1]}, {options.cores} cores, {options.device}\n")

    runs, costs = {side: [] for side in roots}, {side: [] for side in roots}
    for seed in range(options.seeds):  # in turns, so that both sides meet the same load
        for number, (side, root) in enumerate(roots.items()):
            runs[side].append(results := folder / f"side{number}_seed{seed}")
            own = study | {"results": str(results), "seed": seed}
            costs[side].append(cost := run(side, own, root, options))
            print(f"seed {seed}, {side}: {cost.seconds:.1f} s, {cost.peak_gb:.2f} GB", flush=True)
    ours, theirs = (np.mean([cost.seconds for cost in costs[side]]) for side in roots)
    print(f"\n{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.2f} times as fast\n")
    rows = [row for m in study["models"] for row in accuracy.compare(m, years, runs, truth)]
    print(tabulate(rows, "keys", disable_numparse=True), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("studies", nargs="+", help=f"study files, or cases: {', '.join(CASES)}")
    add("--cores", type=int, default=2)
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--models", nargs="+", choices=list(MODELS), help="only these models")
    add("--years", nargs=2, type=int, metavar=("FIRST", "LAST"), help="only these test years")
    add("--stocks", type=int, help="resize a case to this many stocks a month")
    add("--folds", type=int, help="fewer make a shorter run")
    add("--against", default=PEER, help="the peer, or a commit of this repository")
    add("--seeds", type=int, default=1, help="runs of each side, to show their range by chance")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # both sides inherit the same cores
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    for name in options.studies:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, options, Path(folder))


if __name__ == "__main__":
    main()
