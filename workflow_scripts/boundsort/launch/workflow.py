"""What the rules are written with. It reads the study and its data as the Snakefile loads."""

import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml

from boundsort.cli import NOT_ON_WINDOWS
from boundsort.data.checks.description import describe_with_years
from boundsort.devices import machine
from boundsort.errors import InputError
from boundsort.launch import cluster, console, folder, spellings
from boundsort.launch.config import given_study
from boundsort.launch.declarations import DESIGN, Declarations, Wildcards
from boundsort.launch.designs import Designs
from boundsort.launch.reading import read_data
from boundsort.launch.run import Run
from boundsort.portfolios.sorts import every_sort
from boundsort.replication.inputs import own_code, portable, settings_in_full
from boundsort.study.models import family_of
from boundsort.study.settings import Study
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
            if os.name == "nt":
                raise InputError(NOT_ON_WINDOWS)
            self.run = run = self._load(snakemake, config, rules, snakefile)
        self.study, self.summary = run.study, run.reading.summary
        self.years, self.data = run.reading.years, run.reading.whole
        self.results = Path(run.rules.prefix)
        self.code = run.rules.sources.code
        self.designs = run.rules.designs
        # Params are compared quickly only if a rule's jobs are given the very same objects.
        self._fit_code, self._in_year = cache(self._code_of_fit), cache(self._study_in_year)
        with console.plain_errors():
            self.sorts = every_sort(self.study)
            run.rules.sources.of_modules(
                p.rpartition(".")[0] for p in self.study.sort_rules.values()
            )
            for model in self.study.models:
                self._fit_code(None, model)

    def _load(self, snakemake: Any, config: Mapping[str, Any], rules: Any, snakefile: Path) -> Run:
        is_main = snakefile.resolve() == Path(snakemake.main_snakefile).resolve()
        if snakemake.is_main_process:
            study, variants, file = given_study(snakemake, config, snakefile.parent, is_main)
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
            reading = read_data(study, variants, sources) if snakemake.is_main_process else reading
            results = spellings.for_rules(study.results)
            declarations = Declarations(rules, results, sources, Designs(reading))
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

    def saved_by(self, rule: str) -> ByWildcards:
        """The job's model as this rule saves it: by year, then member, then fold.

        A job with no year gets every test year's.
        """

        @cache
        def paths(design: str | None, model: str, year: str | None) -> list[str]:
            rules, reading = self.run.rules, self.designs.reading(design)
            each: dict[str, Any] = {"year": [year] if year else reading.years}
            each |= {"model": reading.study.members(model)} | ({DESIGN: [design]} if design else {})
            if "{fold}" in rules.patterns(rule)[0]:
                each["fold"] = range(1, reading.study.window.folds + 1)
            jobs = (dict(zip(each, values, strict=True)) for values in product(*each.values()))
            return [rules.path(rules.task(rule, job).name) for job in jobs]

        return lambda job: paths(job.get(DESIGN), job.model, job.get("year"))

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

    # These follow the job's test year, and the variant that it serves.

    def only(self, *names: str) -> ByWildcards:
        """These settings. An expanding window is given as the rolling one that it is that year."""
        settings = cache(lambda design, year: self._in_year(design, year).only(*names))
        return lambda job: settings(self.designs.name_in(job), job.get("year"))

    def data_of(self, *parts: Literal["window", "test year"]) -> ByWildcards:
        """The features and returns of the job's window, of its test year, or of both."""

        @cache
        def years(design: str | None, year: int) -> Any:
            first = year - self._in_year(design, year).window.years * ("window" in parts)
            last = year - ("test year" not in parts)
            return self.designs.reading(design).years_of_data(first, last)

        return lambda job: years(self.designs.name_in(job), int(job.year))

    def model(self, job: Any) -> Any:
        return self.designs.reading(self.designs.name_in(job)).study.model(job.model)

    def fit_code(self, job: Any) -> Code:
        return self._fit_code(self.designs.name_in(job), job.model)

    def with_model_code(self, function: Callable[..., None]) -> ByWildcards:
        """The function, and the code that the job's saved models forecast with."""

        @cache
        def code(design: str | None, model: str) -> Code:
            members = self.designs.reading(design).study.members(model)
            modules = (f"boundsort.forecasting.models.{family_of(m).module}" for m in members)
            codes = [self.code(function, *modules), *(self._fit_code(design, m) for m in members)]
            parts = {name: it for each in codes for name, it in each.parts.items()}
            return Code(function, parts, {p: it for each in codes for p, it in each.stamps.items()})

        return lambda job: code(job.get(DESIGN), job.model)

    def _study_in_year(self, design: str | None, year: str | int | None) -> Study:
        study, years = self.designs.reading(design).study, self.designs.reading(design).years
        window = study.window.in_year(int(year), years[0]) if year else study.window
        return study.model_copy(update={"window": window})

    def _code_of_fit(self, design: str | None, model: str) -> Code:
        settings = self.designs.reading(design).study.model(model)
        return fit_code(self.run.rules.sources, settings, self.study.results)

    def study_file(self) -> str:
        return _as_yaml(settings_in_full(self.study, self.years))

    def data_check(self, shareable: bool = False) -> list[tuple[str, list[str]]]:
        return describe_with_years(self.study, self.summary, self.years, shareable)

    @cached_property
    def replication(self) -> dict[str, Any]:
        """The params that tell someone else what to supply and install."""
        reading, sources = self.run.reading, self.run.rules.sources
        studies = [each.study for each in (reading, *reading.variants)]
        settings, inputs = portable(studies, self.years, reading.input_digests)
        code, modules = own_code(studies, sources)
        return {"study_file": _as_yaml(settings), "inputs": inputs + code, "modules": modules}

    # Resources.

    def memory(self, rule: str) -> ByWildcards:
        def megabytes(wildcards: Any, attempt: int) -> int:
            self.run.start_if_scheduling()
            cost = self.run.cost(rule, wildcards)
            if self.run.snakemake.local_exec:
                return min(round(cost.memory_mb), machine.memory_mb())
            return cluster.memory_mb(cost, attempt)

        return megabytes

    def minutes(self, rule: str) -> ByWildcards:
        return lambda wildcards, attempt: cluster.minutes(self.run.cost(rule, wildcards), attempt)

    def longest_first(self, rule: str) -> ByWildcards:
        """So that the cores finish together."""
        return lambda wildcards: self.run.cost(rule, wildcards).seconds

    def batch(self, wildcards: Any) -> str | None:
        return None if self.run.snakemake.local_exec else cluster.batch(wildcards.model)

    @property
    def partition(self) -> dict[str, ByWildcards]:
        """The resource `slurm_partition`, if the study names them. Otherwise any default holds."""
        if (named := self.study.slurm_partitions) is None:
            return {}
        return {"slurm_partition": lambda job: named.gpu if self.gpu(job) else named.cpu}

    def gpu(self, wildcards: Any) -> str | None:
        """As text, which Snakemake does not add up: the fits of a batch share one GPU."""
        return "gpu:1" if cluster.uses_gpu(self.study, wildcards.model) else None


def _as_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)
