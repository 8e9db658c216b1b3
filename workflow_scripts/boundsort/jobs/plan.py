"""Every job of a study, and what each one depends on.

A job's key is a digest of its settings, its code, the data that it reads, and the keys of the jobs
that it needs. It runs again exactly when its receipt shows another key.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from boundsort.analyses.catalog import ACROSS, PER_MODEL
from boundsort.jobs import paths
from boundsort.jobs.fingerprints import PACKAGE, Code, digest
from boundsort.jobs.run import Run
from boundsort.report.catalog import FIGURES, TABLES, left_out
from boundsort.study.models import CUSTOM, MODELS
from boundsort.study.settings import level_name

# An analysis is rerun by any setting but these, which reach it through the jobs that it needs.
UPSTREAM = {"results", "device", "grids", "custom_models", "models", "levels", "example_stock"}
# These settings say how the inputs are read. They count through `Run.data_key`.
READING = {
    *("panel", "factors", "benchmark", "volatility_index", "macro", "industry_dummies"),
    *("rank_changes", "outside_forecasts"),
}


@dataclass(frozen=True)
class Job:
    action: str  # its module in jobs/actions
    arguments: dict[str, Any]
    outputs: list[str]  # under the results folder
    needs: dict[str, str]  # the name and key of each job that it reads from
    key: str

    @property
    def name(self) -> str:
        return self.outputs[0]


class Plan:
    def __init__(self, run: Run, code: Code) -> None:
        self.run, self.study, self.code = run, run.study, code
        self.jobs: dict[str, Job] = {}
        absent = left_out(self.study, run.summary)
        self.tables = [table for table in TABLES if table not in absent]
        self.figures = [figure for figure in FIGURES if figure not in absent]
        sources = {ACROSS[table].source if table in ACROSS else table for table in self.tables}
        self.analyses = [name for name in PER_MODEL if name in sources]
        for model in self.study.all_models:
            for year in run.years:
                if model in self.study.models:
                    self._add_fits(model, year)
                else:
                    self._add_outside_forecasts(model, year)
            self._add_sorts(model)
        self._add_exhibits()

    def _add(
        self,
        action: str,
        outputs: Sequence[str],
        depends_on: Any,
        needs: Iterable[str] = (),
        modules: Sequence[str] = (),
        **arguments: Any,
    ) -> None:
        """`modules` are those that the action imports by name, where no import line shows them."""
        code = self.code.digest(f"boundsort.jobs.actions.{action}", *modules)
        keys = {name: self.jobs[name].key for name in needs}
        key = digest(action, arguments, depends_on, code, keys)
        job = Job(action, arguments, [path.format(**arguments) for path in outputs], keys, key)
        self.jobs[job.name] = job

    def names(self, pattern: str, **values: Iterable[Any]) -> list[str]:
        """The pattern for every combination of the values. By default, for all test years."""
        if "{year}" in pattern:
            values.setdefault("year", self.run.years)
        combinations = product(*values.values())
        return [pattern.format(**dict(zip(values, each, strict=True))) for each in combinations]

    def _add_fits(self, model: str, year: int) -> None:
        study, window = self.study, self.study.window
        module = MODELS.get(model, CUSTOM).module
        custom = [study.custom_models.get(model), self.run.custom_code.get(model)]
        years = [self.run.year_digests.get(each) for each in range(year - window.years, year)]
        setup = digest(study.seed, study.grid(model), custom, years)
        test_year = self.run.year_digests[year]
        names: dict[str, Any] = {"model": model, "year": year}
        fit = names | {"modules": [f"boundsort.forecasting.models.{module}"]}

        point = [setup, window.train_years, test_year]
        self._add("fit", [paths.FORECASTS, paths.POINT_RECORD], point, **fit)
        folds = range(1, window.folds + 1)
        for fold in folds:
            outputs = [paths.RESIDUALS, paths.FOLD_RECORD]
            self._add("fit", outputs, [setup, window.folds], fold=fold, **fit)
        residuals = self.names(paths.RESIDUALS, model=[model], year=[year], fold=folds)
        self._add("pools", [paths.POOLS], test_year, residuals, **names)
        needs = [paths.FORECASTS.format(**names), paths.POOLS.format(**names)]
        for level in map(level_name, study.levels):
            self._add("bounds", [paths.BOUNDS], study.min_pool, needs, level=level, **names)

    def _add_outside_forecasts(self, model: str, year: int) -> None:
        names: dict[str, Any] = {"model": model, "year": year}
        self._add("outside", [paths.FORECASTS], self.run.data_key, **names)
        so_far = self.names(paths.FORECASTS, model=[model], year=range(self.run.years[0], year + 1))
        for level in map(level_name, self.study.levels):
            self._add("bounds", [paths.BOUNDS], None, so_far, level=level, **names)

    def _backtest(self, model: str, levels: list[float]) -> list[str]:
        bounds = self.names(paths.BOUNDS, model=[model], level=map(level_name, levels))
        return self.names(paths.FORECASTS, model=[model]) + bounds

    def _add_sorts(self, model: str) -> None:
        study, data = self.study, self.run.data_key
        for sort, level in study.sorts.items():
            # The point sort of outside forecasts starts with their bounds, so it reads those too.
            level = level or (study.headline_level if model in study.outside_forecasts else None)
            levels = [level] if level else []
            outputs, needs = [paths.PORTFOLIOS, paths.POSITIONS], self._backtest(model, levels)
            names: dict[str, Any] = {"model": model, "sort": sort, "levels": levels}
            self._add("portfolios", outputs, [data, study.portfolio], needs, **names)

        settings = digest(data, study.model_dump(exclude=UPSTREAM | READING))
        for name in self.analyses:
            module = f"boundsort.analyses.{PER_MODEL[name].module}"
            levels = study.levels if PER_MODEL[name].all_levels else [study.headline_level]
            outputs = [paths.ANALYSIS.format(analysis=name, model=model)]
            needs = self._backtest(model, levels)
            if PER_MODEL[name].pools and model in study.models:
                needs += self.names(paths.POOLS, model=[model])
            names = {"model": model, "function": f"{module}:{name}", "levels": levels}
            self._add("analysis", outputs, settings, needs, [module], **names)

    def fits(self) -> list[str]:
        folds = range(1, self.study.window.folds + 1)
        residuals = self.names(paths.RESIDUALS, model=self.study.models, fold=folds)
        return self.names(paths.FORECASTS, model=self.study.all_models) + residuals

    def _source(self, source: str) -> list[str]:
        """The jobs behind something that jobs/gather.py reads."""
        models, sorts = self.study.all_models, list(self.study.sorts)
        match source:
            case "series":
                return self.names(paths.PORTFOLIOS, model=models, sort=sorts)
            case "example_bands":
                return self.names(paths.BOUNDS, model=models, level=sorts[1:])
            case "fits":
                return self.fits()
        return self.names(paths.ANALYSIS, analysis=[source], model=models)

    def _add_exhibits(self) -> None:
        study = self.study
        unread = {"results", "device", *READING}
        settings = digest(self.run.data_key, study.name, study.model_dump(exclude=unread))
        templates = sorted((PACKAGE / "report" / "templates").glob("*.*"))
        looks = digest(settings, [path.read_text(encoding="utf-8") for path in templates])
        for table in self.tables:
            module, source = ACROSS.get(table, (None, table))
            modules = [f"boundsort.analyses.{module}"] if module else []
            names: dict[str, Any] = {"table": table, "source": source}
            names["function"] = f"{modules[0]}:{table}" if module else None
            outputs = [paths.TABLE, paths.TABLE_DATA]
            self._add("table", outputs, settings, self._source(source), modules, **names)
            self._add("latex", [paths.LATEX], looks, [paths.TABLE.format(table=table)], table=table)
        for figure in self.figures:
            needs = [
                name
                for read in FIGURES[figure]
                for name in (
                    [paths.TABLE.format(table=read)] if read in TABLES else self._source(read)
                )
            ]
            self._add(
                "figure", [paths.FIGURE_PDF, paths.FIGURE_PNG], settings, needs, figure=figure
            )
        needs = self.names(paths.TABLE, table=self.tables)
        needs += self.names(paths.FIGURE_PDF, figure=self.figures)
        shown = [looks, self.run.input_digests, study.model_dump(include=READING)]
        self._add("page", [paths.REPORT], shown, needs, figures=self.figures)
