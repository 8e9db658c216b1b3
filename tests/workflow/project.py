"""A small study in a folder of its own, driven through Snakemake as a user would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[2]
STUDY = {
    "device": "cpu",
    "panel": {
        "path": "stocks.parquet",
        "features": ["value", "size", "trend"],
        "return_timing": "own_month",
        "return_kind": "total",
    },
    "factors": {"ff3": "factors.csv"},
    "window": {"train_years": 2, "validation_years": 1, "folds": 3},
    "models": ["enet", "xgb"],
    "grids": {
        "enet": {"alpha": [0.0001, 0.001]},
        "rf": {"max_depth": [2, 3], "max_features": 2, "n_estimators": 10},
        "xgb": {"max_depth": 2, "learning_rate": 0.1, "n_estimators": 20},
        "nn": {"l1": 0.0001, "learning_rate": 0.01, "seeds": 2, "epochs": 3, "batch_size": 200},
    },
    "levels": [0.05, 0.1],
    "placebo": {"draws": 5},
    "bootstrap": {"draws": 99},
}


def stocks(last="2004-11"):
    """Rows from January 2000, which give the test years 2003 and 2004. Stocks come and go."""
    rng = np.random.default_rng(0)
    dates = pd.date_range("2000-01-31", periods=84, freq="ME")
    table = pd.MultiIndex.from_product([[f"S{n}" for n in range(60)], dates], names=["id", "date"])
    table = table.to_frame(index=False)
    table[["value", "size", "trend"]] = rng.normal(size=(len(table), 3))
    signal = table.groupby("id")["value"].shift().fillna(0)
    table["ret"] = 0.01 * signal + rng.normal(0, 0.08, len(table))
    table["rest"] = rng.normal(size=len(table))
    age, start = np.tile(np.arange(84), 60), np.repeat(rng.integers(-60, 70, 60), 84)
    listed = (age >= start) & (age < start + 80)
    return table[listed & (table.date.dt.to_period("M") <= last)].reset_index(drop=True)


def factors(last="2004-11"):
    months = pd.period_range("2000-01", last, freq="M").strftime("%Y%m")
    values = np.random.default_rng(1).normal(0.5, 3, (len(months), 3))
    rows = [
        f"{m},{a:.2f},{b:.2f},{c:.2f},0.20" for m, (a, b, c) in zip(months, values, strict=True)
    ]
    return "\n".join(["Made by a test.", "", ",Mkt-RF,SMB,HML,RF", *rows, ""])


class Project:
    def __init__(self, folder, code=ROOT):
        self.folder, self.code = folder, code
        self.results = folder / "results" / "study"

    @classmethod
    def new(cls, folder, **settings):
        folder.mkdir(exist_ok=True)
        stocks().to_parquet(folder / "stocks.parquet")
        (folder / "factors.csv").write_text(factors())
        (folder / "study.yaml").write_text(yaml.safe_dump(STUDY | settings))
        return cls(folder)

    def copy(self, folder, results=True):
        skipped = shutil.ignore_patterns(".snakemake", *([] if results else ["results"]))
        shutil.copytree(self.folder, folder, ignore=skipped)
        return Project(folder, self.code)

    def set(self, **settings):
        """Change settings. `window__folds` is `folds` under `window`."""
        study = yaml.safe_load((self.folder / "study.yaml").read_text())
        for name, value in settings.items():
            *blocks, key = name.split("__")
            block = study
            for each in blocks:
                block = block.setdefault(each, {})
            block[key] = value
        (self.folder / "study.yaml").write_text(yaml.safe_dump(study))

    def edit_code(self, file, added):
        """Switch to a copy of boundsort with a line added to one of its files."""
        if self.code == ROOT:
            self.code = self.folder.parent / "code"
            for name in ("rules", "profiles", "workflow_scripts"):
                shutil.copytree(ROOT / name, self.code / name)
            shutil.copy(ROOT / "Snakefile", self.code)
        with (self.code / "workflow_scripts" / "boundsort" / file).open("a") as source:
            source.write(f"\n{added}\n")

    def start(self, *arguments, cores=1, study="study.yaml", before=(), env=None):
        command = [*before, sys.executable, "-m", "snakemake", *arguments]
        command += ["-s", self.code / "Snakefile", "--configfile", study]
        return subprocess.Popen(
            command + (["--cores", str(cores)] if cores else []),
            cwd=self.folder,
            # Nothing listens there: a download that a test did not mean cannot leave the machine.
            env=os.environ | {"BOUNDSORT_MIRROR": "http://127.0.0.1:9"} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, succeeds=True, **options):
        return finish(self.start(*arguments, **options), succeeds)

    def stamps(self):
        """When each job last finished, by the name of its first output."""
        receipts = self.results / ".receipts"
        return {
            str(file.relative_to(receipts).with_suffix("")): file.stat().st_mtime_ns
            for file in receipts.rglob("*.json")
        }

    def rerun(self, *arguments, **options):
        """Run, and return the jobs that ran."""
        before = self.stamps()
        self.run(*arguments, **options)
        return {name for name, stamp in self.stamps().items() if stamp != before.get(name)}

    def read(self, name):
        file = self.results / name
        return pd.read_csv(file) if name.endswith(".csv") else pd.read_parquet(file)


def finish(process, succeeds=True):
    try:
        output = process.communicate(timeout=600)[0]
    finally:
        process.kill()
    assert (process.returncode == 0) == succeeds, output
    assert "Traceback" not in output, output
    return output


def fits(jobs):
    return {job for job in jobs if job.startswith(("forecasts/", "residuals/"))}


def fit_names(models=("enet", "xgb"), years=(2003, 2004), folds=(0, 1, 2, 3)):
    return {
        f"residuals/{model}/{year}/fold{fold}.parquet"
        if fold
        else f"forecasts/{model}/{year}.parquet"
        for model in models
        for year in years
        for fold in folds
    }


def assert_same_results(project, reference):
    """Every file is the same, but for run times, and for fits that are kept in case of need."""

    def files(results):
        found = (file.relative_to(results) for file in results.rglob("*") if file.is_file())
        return {str(f) for f in found if f.parts[0] not in (".cache", ".receipts", "logs")}

    ours, theirs = files(project.results), files(reference.results)
    assert theirs
    assert theirs <= ours
    assert all(name.startswith(("forecasts/", "residuals/", "fits/")) for name in ours - theirs)
    for name in theirs - {"report.html"}:
        first, second = ((each.results / name).read_bytes() for each in (project, reference))
        if name.endswith(".json"):
            first, second = (json.loads(text) | {"seconds": 0} for text in (first, second))
        assert first == second, name
