"""The results folder during a run: one writer, and nothing left that the study does not have."""

import os
import shutil
from difflib import get_close_matches
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from boundsort.errors import InputError
from boundsort.jobs import paths, receipts
from boundsort.jobs.plan import Job, Plan

# Fits are dear, so those of a removed model or year stay in case it comes back.
KEPT = (paths.FORECASTS.split("/")[0], paths.RESIDUALS.split("/")[0])


def lock(plan: Plan) -> BaseFileLock:
    """The system releases this lock however the run ends, so there is never one to clear."""
    held = FileLock(plan.run.path(f"{paths.CACHE}/run.lock"), thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing to {plan.study.results}. Wait for it, or name another "
            "folder under `results`."
        ) from None
    return held


def as_target(plan: Plan, file: str) -> str:
    """The rules' spelling of a result's path. Snakemake calls any other file up to date."""
    results = plan.study.results
    outputs = [output for job in plan.jobs.values() for output in job.outputs]
    name = Path(os.path.relpath(Path(file).resolve(), results.resolve())).as_posix()
    if name not in outputs:
        nearest = results / get_close_matches(name, outputs, 1, cutoff=0)[0]
        raise InputError(
            f"{file} is neither a result of this study nor all, check, fits or performance. "
            f"The nearest result is {nearest}."
        )
    return str(results / name)


def is_current(plan: Plan, job: Job) -> bool:
    results = plan.study.results
    made = receipts.read(results, job.name).get("key") == job.key
    return made and all((results / output).exists() for output in job.outputs)


def tidy(plan: Plan) -> None:
    """Remove what earlier runs made that is no part of this study. Other files are left alone."""
    results = plan.study.results
    for name in set(receipts.names(results)) - plan.jobs.keys():
        if not name.startswith(KEPT):
            for output in receipts.read(results, name).get("outputs", []):
                (results / output).unlink(missing_ok=True)
            receipts.remove(results, name)
    # A dry run may be reading the data just now, into the scratch folder.
    with FileLock(results / paths.PREPARE_LOCK):
        others = (data for data in plan.run.data.parent.iterdir() if data != plan.run.data)
        for folder in [results / paths.SCRATCH, *others]:
            shutil.rmtree(folder, ignore_errors=True)
