"""What the rules are written with. It reads the study and its data as the Snakefile loads."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from boundsort.data.checks.description import describe_with_years
from boundsort.errors import InputError
from boundsort.jobs.store import Years
from boundsort.launch import cluster, console, folder, spellings
from boundsort.launch.config import given_study
from boundsort.launch.declarations import Declarations, Wildcards
from boundsort.launch.estimates import machine_memory_mb
from boundsort.launch.reading import read_data
from boundsort.launch.run import Run
from boundsort.study.models import family_of
from boundsort.tracking import places
from boundsort.tracking.atomic import read_json
from boundsort.tracking.code import Code, Sources
from boundsort.tracking.digests import Files
from boundsort.tracking.fit_code import fit_code

ByWildcards = Callable[..., Any]
RUNS: dict[Path, Run] = {}  # by results folder: `use rule` reads a module's Snakefile each time


class Workflow:
    def __init__(
        self, snakemake: Any, config: Mapping[str, Any], rules: Any, snakefile: Path
    ) -> None:
        self.variable = next(cluster.VARIABLES)
        with console.plain_errors():
            self.run = run = self._load(snakemake, config, rules, snakefile)
        self.study, self.summary = run.study, run.reading.summary
        self.years, self.data = run.reading.years, run.reading.whole
        self.results = Path(run.rules.prefix)
        self.code = run.rules.sources.code
        self.fit_code, self.forecast_code = cache(self._fit_code), cache(self._forecast_code)
        self._years = cache(run.reading.years_of_data)
        with console.plain_errors():
            for model in self.study.models:
                self.fit_code(model)

    def _load(self, snakemake: Any, config: Mapping[str, Any], rules: Any, snakefile: Path) -> Run:
        is_main = snakefile.resolve() == Path(snakemake.main_snakefile).resolve()
        if snakemake.is_main_process:
            study, file = given_study(snakemake, config, snakefile.parent, is_main)
            folder.refuse_if_anothers(study.results, file)
        else:
            reading, file = cluster.thaw(self.variable), None
            study = reading.study
        if run := RUNS.get(study.results.resolve()):
            if run.study != study or run.rules.rules is not rules:
                raise InputError(f"Two modules write to {study.results}. Give each its `results`.")
            reading = run.reading
        else:
            sources = Sources(Files(read_json(study.results / places.MEMO)))
            reading = read_data(study, sources) if snakemake.is_main_process else reading
            declarations = Declarations(rules, spellings.for_rules(study.results), sources)
            run = RUNS[study.results.resolve()] = Run(snakemake, reading, declarations, file)
            if is_main:
                run.quieten()
        if snakemake.is_main_process:
            run.frozen = cluster.freeze(reading, self.variable)
        return run

    # Inputs.

    def changes(self, rule: str) -> ByWildcards:
        """The input through which Snakemake learns that one of this rule's results is stale."""
        if rule not in self.run.rules.watched:
            self.run.rules.watched.append(rule)

        def markers(wildcards: Any) -> list[str]:
            if isinstance(wildcards, Wildcards):  # we are reading the rule ourselves
                return []
            with console.plain_errors():
                return self.run.markers(rule, dict(wildcards.items()))

        return markers

    def saved_by(self, rule: str, **each: Iterable[Any]) -> ByWildcards:
        """The model that this rule saves for the job's wildcards: one for `each` further value."""

        @cache
        def paths(wildcards: tuple[tuple[str, str], ...]) -> str | list[str]:
            rules, own = self.run.rules, dict(wildcards)
            jobs = (own | dict(zip(each, more, strict=True)) for more in product(*each.values()))
            found = [rules.path(rules.task(rule, job).name) for job in jobs]
            return found if each else found[0]

        return lambda wildcards: paths(tuple(sorted(wildcards.items())))

    def strays(self) -> dict[str, str]:
        run = self.run
        if not run.snakemake.is_main_process:
            return {}
        with console.plain_errors():
            return spellings.strays(self.study.results, run.rules, run.view.receipts)

    def own_path(self, name: str) -> str:
        """The rules' spelling of a result. Stop if this study has no such result."""
        with console.plain_errors():
            if not self.run.rules.match(name):
                for rule in self.run.rules.watched:  # under a prefix, no result matches
                    self.run.rules.refuse_if_outside(rule)
                raise InputError(
                    f"{self.study.results / name} is an earlier study's, and no result of this "
                    "one. Name another target, or bring its model, year or level back."
                )
        return self.run.rules.path(name)

    # Params.

    def data_of_years(self, first: int, last: int) -> ByWildcards:
        """The features and returns from `first` to `last`, counted from the job's test year."""

        def years(wildcards: Any) -> Years:
            return self._years(int(wildcards.year) + first, int(wildcards.year) + last)

        return years

    def _fit_code(self, model: str) -> Code:
        return fit_code(self.run.rules.sources, self.study.model(model), self.study.results)

    def _forecast_code(self, function: Callable[..., None], model: str) -> Code:
        ours = self.code(function, f"boundsort.forecasting.models.{family_of(model).module}")
        fit = self.fit_code(model)
        return Code(function, ours.parts | fit.parts, ours.stamps | fit.stamps)

    def study_file(self) -> str:
        """A study file that gives these results, with every default filled in."""
        settings = self.study.model_dump(mode="json", exclude={"results", "device"})
        settings["window"] |= {"first_test_year": self.years[0], "last_test_year": self.years[-1]}
        return yaml.safe_dump(settings, sort_keys=False, default_flow_style=None)

    def data_check(self) -> list[tuple[str, list[str]]]:
        return describe_with_years(self.study, self.summary, self.years)

    # Resources.

    def memory(self, rule: str) -> ByWildcards:
        def megabytes(wildcards: Any, attempt: int) -> int:
            self.run.start_if_scheduling()
            cost = self.run.cost(rule, wildcards)
            if self.run.snakemake.local_exec:
                return min(round(cost.memory_mb), machine_memory_mb())
            return cluster.memory_mb(cost, attempt)

        return megabytes

    def minutes(self, rule: str) -> ByWildcards:
        return lambda wildcards, attempt: cluster.minutes(self.run.cost(rule, wildcards), attempt)

    def longest_first(self, rule: str) -> ByWildcards:
        """So that the cores finish together."""
        return lambda wildcards: self.run.cost(rule, wildcards).seconds

    def batch(self, wildcards: Any) -> str | None:
        return None if self.run.snakemake.local_exec else cluster.batch(wildcards.model)

    def gpu(self, wildcards: Any) -> str | None:
        """As text, which Snakemake does not add up: the fits of a batch share one GPU."""
        return "gpu:1" if cluster.uses_gpu(self.study, wildcards.model) else None
