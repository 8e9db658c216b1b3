"""Rough time, memory and disk for a study, from the size of its panel.

The rates were measured on one CPU thread (docs/performance.md). Those of the fits are declared with
each model, in study/models.py.
"""

import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from math import ceil

from boundsort.data.summary import Summary
from boundsort.devices import machine
from boundsort.launch.declarations import DESIGN, Task
from boundsort.launch.designs import Designs
from boundsort.months import january
from boundsort.report.text.wording import counted
from boundsort.study.models import Cost, Size, family_of

MB = 2**20
OVERHEAD_SECONDS = 0.02  # of each job
SAVED_MODEL_MB = 0.5


def _rows(summary: Summary, first_year: int, last_year: int) -> int:
    start = summary.first_month
    first, stop = (max(january(year) - start, 0) for year in (first_year, last_year + 1))
    return sum(summary.stocks_by_month[first:stop])


def _duration(seconds: float) -> str:
    minutes = seconds / 60
    return f"{ceil(minutes)} min" if minutes < 120 else f"{minutes / 60:.0f} hours"


class Estimates:
    def __init__(self, designs: Designs) -> None:
        self.designs, self.study, self.years = designs, designs.own.study, designs.own.years
        self.test_rows = _rows(designs.own.summary, self.years[0], self.years[-1])
        self.cost = cache(self._cost)

    def _window(self, task: Task) -> Size:
        reading = self.designs.reading(task.wildcards.get(DESIGN))
        year, summary = int(task.wildcards.get("year", reading.years[-1])), reading.summary
        characteristics = len(summary.missing_by_feature)
        columns = characteristics * (1 + len(summary.macro_series)) + summary.industries
        window = reading.study.window.in_year(year, reading.years[0])
        is_fold = "fold" in task.wildcards
        trained = 1 - 2 / window.folds if is_fold else window.train_years / window.years
        return Size(
            _rows(summary, year - window.years, year - 1), characteristics, columns, trained
        )

    def _cost(self, task: Task) -> Cost:
        """Its memory is the most that the job's worker holds, with the panel that it maps."""
        seconds, memory_mb = 0.15, 400 + 700 * self.test_rows / MB
        if task.keyed:
            model, size = task.params["model"], self._window(task)
            size = size._replace(columns=len(model.features)) if model.features else size
            seconds, memory_mb = family_of(model.name).cost(model.grid, size)
        elif task.rule in ("residuals", "variant_forecasts"):
            size = self._window(task)
            seconds, memory_mb = 1e-8 * size.rows * size.characteristics, 700 + size.panel_mb
        elif task.rule in ("importance", "fold_dispersion"):
            seconds = 1e-7 * self.test_rows * self._window(task).characteristics
        elif "year" in task.wildcards:
            size = self._window(task)
            seconds, memory_mb = 3e-8 * size.rows, 500 + size.mb(80)
        elif task.wildcards.get("analysis") == "placebo_draws":
            seconds = 1e-7 * self.study.placebo.draws * self.test_rows
        elif task.rule == "variant_gaps":
            seconds = (2 + len(task.params["variants"])) * (0.01 + 2e-7 * self.test_rows)
        elif "model" in task.wildcards:
            seconds = 0.05 + 5e-7 * self.test_rows
        elif task.rule in ("figure", "page", "package"):
            seconds = 2
        return Cost(OVERHEAD_SECONDS + seconds, memory_mb)

    def gpu_needs_mb(self, tasks: Iterable[Task]) -> dict[str, float]:
        """For each model that can use a GPU, the most that one of these fits holds there."""
        needs: dict[str, float] = {}
        for task in tasks:
            if task.keyed and (need := family_of(model := task.wildcards["model"]).gpu_mb):
                needs[model] = max(need(self._window(task)), needs.get(model, 0))
        return dict(sorted(needs.items()))

    def disk_mb(self, task: Task) -> float:
        if task.rule.endswith("residuals"):
            return self._window(task).mb(4)
        if task.rule in ("pools", "variant_forecasts"):
            return self._window(task).mb(2)
        if task.keyed:
            return min(SAVED_MODEL_MB, self._window(task).columns / 200)
        if "year" in task.wildcards:
            return 18 * self.test_rows / len(self.years) / MB
        return 0.1 + (self.test_rows / MB if task.rule == "portfolio" else 0)

    def describe(self, tasks: list[Task], cores: int) -> list[str]:
        if not tasks:
            return ["Everything is up to date."]
        seconds, memory_mb = zip(*map(self.cost, tasks), strict=True)
        time = _duration(sum(seconds) / cores)
        return [
            f"{len(tasks):,} jobs to run: roughly {time} with --cores {cores} and no GPU.",
            f"Memory: up to {max(memory_mb) / 1024:.1f} GB for one job.",
            f"Disk: about {sum(map(self.disk_mb, tasks)) / 1024:.2f} GB.",
        ]

    def describe_variants(self, tasks: list[Task], due: list[Task], cores: int) -> list[str]:
        """Their part of all the study's `tasks`, and of those that are `due`."""
        variants = self.designs.own.variants
        added = sum(task.keyed and DESIGN in task.wildcards for task in tasks)
        own = sum(task.keyed for task in tasks) - added
        left = [task for task in due if DESIGN in task.wildcards]
        time = _duration(sum(self.cost(task).seconds for task in left) / cores)
        return [
            f"{counted(len(variants), 'variant')}, of {', '.join(variants[0].choices)}.",
            f"They add {counted(added, 'fit')} to the study's own {own:,}.",
            f"{len(left):,} of the jobs to run are theirs: roughly {time}.",
        ]

    def memory_shortage(self, tasks: list[Task]) -> Iterator[str]:
        """Why these jobs, which are to run on this machine, cannot."""
        largest = max(tasks, key=lambda task: self.cost(task).memory_mb, default=None)
        if largest and (needed := self.cost(largest).memory_mb) > machine.memory_mb():
            yield (
                f"{largest.name} needs about {needed / 1024:.0f} GB of memory, and this machine "
                f"has {machine.memory_mb() / 1024:.0f} GB. Use fewer features, a shorter window, "
                "or a cluster."
            )

    def disk_shortage(self, tasks: list[Task]) -> Iterator[str]:
        results = self.study.results
        needed = sum(self.disk_mb(task) for task in tasks if not (results / task.name).exists())
        if needed > (free := shutil.disk_usage(results).free / MB):
            yield (
                f"The results need about {needed:,.0f} MB more disk, and {results} has {free:,.0f} "
                "MB free. Free some space, or move `results`."
            )
