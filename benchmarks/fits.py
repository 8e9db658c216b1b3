"""Time `snakemake fits` against the peer, on the same study and cores, start-up included.

    python -m benchmarks.fits linear xgb rf networks
    python -m benchmarks.fits networks-full --device cuda
    python -m benchmarks.fits my_study.yaml --models rf xgb --years 2012 2012

Run it from the repository's root. A named case is simulated. A study file must be one that the
peer can read: a clean Parquet `table` of own-month total returns, with `columns`, `factors.ff3`
and the test years given. The peer uses a GPU for its networks alone.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from tabulate import tabulate

from benchmarks.fit_cases import CASES, write_case
from benchmarks.measure import ROOT, measure, snakemake
from boundsort.study.models import MODELS, Grids
from boundsort.study.settings import Window

KEYS = ["id", "month"]


def read_outputs(results: Path, model: str, year: int) -> pd.DataFrame:
    """A year's point forecasts, and then each `fold`'s residuals, by `id` and integer month."""
    folds = sorted((results / "residuals" / model / str(year)).glob("fold*.parquet"))
    files = [results / "forecasts" / model / f"{year}.parquet", *folds]
    frame = pd.concat(pd.read_parquet(file).assign(fold=fold) for fold, file in enumerate(files))
    months = pd.to_datetime(frame["month"]).to_numpy().astype("datetime64[M]").astype(int)
    return frame.assign(id=frame["id"].astype(str), month=months).set_index(KEYS).sort_index()


def truth_correlation(output: pd.DataFrame, truth: pd.DataFrame) -> float:
    """The mean over a year's fits, which is steadier than the point fit's alone."""
    truth = truth.reindex(output.index)
    forecast = output["forecast"].fillna(truth["realized"] - output["residual"])
    fits = [rows for _, rows in forecast.groupby(output["fold"])]
    # A constant fit recovers nothing. Its forecasts come back with the residuals' rounding.
    return float(np.mean([f.corr(truth["expected"]) if f.std() > 1e-6 else 0 for f in fits]))


def accuracy(
    model: str, years: range, ours: Path, peers: list[Path], truth: pd.DataFrame | None
) -> dict[str, str]:
    """Compare the point forecasts, and the fold fits through their residuals."""
    tests, gaps, recovery = [], [], []
    for year in years:
        outputs = [read_outputs(results, model, year) for results in (ours, *peers)]
        if not all(output.index.equals(outputs[0].index) for output in outputs):
            sys.exit(f"{model}, {year}: boundsort and the peer predict different rows.")
        gaps.append((outputs[0] - outputs[1])[["forecast", "residual"]].abs().max(axis=None))
        forecasts = {number: output["forecast"] for number, output in enumerate(outputs)}
        tests.append(pd.DataFrame(forecasts | {"y": outputs[1]["realized"]}).dropna(subset=0))
        if truth is not None:
            recovery.append([truth_correlation(output, truth) for output in outputs])
    test = pd.concat(tests)
    realized = test.pop("y")

    def side_by_side(scores: pd.Series) -> str:
        spread = f" ({scores[1:].min():.3f} to {scores[1:].max():.3f})" if len(peers) > 1 else ""
        return f"{scores[0]:.3f} / {scores[1]:.3f}{spread}"

    errors = np.square(test.sub(realized, axis=0)).sum()
    row = {
        "model": model,
        "largest\ndifference": f"{max(gaps):.1e}",
        "correlation\nwith the peer": f"{test[0].corr(test[1]):.4f}",
        "test R2, %\nours / peer": side_by_side(100 * (1 - errors / np.square(realized).sum())),
    }
    if recovery:
        row["correlation with truth\nours / peer"] = side_by_side(pd.DataFrame(recovery).mean())
    return row


def spell_out(study: dict[str, Any], options: argparse.Namespace, results: Path) -> dict[str, Any]:
    """The peer has no defaults, so write ours into the one study that both read."""
    window = Window(**study.get("window", {})).model_dump()
    if options.years:
        window["first_test_year"], window["last_test_year"] = options.years
    if None in window.values():
        sys.exit("The peer needs the test years: give them in the study, or --years FIRST LAST.")
    return study | {
        "results": str(results),
        "device": options.device,
        "window": window,
        "models": options.models or study.get("models", list(MODELS)),
        "grids": Grids(**study.get("grids", {})).model_dump(),
    }


def compare(name: str, options: argparse.Namespace, folder: Path) -> None:
    if name in CASES:
        case = CASES[name]._replace(stocks=options.stocks or CASES[name].stocks)
        study, truth = write_case(case, folder)
        name += f" (simulated, {case.stocks:,} stocks a month)"
    else:
        study, truth = yaml.safe_load(Path(name).read_text()), None
    ours, study_file = folder / "boundsort", folder / "study.yaml"
    study = spell_out(study, options, ours)
    study_file.write_text(yaml.safe_dump(study))

    # Each side sets its own threads.
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    if options.device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    command = snakemake(study_file, "fits", cores=options.cores)
    our_cost = measure(command, folder / "boundsort.log", environment)
    peers = [folder / f"peer{seed}" for seed in range(options.peer_seeds)]
    peer_cost, *_ = [
        measure(
            [sys.executable, ROOT / "benchmarks" / "peer.py", study_file, out],
            out.with_suffix(".log"),
            environment | {"PEER_SEED": str(seed)},
        )
        for seed, out in enumerate(peers)
    ]

    years = range(study["window"]["first_test_year"], study["window"]["last_test_year"] + 1)
    print(
        f"\n{name}: test years {years[0]} to {years[-1]}, {options.cores} cores, {options.device}\n"
    )
    costs = [["boundsort", *our_cost[:2]], ["peer", *peer_cost[:2]]]
    costs.append(["peer / boundsort", *np.divide(peer_cost, our_cost)[:2]])
    print(tabulate(costs, ["", "seconds", "peak GB"], floatfmt=".2f"), end="\n\n")
    rows = [accuracy(model, years, ours, peers, truth) for model in study["models"]]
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
    add("--peer-seeds", type=int, default=1, help="runs of the peer, to show its range by chance")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # both sides inherit the same cores
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    for name in options.studies:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, options, Path(folder))


if __name__ == "__main__":
    main()
