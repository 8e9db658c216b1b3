"""The results folder: one writer, no file changed that is not ours, and no old result left."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from boundsort import format1
from boundsort.errors import InputError
from boundsort.launch.console import say
from boundsort.launch.declarations import Declarations
from boundsort.launch.staleness import Staleness
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import read_json, write_json


def lock(results: Path) -> BaseFileLock:
    """The system releases this lock however the run ends, so there is never one to clear."""
    held = FileLock(results / places.RUN_LOCK, thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing to {results}. Wait for it, or name another folder under "
            "`results`."
        ) from None
    return held


def refuse_if_anothers(results: Path, study_file: Path | None) -> None:
    """Stop at a folder of a later format, or one that a study file of the same name has taken."""
    mark = read_json(results / places.MARK)
    if mark.get("format", 0) > places.FORMAT:
        raise InputError(f"A later boundsort made {results}. Upgrade, or name another `results`.")
    owner = Path(os.path.normpath(results / mark.get("study_file", "")))
    if study_file and owner.is_file() and not owner.samefile(study_file):
        raise InputError(
            f"{results} holds the results of {owner}, and this study names no folder of its own. "
            f"Give it one, such as `results: {results}_2`."
        )


def claim(results: Path, study_file: Path | None) -> bool:
    """Mark the folder, once any results of format 1 are out of harm's way. Say if there were."""
    if upgraded := format1.is_in(results):
        say(f"{results} is of format 1. All its results move to {format1.archive(results)}.")
    (results / places.RECEIPTS).mkdir(exist_ok=True)
    owner = {"study_file": os.path.relpath(study_file, results)} if study_file else {}
    write_json(results, places.MARK, {"format": places.FORMAT, **owner})
    return upgraded


def files_in_reach(results: Path, rules: Declarations) -> Iterator[str]:
    """Every file in the folders that the rules write to."""
    tops = {rules.name(p).partition("/")[0] for rule in rules.watched for p in rules.patterns(rule)}
    for top in sorted(tops):
        if (results / top).is_file():
            yield top
        yield from (f"{top}/{name}" for name in receipts.files_under(results / top))


def unrecorded(results: Path, rules: Declarations, view: Staleness) -> list[str]:
    """Files that a job would replace, and that we have no record of making. Stop at any, unless
    this is a folder of ours that was copied without its records."""
    ours = {name for receipt in view.receipts.values() for name in receipt.get("outputs", [])}
    damaged = (rules.producer(name) for name, receipt in view.receipts.items() if not receipt)
    ours.update(name for task in damaged if task for name in task.outputs)
    found = [
        name
        for name in files_in_reach(results, rules)
        if name not in ours and not name.startswith(places.SAVED_MODELS) and rules.match(name)
    ]
    marked = "format" in read_json(results / places.MARK)
    if marked and not (results / places.RECEIPTS).exists():
        return found
    if not marked and not format1.is_in(results):
        logs = receipts.files_under(results / "logs")
        found += (f"logs/{log}" for log in logs if rules.match(log.removesuffix(".log")))
        found += (name for name in (places.MARK, places.RECEIPTS) if _holds_files(results / name))
    if found:
        raise InputError(
            f"{results} holds {', '.join(found[:3])}{' and more' * (len(found) > 3)}, which "
            "boundsort did not make and would replace. Name another folder under `results`, or "
            "move those files."
        )
    return []


def _holds_files(path: Path) -> bool:
    return path.is_file() or any(receipts.files_under(path))


def bring_dates_back(results: Path, rules: Declarations) -> None:
    """Snakemake takes a result dated ahead for current, and fails the jobs that read one."""
    now = time.time()
    for name in files_in_reach(results, rules):
        with suppress(FileNotFoundError):
            if os.stat(rules.path(name)).st_mtime > now and rules.match(name):  # noqa: PTH116
                os.utime(rules.path(name), (now - 1, now - 1))


def sweep(results: Path, view: Staleness, unrecorded: list[str]) -> int:
    """Remove every result that is not this study's, and count them. Fits are never among them."""
    stale: dict[str, Any] = dict.fromkeys(unrecorded)
    gone = view.stale()
    for name, receipt in gone.items():
        task = view.rules.producer(name)
        stale |= receipt.get("outputs") or dict.fromkeys(task.outputs if task else [])
    present = [name for name in stale if view.digest(name)]
    altered = [name for name in present if view.digest(name) != stale[name]]
    for name in altered:
        aside = results / places.SET_ASIDE / str(view.digest(name))[:8] / name
        aside.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(results / name, aside)
    if altered:
        say(
            f"Not as boundsort left it: {altered[0]}{' and more' * (len(altered) > 1)}. "
            f"What was there is kept in {results / places.SET_ASIDE}."
        )
    for name in present:
        (results / name).unlink(missing_ok=True)
    for name in gone:
        receipts.remove(results, name)
    for name in present:
        receipts.remove_empty_folders(results, name)
    return len(present)


def clear_cache(results: Path, data: set[Path], launch: Path) -> None:
    """Drop drafts, and the data and settings of earlier runs."""
    # A dry run may be reading the data just now, into the scratch folder.
    with FileLock(results / places.READING_LOCK):
        for folder in {results / places.SCRATCH, *(results / places.DATA).iterdir()} - data:
            shutil.rmtree(folder, ignore_errors=True)
        for file in set(launch.parent.iterdir()) - {launch}:
            file.unlink()
