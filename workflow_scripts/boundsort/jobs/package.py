"""The replication package. It is built from a list of what is safe, never by leaving things out."""

import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pandas as pd
from jinja2 import StrictUndefined, Template

from boundsort.jobs.exhibits import provenance, report_text
from boundsort.jobs.job import Job
from boundsort.replication import environment
from boundsort.replication.inputs import RESULTS, Input
from boundsort.report import catalog
from boundsort.report.formats.spreadsheet import csv_text
from boundsort.report.text.wording import SIMULATED

README = Path(environment.__file__).with_name("README.md.jinja")


def make(job: Job) -> None:
    inputs, simulated = [Input(*each) for each in job.params.inputs], job.params.settings.simulated
    made = provenance(job, {each.place: each.sha256 for each in inputs})
    files: dict[str, str | bytes] = {
        "study.yaml": job.params.study_file,
        "inputs.csv": csv_text(pd.DataFrame(inputs, columns=list(Input._fields)), simulated=False),
        "inputs.sha256": "".join(f"{each.sha256}  {each.place}\n" for each in inputs),
        "requirements.txt": _requirements(job.params.modules),
    }
    left_out = [exhibit.name for exhibit in catalog.EXHIBITS if exhibit.names_stocks]
    single_stocks = []
    for file in job.input.portfolios:
        name, series = f"portfolios/{file.parent.name}/{file.stem}.csv", pd.read_parquet(file)
        if (series[["long_held", "short_held"]] == 1).any(axis=None):  # its return is that stock's
            single_stocks.append(name)
        else:
            files[name] = csv_text(
                series.assign(month=series["month"].dt.strftime("%Y-%m")), simulated
            )
    if single_stocks:
        left_out += [name for name, figure in catalog.FIGURES.items() if "series" in figure.reads]
    files["report.html"] = report_text(job, made, withheld=left_out)
    for file in (file for file in job.input.exhibits if file.stem not in left_out):
        files[f"{file.parent.name}/{file.name}"] = file.read_bytes()
    files |= {f"code/{name}": file.read_bytes() for name, file in environment.source_files()}
    readme = Template(
        README.read_text(encoding="utf-8"), undefined=StrictUndefined, trim_blocks=True
    )
    files["README.md"] = readme.render(
        name=job.params.name,
        simulated=SIMULATED * simulated,
        made=made,
        inputs=inputs,
        left_out=left_out + single_stocks,
        minutes=sum(made.seconds.values()) / 60,
        results=RESULTS,
    )
    with zipfile.ZipFile(job.output.package, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in files.items():
            package.writestr(name, content)


def _requirements(modules: list[str]) -> str:
    """With the packages that hold these modules, such as a custom model's."""
    installed = packages_distributions() if modules else {}
    more = [name for module in modules for name in installed.get(module, []) if name != "boundsort"]
    lines = []
    for name, version in environment.requirements(more).items():
        release, _, build = version.partition("+")
        lines.append(f"{name}=={release}" + f"  # its {build} build" * bool(build) + "\n")
    return "".join(lines)
