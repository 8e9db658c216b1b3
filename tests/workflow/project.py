"""A small study in a folder of its own, driven through Snakemake as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[2]
SAVED = "saved_models/*/*/*.npz"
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

    def source(self, file):
        """Switch to a copy of boundsort, and give the path of one of its modules or rules."""
        if self.code == ROOT:
            self.code = self.folder.parent / "code"
            for name in ("rules", "profiles", "workflow_scripts"):
                shutil.copytree(ROOT / name, self.code / name)
            shutil.copy(ROOT / "Snakefile", self.code)
            shutil.copy(ROOT / "pyproject.toml", self.code)
        return self.code / ("" if file.endswith(".smk") else "workflow_scripts/boundsort") / file

    def edit_code(self, file, added):
        with self.source(file).open("a") as source:
            source.write(f"\n{added}\n")

    def replace_code(self, file, old, new):
        text = self.source(file).read_text()
        assert old in text
        self.source(file).write_text(text.replace(old, new))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def start(
        self, *arguments, cores=1, study="study.yaml", before=(), env=None, snakefile=None, cli=None
    ):
        """Through Snakemake, or through this command of `boundsort` if `cli` names one."""
        if cli:
            path = f"import sys; sys.path[:0] = [{str(self.code / 'workflow_scripts')!r}]"
            program = ["-c", f"{path}; from boundsort.cli import main; main()", cli, *arguments]
        else:
            program = ["-m", "snakemake", *arguments, "-s", snakefile or self.code / "Snakefile"]
        command = [*before, sys.executable, "-P", *program]
        command += ["--configfile", study] if study else []
        return subprocess.Popen(
            command + (["--cores", str(cores)] if cores else []),
            cwd=self.folder,
            env=os.environ | (env or {}),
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
        files = {str(f.relative_to(receipts).with_suffix("")): f for f in receipts.rglob("*.json")}
        files |= {str(f.relative_to(self.results)): f for f in self.results.glob(SAVED)}
        return {name: file.stat().st_mtime_ns for name, file in files.items()}

    def rerun(self, *arguments, **options):
        """Run, and return the jobs that ran."""
        before = self.stamps()
        self.output = self.run(*arguments, **options)
        return {name for name, stamp in self.stamps().items() if stamp != before.get(name)}

    def read(self, name):
        file = self.results / name
        return pd.read_csv(file) if name.endswith(".csv") else pd.read_parquet(file)


def finish(process, succeeds=True):
    try:
        output = process.communicate(timeout=240)[0]
    finally:
        process.kill()
    assert (process.returncode == 0) == succeeds, output
    assert "Traceback" not in output, output
    return output


def fits(jobs):
    """Those that are fits, without their keys."""
    return {job.rpartition("-")[0] for job in jobs if job.startswith("saved_models/")}


def fit_names(models=("enet", "xgb"), years=(2003, 2004), folds=(0, 1, 2, 3)):
    return {
        f"saved_models/{model}/{year}/{f'fold{fold}' if fold else 'point'}"
        for model in models
        for year in years
        for fold in folds
    }


def documented(results):
    """The files under documented names."""
    others = (".cache", ".receipts", ".set_aside", "logs", "saved_models", "format1")
    found = (file.relative_to(results) for file in results.rglob("*") if file.is_file())
    return {str(file) for file in found if file.parts[0] not in others} - {"boundsort.json"}


def content(results, name):
    """A file's bytes, without the run times, dates and commits."""
    text = (results / name).read_bytes()
    if name == "report.html":
        return re.sub(rb'[\d,.]+ s</dd>|<p class="made">.*?</p>', b"", text, flags=re.DOTALL)
    if name == "replication.zip":
        with zipfile.ZipFile(results / name) as package:
            dated = ("code/", "README.md", "report.html")
            return {n: package.read(n) for n in package.namelist() if not n.startswith(dated)}
    return json.loads(text) | {"seconds": 0} if name.endswith(".json") else text


def assert_nothing_foreign(project, reference):
    """Each file that the project has is the reference's."""
    assert documented(project.results) <= documented(reference.results)
    for name in documented(project.results):
        assert content(project.results, name) == content(reference.results, name), name


def assert_same_results(project, reference):
    assert documented(project.results) == documented(reference.results) != set()
    assert_nothing_foreign(project, reference)


def from_nothing(project, *arguments, **options):
    """The project's study as it stands, run in a new folder."""
    folder = project.folder.parent / "from nothing"
    shutil.rmtree(folder, ignore_errors=True)
    fresh = project.copy(folder, results=False)
    fresh.run(*arguments, **options)
    return fresh


def rebuild(project, *arguments, **options):
    """Run, require the results of a run from nothing, and return the jobs that ran."""
    ran = project.rerun(*arguments, **options)
    assert_same_results(project, from_nothing(project, *arguments, **options))
    return ran


def doc_blocks(page, heading):
    """The fenced blocks under one heading of the docs, as (language, text)."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)
