"""A table as LaTeX, a figure, and the report that shows them all."""

import platform
from collections import defaultdict
from functools import partial
from importlib.metadata import packages_distributions, version

import boundsort
from boundsort.jobs import gather
from boundsort.jobs.job import Job
from boundsort.report import catalog
from boundsort.report.context import Context, Provenance
from boundsort.report.formats.figures import draw
from boundsort.report.formats.tables import latex_text
from boundsort.report.page import page_html

LIBRARIES = "snakemake numpy pandas sklearn xgboost torch statsmodels pyarrow"


def latex(job: Job) -> None:
    text = latex_text(catalog.TABLES[job.wildcards.table], _context(job))
    job.output.tex.write_text(text, encoding="utf-8")


def figure(job: Job) -> None:
    draw(catalog.FIGURES[job.wildcards.figure], _context(job), job.output.pdf, job.output.png)


def page(job: Job) -> None:
    images = {file.stem: file for file in job.input.figures}
    html = page_html(_context(job), job.params.name, images, job.params.check, _provenance(job))
    job.output.html.write_text(html, encoding="utf-8")


def _context(job: Job) -> Context:
    return Context(
        study=job.params.settings,
        summary=job.params.data.summary(),
        years=job.params.years,
        table=partial(gather.table, job),
        series=partial(gather.series, job),
        example_bands=partial(gather.example_bands, job),
    )


def _provenance(job: Job) -> Provenance:
    installed = packages_distributions()
    packages = [installed[library][0] for library in LIBRARIES.split() if library in installed]
    versions = {"boundsort": boundsort.__version__, "python": platform.python_version()}
    fits = gather.fit_records(job)
    seconds: dict[str, float] = defaultdict(float)
    for fit in fits:
        seconds[f"{fit['model']} fits"] += fit["seconds"]
    return Provenance(
        settings_yaml=job.params.study_file,
        digests=job.params.input_digests,
        versions=versions | {package: version(package) for package in packages},
        seconds=seconds,
        devices=sorted({fit["device"] for fit in fits}),
    )
