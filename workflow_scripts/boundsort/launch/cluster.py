"""What a fit asks a cluster for, and how a job in another process learns its study."""

import os
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.launch.reading import Reading
from boundsort.study.models import MODELS, Cost, family_of
from boundsort.study.settings import Study
from boundsort.tracking import places
from boundsort.tracking.atomic import staged
from boundsort.tracking.digests import digest

SNAKEMAKE_MB = 300  # a queued job runs Snakemake beside its worker
# A workflow may load us as several modules. Every process loads them in the same order.
VARIABLES = (f"BOUNDSORT_LAUNCH_{number}" for number in count(1))


def freeze(reading: Reading, variable: str) -> Path:
    """Keep the study as it is now for queued jobs, which would otherwise read its file again."""
    results, text = reading.study.results, reading.model_dump_json()
    file = results / places.LAUNCHES / f"{digest(text)}.json"
    with staged(results, file) as (draft,):
        draft.write_text(text, encoding="utf-8")
    os.environ[variable] = os.fsencode(file).hex()  # as digits, it survives any shell's quoting
    return file


def thaw(variable: str) -> Reading:
    file = Path(os.fsdecode(bytes.fromhex(os.environ[variable])))
    return Reading.model_validate_json(file.read_bytes())


def uses_gpu(study: Study, model: str) -> bool:
    return study.device == "cuda" and family_of(model).uses_gpu


def batch(model: str) -> str:
    """The group that a model's fits are queued in. profiles/default gives each group's size."""
    return model if model in MODELS else "custom"


def memory_mb(cost: Cost, attempt: int) -> int:
    return (ceil(1.25 * cost.memory_mb) + SNAKEMAKE_MB) * attempt


def minutes(cost: Cost, attempt: int) -> int:
    """Four times the estimate, since early stopping may come late and the node may be slow."""
    return ceil(2 + 4 * cost.seconds / 60) * 2 ** (attempt - 1)


def refuse_stretched_time(snakemake: Any) -> None:
    """Snakemake multiplies a requested time by the turns that a batch's fits must take."""
    asked = snakemake.resource_settings.overwrite_resources or {}
    batch = max((snakemake.group_settings.group_components or {}).values(), default=1)
    cores = snakemake.resource_settings.cores or batch
    if cores < batch and any("runtime" in asked[rule] for rule in asked):
        raise InputError(
            f"A submission holds {batch} fits and has {cores} cores, so it would ask for several "
            f"times your `runtime`. Give `--cores {batch}`, or smaller `--group-components`."
        )
