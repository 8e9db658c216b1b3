"""The code behind a model's fits, such that an upgrade refits only where numbers change.

`editions.json` gives each family's source the number of its edition. After an edit, a test fails
until you record whether the family's forecasts are the `same` or `changed`:

    python -m boundsort.tracking.fit_code same

Source that is not in the table, as after a user's own edit, counts by its digest.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.jobs import fits
from boundsort.study.models import CUSTOM, MODELS, ModelSettings, family_of
from boundsort.tracking.code import Code, Sources
from boundsort.tracking.digests import Files, stamp

EDITIONS = Path(__file__).with_name("editions.json")
FAMILIES = sorted({family.module for family in [*MODELS.values(), CUSTOM]})
MOST_FILES = 10_000  # in a folder that a grid names


def family_code(sources: Sources, family: str) -> Code:
    return sources.code(fits.make, f"boundsort.forecasting.models.{family}")


def fit_code(sources: Sources, model: ModelSettings, results: Path) -> Code:
    family = family_of(model.name).module
    ours = family_code(sources, family)
    known = json.loads(EDITIONS.read_bytes()).get(family, {})
    edition = known["edition"] if known.get("source") == ours.digest else ours.digest
    parts, stamps = {f"boundsort's {family} code": str(edition)}, dict(ours.stamps)
    if model.estimator:
        own_parts, own_stamps = sources.of_modules([model.estimator.rpartition(".")[0]])
        parts, stamps = parts | own_parts, stamps | own_stamps
        for file in files_named(model.grid, results):
            stamps[file], parts[file] = stamp(file), str(sources.files.digest(file))
    return Code(fits.make, parts, stamps)


def files_named(value: Any, results: Path) -> Iterator[str]:
    """The files that a grid's text names, and those in the folders that it names."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from files_named(item, results)
    elif isinstance(value, str):
        path = os.path.expanduser(value)  # noqa: PTH111 - these take any text without an error
        if os.path.isfile(path):  # noqa: PTH113
            yield path
        elif os.path.isdir(path) and not results.resolve().is_relative_to(Path(path).resolve()):  # noqa: PTH112
            inside = (file for file in Path(path).rglob("*") if "__pycache__" not in file.parts)
            for count, file in enumerate(filter(Path.is_file, inside)):
                if count == MOST_FILES:
                    raise InputError(
                        f"A custom model's grid names the folder {value}, which has over "
                        f"{MOST_FILES:,} files to watch. Name the files that the model reads."
                    )
                yield str(file)


def record(changed: list[str]) -> None:
    """Enter today's source in the table, with a new edition for the `changed` families."""
    table, sources = json.loads(EDITIONS.read_bytes()), Sources(Files())
    for family in FAMILIES:
        edition = table.get(family, {"edition": 1})["edition"] + (family in changed)
        table[family] = {"edition": edition, "source": family_code(sources, family).digest}
    EDITIONS.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["same"]:
            record([])
        case ["changed", *families] if families and set(families) <= set(FAMILIES):
            record(families)
        case _:
            sys.exit(f"Say `same`, or `changed` and some of: {' '.join(FAMILIES)}")
