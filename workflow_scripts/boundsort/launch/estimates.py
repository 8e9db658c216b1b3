"""Rough time, memory and disk for a study, from the size of its panel.

The rates were measured on one CPU thread (docs/performance.md). Early stopping makes the time of
boosting and networks uncertain by a factor of two or three.
"""

import shutil
from collections.abc import Iterator
from math import ceil, prod
from statistics import mean

import psutil

from boundsort.jobs.plan import Job
from boundsort.jobs.run import Run
from boundsort.months import january
from boundsort.study.models import CUSTOM, MODELS

MB = 2**20
OVERHEAD_SECONDS = 0.02  # of each job
TYPICAL_EPOCHS = 15
TYPICAL_ROUNDS = 200


class Estimates:
    def __init__(self, run: Run) -> None:
        self.run, self.study, summary = run, run.study, run.summary
        self.characteristics = len(summary.missing_by_feature)
        self.columns = self.characteristics * (1 + len(summary.macro_series)) + summary.industries
        self.test_rows = self._rows(run.years[0], run.years[-1])

    def _rows(self, first_year: int, last_year: int) -> int:
        start = self.run.summary.first_month
        first, stop = (max(january(year) - start, 0) for year in (first_year, last_year + 1))
        return sum(self.run.summary.stocks_by_month[first:stop])

    def _window_rows(self, job: Job) -> int:
        year = job.arguments["year"]
        return self._rows(year - self.study.window.years, year - 1)

    @staticmethod
    def _family(job: Job) -> str:
        return MODELS.get(job.arguments["model"], CUSTOM).module

    def memory_mb(self, job: Job) -> int:
        """The most that the job's worker holds, with the mapped panel that it shares."""
        if job.action == "fit":
            mapped = 4 * self.characteristics + 20
            libraries, per_row = {
                "forest": (300, mapped + 2.5 * self.columns + 100),
                "boosting": (300, mapped + 2.5 * self.columns + 100),
                "network": (700, 2 * mapped),
                "custom": (300, mapped + 20 * self.columns),
            }.get(self._family(job), (400, mapped / 3))
            return ceil(libraries + per_row * self._window_rows(job) / MB)
        if job.action == "pools":
            return ceil(300 + 80 * self._window_rows(job) / MB)
        return ceil(400 + 700 * self.test_rows / MB)

    def seconds(self, job: Job) -> float:
        if job.action == "fit":
            return OVERHEAD_SECONDS + self._fit_seconds(job)
        if job.action in ("pools", "bounds"):
            return OVERHEAD_SECONDS + 3e-8 * self._window_rows(job)
        if job.name.startswith("analyses/placebo_draws/"):
            return 1e-7 * self.study.placebo.draws * self.test_rows
        if job.action in ("portfolios", "analysis"):
            return 0.05 + 5e-7 * self.test_rows
        return 2 if job.action in ("figure", "page") else 0.15

    def _fit_seconds(self, job: Job) -> float:
        grid, rows = self.study.grid(job.arguments["model"]), self._window_rows(job)
        points = prod(map(len, grid.values()))
        match self._family(job):
            case "forest":
                trees = max(grid["n_estimators"]) * len(grid["max_features"])
                return 1e-9 * rows * trees * max(grid["max_depth"]) * (5 + 0.1 * self.columns)
            case "boosting":
                rounds = points * min(mean(grid["n_estimators"]), TYPICAL_ROUNDS)
                return 1e-9 * rows * rounds * (15 + 0.3 * self.columns)
            case "network":
                passes = points * mean(grid["seeds"]) * min(mean(grid["epochs"]), TYPICAL_EPOCHS)
                return 1e-9 * rows * passes * (60 + 1.0 * self.columns)
            case "custom":
                return 1e-7 * rows * points * self.columns
        return 2e-10 * self.columns**3 + 5e-10 * rows * self.characteristics

    def disk_mb(self, job: Job) -> float:
        if job.action == "fit" and "fold" in job.arguments:
            return 4 * self._window_rows(job) / self.study.window.folds / MB
        if job.action == "pools":
            return 2 * self._window_rows(job) / MB
        if job.action in ("fit", "outside", "bounds"):
            return 18 * self.test_rows / len(self.run.years) / MB
        return 0.1 + (self.test_rows / MB if job.action == "portfolios" else 0)

    def describe(self, jobs: list[Job], cores: int) -> list[str]:
        if not jobs:
            return ["Everything is up to date."]
        minutes = sum(map(self.seconds, jobs)) / cores / 60
        time = f"{ceil(minutes)} min" if minutes < 120 else f"{minutes / 60:.0f} hours"
        return [
            f"{len(jobs):,} jobs to run: roughly {time} with --cores {cores} and no GPU.",
            f"Memory: up to {max(map(self.memory_mb, jobs)) / 1024:.1f} GB for one job.",
            f"Disk: about {sum(map(self.disk_mb, jobs)) / 1024:.2f} GB.",
        ]

    def shortages(self, jobs: list[Job]) -> Iterator[str]:
        """Why these jobs, which are to run on this machine, cannot."""
        largest = max(jobs, key=self.memory_mb, default=None)
        if largest and self.memory_mb(largest) > machine_memory_mb():
            yield (
                f"{largest.name} needs about {self.memory_mb(largest) / 1024:.0f} GB of memory, "
                f"and this machine has {machine_memory_mb() / 1024:.0f} GB. Use fewer features, a "
                "shorter window, or a cluster."
            )

    def disk_shortage(self, jobs: list[Job]) -> Iterator[str]:
        results = self.study.results
        needed = sum(self.disk_mb(job) for job in jobs if not (results / job.name).exists())
        if needed > (free := shutil.disk_usage(results).free / MB):
            yield (
                f"The results need about {needed:,.0f} MB more disk, and {results} has {free:,.0f} "
                "MB free. Free some space, or move `results`."
            )


def machine_memory_mb() -> int:
    return psutil.virtual_memory().total // MB
