"""A job as its function sees it, and the running of one inside a worker."""

import shutil
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.study.declared import Declared, UndeclaredError
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import staged
from boundsort.tracking.digests import Files, digest, sha256
from boundsort.tracking.facts import Facts

INPUT_FILES = Files()  # a worker reads each for its digest once


@dataclass(frozen=True)
class Job:
    """What its rule declares, by the names in the rule, and nothing else."""

    input: Any  # each a `Path`, or a list of them
    output: Any  # the same. They are drafts, which are moved into place if the job ends well.
    params: Any
    wildcards: Any  # as text
    facts: Facts  # the params, as its receipt has them
    device: str = "cpu"  # where a fit runs, which is no part of what it is


@dataclass(frozen=True)
class Order:
    """What a worker needs to run a job and to keep its records."""

    job: Job
    results: Path
    inputs: dict[str, str]  # each file's path, by its name in a receipt
    outputs: dict[str, Any]  # paths, by their names in the rule
    names: list[str]  # of the outputs, under `results`
    keyed: bool  # a fit: its path says what it was made from, so it needs no receipt
    log: Path


def spare_copy(results: Path, name: str) -> Path:
    """Where a second copy of a new fit lies until a job has used the first.

    Snakemake deletes the outputs of a whole batch if one of its jobs fails or is cancelled.
    """
    return results / places.SPARE_FITS / f"{digest(name)}.npz"


def execute(order: Order) -> None:
    order.log.parent.mkdir(parents=True, exist_ok=True)
    with order.log.open("w", encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        try:
            _make(order)
        except UndeclaredError as error:
            traceback.print_exc()
            raise InputError(
                f"Its code reads `{error}`, which its rule does not declare. Add it to the rule's "
                "input or params, or to the `settings` that the analysis declares."
            ) from None
        except Exception:
            traceback.print_exc()
            raise


def _make(order: Order) -> None:
    results, code = order.results, order.job.params.code
    spare = spare_copy(results, order.names[0])
    inputs = {name: INPUT_FILES.digest(path) for name, path in order.inputs.items()}
    with staged(results, *(results / name for name in order.names)) as drafts:
        started = time.perf_counter()
        if order.keyed and spare.exists():
            shutil.move(spare, drafts[0])
        else:
            _refuse_edits(code.edited())
            code.function(replace(order.job, output=_in_place_of(order.outputs, drafts)))
            _refuse_edits(code.edited())
        seconds = time.perf_counter() - started
        if order.keyed:
            with staged(results, spare) as (copy,):
                shutil.copyfile(drafts[0], copy)
        else:
            # The receipt goes first, so that no file of ours is ever without one.
            outputs = dict(zip(order.names, map(sha256, map(str, drafts)), strict=True))
            made = {"facts": order.job.facts, "inputs": inputs, "outputs": outputs}
            module = code.function.__module__
            receipts.write(results, order.names[0], **made, module=module, seconds=seconds)
    for name in inputs:
        if name.startswith(places.SAVED_MODELS):
            spare_copy(results, name).unlink(missing_ok=True)
    print(f"Made {', '.join(order.names)} in {seconds:.2f} s.")


def _in_place_of(outputs: dict[str, Any], drafts: list[Path]) -> Declared:
    left = iter(drafts)
    return Declared(
        {
            name: [next(left) for _ in paths] if isinstance(paths, list) else next(left)
            for name, paths in outputs.items()
        },
        "output.",
    )


def _refuse_edits(files: list[str]) -> None:
    if files:
        raise InputError(
            f"{files[0]} was changed during the run, so the result is not kept. Run again. If a "
            "custom model writes that file, leave its name out of the model's grid."
        )
