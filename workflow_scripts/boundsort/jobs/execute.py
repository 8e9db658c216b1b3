"""Run one job, inside a worker."""

import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path

from boundsort.errors import InputError
from boundsort.jobs import receipts
from boundsort.jobs.atomic import staged
from boundsort.jobs.plan import Job
from boundsort.jobs.run import Run


def execute(run: Run, job: Job, log: Path) -> None:
    results, started = run.study.results, time.perf_counter()
    with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        try:
            _check_inputs(results, job)
            action = import_module(f"boundsort.jobs.actions.{job.action}")
            receipts.remove(results, job.name)
            with staged(results, *(results / output for output in job.outputs)) as drafts:
                action.make(run, drafts, **job.arguments)
        except Exception:
            traceback.print_exc()
            raise
        seconds = time.perf_counter() - started
        receipts.write(results, job.name, key=job.key, outputs=job.outputs, seconds=seconds)
        print(f"Made {', '.join(job.outputs)} in {seconds:.2f} s.")


def _check_inputs(results: Path, job: Job) -> None:
    for name, key in job.needs.items():
        if receipts.read(results, name).get("key") != key:
            raise InputError(
                f"{name} was not made from this run's settings, data and code. Cancel any jobs "
                "that an earlier run left on the cluster."
            )
