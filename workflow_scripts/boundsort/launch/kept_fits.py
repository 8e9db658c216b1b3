"""The saved models of a folder: why a run adds to them, and those that its study no longer uses."""

import re
from collections import Counter
from pathlib import Path

from boundsort import format1
from boundsort.jobs.job import spare_copy
from boundsort.launch.declarations import DESIGN, Task
from boundsort.launch.staleness import NOT_MADE, Staleness
from boundsort.report.text.wording import counted
from boundsort.tracking import places, receipts

SAVED = re.compile(r"[\w-]+/\d+/(point|fold\d+)-[0-9a-f]{24}\.npz")
MOST_REASONS = 6


def kept(results: Path) -> set[str]:
    files = receipts.files_under(results / places.SAVED_MODELS)
    return {f"{places.SAVED_MODELS}/{file}" for file in files if SAVED.fullmatch(file)}


def announce(results: Path, due: list[Task], view: Staleness) -> list[str]:
    """How many fits these jobs add to a folder that has others, and why."""
    new = [task for task in due if task.keyed and not spare_copy(results, task.name).exists()]
    if new and format1.is_in(results):
        return [
            f"{counted(len(new), 'fit')} must be made again: format 1 saved no models. Its "
            "forecasts and residuals are all kept."
        ]
    if not new or not (others := kept(results)):
        return []

    def reason(task: Task) -> str:
        if DESIGN in task.wildcards:
            return "the variants of `sensitivity` need them"
        if (causes := view.causes(task)) == [NOT_MADE]:
            return "no fit of that model, year and fold is kept"
        return ", ".join(causes[:3]) + " and more" * (len(causes) > 3)

    lines = [f"{counted(len(new), 'new fit')} to make. The {len(others):,} made earlier are kept."]
    for why, count in Counter(map(reason, new)).most_common(MOST_REASONS):
        models = sorted({task.wildcards["model"] for task in new if reason(task) == why})
        lines.append(f"  {count:,} of {', '.join(models)}: {why}")
    return lines


def prune(results: Path, study: list[Task], delete: bool) -> list[str]:
    """Show the fits that none of these jobs is, by model and year, and remove them if asked."""
    unused = sorted(kept(results) - {task.name for task in study})
    if not unused:
        return [f"The study uses every fit that is kept in {results}."]
    megabytes = sum((results / name).stat().st_size for name in unused) / 1e6
    total = f"{counted(len(unused), 'fit')} ({megabytes:,.1f} MB) that the study does not use"
    folders = Counter(str(results / Path(name).parent) for name in unused)
    lines = [f"  {folder}: {count}" for folder, count in folders.items()]
    if not delete:
        return [f"{total}:", *lines, "`boundsort prune --delete` removes them."]
    for name in unused:
        spare_copy(results, name).unlink(missing_ok=True)
        (results / name).unlink()
        receipts.remove_empty_folders(results, name)
    return [f"Removed {total}:", *lines]
