"""The report."""

import platform
from collections import Counter
from importlib.metadata import packages_distributions, version
from pathlib import Path

import yaml

import boundsort
from boundsort.jobs import gather, paths, receipts
from boundsort.jobs.check import data_check
from boundsort.jobs.run import Run
from boundsort.report.context import Provenance
from boundsort.report.page import page_html

LIBRARIES = [
    "snakemake",
    "numpy",
    "pandas",
    "sklearn",
    "xgboost",
    "torch",
    "statsmodels",
    "pyarrow",
]


def provenance(run: Run) -> Provenance:
    settings = run.study.model_dump(mode="json", exclude={"results"})
    settings["window"] |= {"first_test_year": run.years[0], "last_test_year": run.years[-1]}
    installed = packages_distributions()
    packages = [installed[library][0] for library in LIBRARIES if library in installed]
    versions = {"boundsort": boundsort.__version__, "python": platform.python_version()}
    fits = gather.fit_records(run)
    seconds: dict[str, float] = Counter()  # type: ignore[assignment]
    for fit in fits:
        seconds[f"{fit['model']} fits"] += fit["seconds"]
    for name in sorted(receipts.names(run.study.results)):
        if not name.startswith(("forecasts/", "residuals/", paths.REPORT)):
            seconds[name.split("/")[0]] += receipts.read(run.study.results, name).get("seconds", 0)
    return Provenance(
        settings_yaml=yaml.safe_dump(settings, sort_keys=False, default_flow_style=None),
        digests=run.input_digests,
        versions=versions | {package: version(package) for package in packages},
        seconds=dict(seconds),
        devices=sorted({fit["device"] for fit in fits}),
    )


def make(run: Run, outputs: list[Path], figures: list[str]) -> None:
    images = {figure: run.path(paths.FIGURE_PNG, figure=figure) for figure in figures}
    html = page_html(gather.context(run), images, data_check(run), provenance(run))
    outputs[0].write_text(html, encoding="utf-8")
