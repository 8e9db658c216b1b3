"""A table as LaTeX, a figure, and the report that shows them all."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import partial
from pathlib import Path

from boundsort.jobs import gather
from boundsort.jobs.job import Job
from boundsort.replication import environment
from boundsort.report import catalog
from boundsort.report.context import Context, Provenance
from boundsort.report.formats.figures import draw
from boundsort.report.formats.tables import latex_text
from boundsort.report.page import page_html

LIBRARIES = "snakemake numpy pandas scikit-learn xgboost torch numba statsmodels pyarrow"


def latex(job: Job) -> None:
    text = latex_text(catalog.TABLES[job.wildcards.table], _context(job))
    job.output.tex.write_text(text, encoding="utf-8")


def figure(job: Job) -> None:
    draw(catalog.FIGURES[job.wildcards.figure], _context(job), job.output.pdf, job.output.png)


def page(job: Job) -> None:
    job.output.html.write_text(
        report_text(job, provenance(job, job.params.input_digests)), encoding="utf-8"
    )


def report_text(job: Job, made: Provenance, withheld: Collection[str] = ()) -> str:
    files = {file.name: file for file in job.input.exhibits}
    return page_html(_context(job), job.params.name, files, job.params.check, made, withheld)


def _context(job: Job) -> Context:
    return Context(
        study=job.params.settings,
        summary=job.params.data.summary(),
        years=job.params.years,
        table=partial(gather.table, job),
        series=partial(gather.series, job),
        example_bands=partial(gather.example_bands, job),
    ).with_names(job.params.settings.model_names)


def provenance(job: Job, digests: dict[str, str]) -> Provenance:
    fits = gather.fit_records(job)
    seconds: dict[str, float] = defaultdict(float)
    for fit in fits:
        seconds[f"{fit['model']} fits"] += fit["seconds"]
    return Provenance(
        settings_yaml=job.params.study_file,
        digests=digests,
        versions=environment.own_versions() | environment.versions_of(LIBRARIES.split()),
        seconds=seconds,
        devices=sorted({fit["device"] for fit in fits}),
        date=date.today().isoformat(),
        commits=environment.commits(Path.cwd()),
    )
