"""The paper's size, on a simulated market: 3.3 million stock-months, 94 characteristics, 25 years.

    python -m benchmarks.scale linear after-fits overhead memory growth
    python -m benchmarks.scale year --device cuda --cores 6

linear      enet, pcr and pls with 920 features, from nothing to the report
after-fits  all that follows the fits of ten models; then a no-op, a mistake and variants
overhead    what a job costs beside its work: about as many as the paper has, tiny, on one core
memory      the largest fit of each family, with 94 features and with 920
growth      every rule of a short study, with the paper's stocks a month and with ten times as many
year        one test year of all ten models on the default grids, and what `check` expects of it
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.measure import measure, snakemake
from benchmarks.study import disk_gb, job_seconds, seconds_by_rule

# Memory peaks in a fit's first trees or first epoch, so these cut its length and not its width.
SHORT_GRIDS = {
    "rf": {"max_features": 10, "n_estimators": 10},
    "xgb": {"n_estimators": 5},
    "nn": {"epochs": 1},
}

# The largest models that the default grids can choose, which are the slowest to forecast with.
LARGEST_MODELS = {
    "rf": {"max_depth": 6, "max_features": 10},
    "xgb": {"max_depth": 2, "learning_rate": 0.001, "patience": 1000},
    "nn": {"l1": 1e-5, "learning_rate": 0.001, "epochs": 1},
}


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.options, self.file, self.results = options, folder / "study.yaml", folder / "results"
        self.log = folder / "log"

    def write(self, wide: bool = False, **settings: Any) -> None:
        panel = {"layout": "simulated", "stocks": self.options.stocks, "characteristics": 94}
        panel |= {"industries": 74, "first_year": 1967, "last_year": 2016, "macro": wide}
        study = {"results": str(self.results), "device": self.options.device, "panel": panel}
        study |= {"industry_dummies": wide, "window": {"last_test_year": 2016}}
        self.file.write_text(yaml.safe_dump(study | settings))

    def time(self, label: str, *arguments: Any, fails: bool = False) -> None:
        command = snakemake(self.file, *arguments, cores=self.options.cores)
        cost = measure(command, self.log, fails=fails)
        memory = f"{cost.peak_gb:5.2f} GB in all, {cost.largest_gb:5.2f} GB in one process"
        print(f"{label:<44} {cost.seconds:7.1f} s, {memory}", flush=True)

    def show_rules(self) -> None:
        print(seconds_by_rule(self.results), f"{disk_gb(self.results):.2f} GB on disk", sep="\n")

    def linear(self) -> None:
        self.write(wide=True, models=["enet", "pcr", "pls"])
        self.time("three linear models, 920 features")
        self.show_rules()

    def after_fits(self) -> None:
        """The fits take a day, so one of each model on fewer stocks stands in for all."""
        stocks, self.options.stocks = self.options.stocks, 200
        self.write(grids=LARGEST_MODELS, window={"first_test_year": 2016, "last_test_year": 2016})
        self.time("the stand-ins", "fits", "--until", "point_fit")
        stand_ins = {f.parts[-3]: f.read_bytes() for f in self.results.glob("saved_models/*/*/*")}
        shutil.rmtree(self.results)
        self.options.stocks = stocks
        self.write()
        self.time("reading the data", "check")
        self.time("a dry run from nothing", "-n")
        planned = re.findall(r"output: (\S+\.npz)", self.log.read_text())
        for file in map(Path, planned):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(stand_ins[file.parts[-3]])
        self.time("forecasts and residuals from saved models", "fits")
        self.time("everything after those, for ten models")
        self.show_rules()
        self.time("a no-op")
        self.time("a dry run of everything", "-n", "--config", "seed=1")
        self.time("a mistake in the study", "--config", "sead=1", fails=True)
        self.write(sensitivity={"portfolio.bins": [5, 10, 20], "headline_level": [0.01, 0.05]})
        self.time(
            "six variants of ten models that need no fit", self.results / "tables/sensitivity.csv"
        )

    def overhead(self) -> None:
        panel = {"layout": "simulated", "stocks": 30, "first_year": 1937, "last_year": 2016}
        window = {"train_years": 4, "validation_years": 1}
        self.write(panel=panel, window=window, models=["enet", "pcr", "pls"])
        self.time("reading the data", "check")
        command = snakemake(self.file, "performance", cores=1)
        seconds = measure(command, self.log).seconds
        jobs = job_seconds(self.results)
        each = 1000 * (seconds - jobs["seconds"].sum()) / len(jobs)
        print(f"{len(jobs):,} jobs in {seconds:.1f} s: {each:.1f} ms each beside their work")

    def memory(self) -> None:
        for wide, features in ((False, 94), (True, 920)):
            self.write(wide, grids=SHORT_GRIDS)
            self.time(f"reading the data, {features} features", "check")
            for model in ("enet", "rf", "xgb", "nn5"):
                target = self.results / f"forecasts/{model}/2016.parquet"
                self.time(f"a point fit of {model}, {features} features", target)

    def growth(self) -> None:
        panel = {"layout": "simulated", "first_year": 2011, "last_year": 2016}
        window = {"train_years": 2, "validation_years": 1, "last_test_year": 2016}
        grids = SHORT_GRIDS | {"nn": {"epochs": 1, "seeds": 1}}
        study = {"window": window, "grids": grids, "models": ["enet", "rf", "xgb", "nn1"]}
        study |= {"combinations": {"mix": ["enet", "xgb"]}, "target": "demeaned"}
        study |= {"portfolio": {"costs": "spread", "hold_bins": 2}, "placebo": {"draws": 10}}
        seconds = {}
        for stocks in (self.options.stocks, 10 * self.options.stocks):
            shutil.rmtree(self.results, ignore_errors=True)
            self.write(panel=panel | {"stocks": stocks}, **study)
            self.time(f"reading {stocks:,} stocks a month", "check")
            self.time(f"a short study of {stocks:,} stocks a month")
            seconds[stocks] = job_seconds(self.results).groupby("kind")["seconds"].sum()
        usual, large = seconds.values()
        print(pd.DataFrame(seconds | {"ratio": large / usual}).round(2).to_string())

    def year(self) -> None:
        self.write(window={"first_test_year": 2016, "last_test_year": 2016})
        self.time("reading the data", "check")
        print(*re.findall(r".*roughly.*|Memory: .*", self.log.read_text()), sep="\n", flush=True)
        self.time("the fits of one test year of ten models", "fits")
        self.time("the rest of that study")
        self.show_rules()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    cases = ["linear", "after-fits", "overhead", "memory", "growth", "year"]
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--stocks", type=int, default=5500, help="in a month")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--keep", type=Path, help="a folder to keep each case's results in")
    options = parser.parse_args()
    for case in options.cases:
        with tempfile.TemporaryDirectory() as temporary:
            folder = (options.keep or Path(temporary)) / case
            folder.mkdir(parents=True)
            getattr(Bench(folder, options), case.replace("-", "_"))()


if __name__ == "__main__":
    main()
