"""What a fit asks a cluster for, and how a queued job learns its study."""

import os
from collections.abc import Iterable
from math import ceil
from pathlib import Path

from boundsort.jobs import paths
from boundsort.jobs.atomic import write_text
from boundsort.jobs.fingerprints import digest
from boundsort.jobs.plan import Job
from boundsort.jobs.run import Run
from boundsort.launch.estimates import Estimates
from boundsort.study.models import CUSTOM, MODELS
from boundsort.study.settings import Study

FROZEN = "BOUNDSORT_RUN"
BATCH_SECONDS = 1800
LARGEST_BATCH = 60
SNAKEMAKE_MB = 300  # a queued job runs Snakemake beside its worker


def freeze(run: Run) -> None:
    """Keep the study as it is now for queued jobs, which would otherwise read its file again."""
    text = run.model_dump_json()
    file = run.path(f"{paths.CACHE}/runs/{digest(text)}.json")
    write_text(run.study.results, file, text)
    os.environ[FROZEN] = os.fsencode(file).hex()  # as digits, it survives any shell's quoting


def thaw() -> Run:
    file = Path(os.fsdecode(bytes.fromhex(os.environ[FROZEN])))
    return Run.model_validate_json(file.read_bytes())


def uses_gpu(study: Study, model: str) -> bool:
    return study.device == "cuda" and MODELS.get(model, CUSTOM).uses_gpu


def memory_mb(estimates: Estimates, job: Job, attempt: int) -> int:
    return (ceil(1.25 * estimates.memory_mb(job)) + SNAKEMAKE_MB) * attempt


def minutes(estimates: Estimates, job: Job, attempt: int) -> int:
    """Four times the estimate, since early stopping may come late and the node may be slow."""
    return ceil(2 + 4 * estimates.seconds(job) / 60) * 2 ** (attempt - 1)


def batch_sizes(estimates: Estimates, jobs: Iterable[Job]) -> dict[str, int]:
    """How many fits of each model go into one submission: a test year's at least."""
    longest: dict[str, float] = {}
    for job in jobs:
        if job.action == "fit":
            model = job.arguments["model"]
            longest[model] = max(longest.get(model, 0), estimates.seconds(job))
    year = estimates.study.window.folds + 1
    return {
        model: max(year, min(int(BATCH_SECONDS / seconds), LARGEST_BATCH))
        for model, seconds in longest.items()
    }
