"""Read and check a study's data before Snakemake plans its jobs.

The test years, and what each fit reads, are known only from the data. Reading it first, and not in
a checkpoint, lets a dry run show every job, and lets bad input stop a run that has touched nothing.
"""

import json
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock

from boundsort.data.downloads import fetch_missing
from boundsort.data.years import choose_years
from boundsort.errors import InputError
from boundsort.jobs import paths
from boundsort.jobs.atomic import write_text
from boundsort.jobs.fingerprints import Code, digest, file_digest
from boundsort.jobs.plan import READING, Plan
from boundsort.jobs.run import Run, data_folder
from boundsort.jobs.workers import Workers
from boundsort.launch.console import say
from boundsort.study.conflicts import missing_attributes
from boundsort.study.settings import Study

MEMO = f"{paths.CACHE}/digests.json"


def read_memo(results: Path) -> dict[str, Any]:
    """Digests of files and code that earlier runs worked out."""
    try:
        return json.loads((results / MEMO).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def prepare(study: Study) -> Plan:
    with FileLock(study.results / paths.PREPARE_LOCK):
        memo = read_memo(study.results)
        before, code = digest(memo), Code(memo)
        data_key, input_digests = _fingerprint_inputs(study, memo, code)
        folder = data_folder(study, data_key)
        if not folder.exists():
            say("Reading the data.")
            in_worker("boundsort.jobs.actions.data:build", study, folder)
            if _fingerprint_inputs(study, memo, code)[0] != data_key:
                folder.rename(folder.with_suffix(f".{os.getpid()}.changed"))
                raise InputError("An input changed while it was being read. Run again.")
        facts = json.loads((folder / "facts.json").read_bytes())
        custom_code = {name: _custom_code(study, name, code) for name in study.custom_models}
        run = Run(
            study=study,
            years=[],
            data_key=data_key,
            input_digests=input_digests,
            custom_code=custom_code,
            **facts,
        )
        plan = Plan(_with_years(run), code)
        if digest(memo) != before:
            write_text(study.results, study.results / MEMO, json.dumps(memo))
    return plan


def _call(function: str, *arguments: Any) -> Any:
    return resolve_name(function)(*arguments)


def in_worker(function: str, *arguments: Any) -> Any:
    """Call `module:name` in a process of its own, whose memory and imports end with it."""
    workers = Workers(os.cpu_count() or 1)
    try:
        return workers.call(_call, function, *arguments)
    finally:
        workers.stop()


def _fingerprint_inputs(
    study: Study, memo: dict[str, Any], code: Code
) -> tuple[str, dict[str, str]]:
    """The data's key, which counts a file by its contents, and each file's digest."""
    digests: dict[str, str] = {}

    def by_contents(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: by_contents(item) for key, item in value.items()}
        if isinstance(value, Path) and value.is_dir():
            inside = sorted(filter(Path.is_file, value.rglob("*")))
            return {str(file.relative_to(value)): by_contents(file) for file in inside}
        if isinstance(value, Path):
            digests[str(value)] = file_digest(value, memo)
            return [value.name, digests[str(value)]]
        return value

    downloads = {file.name: file for file in fetch_missing(study)}
    inputs = by_contents({**study.model_dump(include=READING), "downloads": downloads})
    layout = f"boundsort.data.layouts.{study.panel.layout}"
    return digest(inputs, code.digest("boundsort.jobs.actions.data", layout)), digests


def _custom_code(study: Study, name: str, code: Code) -> str:
    """A digest of the user's own source. An installed library counts no more than ours do."""
    module = study.custom_models[name].estimator.rpartition(".")[0]
    found = PathFinder.find_spec(module.partition(".")[0], [str(Path.cwd()), *sys.path])
    if found is None:
        return ""
    place = Path(next(iter(found.submodule_search_locations or [str(found.origin)])))
    if {"site-packages", "dist-packages"} & set(place.parts):
        return ""
    # Every file of a package counts, since its relative imports cannot be followed by name.
    files = sorted(place.rglob("*.py")) if place.is_dir() else [place]
    names = (".".join(file.relative_to(place.parent).with_suffix("").parts) for file in files)
    try:
        return code.digest(*names, root=place.parent)
    except SyntaxError as error:
        raise InputError(f"custom_models.{name}: {error}. Correct that file.") from None


def _with_years(run: Run) -> Run:
    study, summary = run.study, run.summary
    problems = list(missing_attributes(study, summary.attributes))
    try:
        years = choose_years(study, summary)
    except InputError as error:
        raise InputError(*error.args, *problems) from None
    if (stock := study.example_stock) is not None:
        present = json.loads((run.data / "years_by_stock.json").read_bytes()).get(stock, [])
        if not set(present) & set(years):
            problems.append(f"example_stock: {stock!r} is in no test year. Give an id that is.")
    if problems:
        raise InputError(*problems)
    return run.model_copy(update={"years": years})
