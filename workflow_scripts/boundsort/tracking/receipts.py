"""What each result was made from. Receipts lie beside the results, and travel with them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from boundsort.tracking import places
from boundsort.tracking.atomic import read_json, write_json


def _file(name: str) -> str:
    return f"{places.RECEIPTS}/{name}.json"


def read(results: Path, name: str) -> dict[str, Any]:
    """The receipt of the job whose first output has this name, or {} if it has none.

    It has the `facts` of the job's params, the digests of its `inputs` and `outputs` by name,
    the `module` that it ran, and its `seconds`.
    """
    return read_json(results / _file(name))


def write(results: Path, name: str, **receipt: Any) -> None:
    write_json(results, _file(name), receipt)


def remove(results: Path, name: str) -> None:
    (results / _file(name)).unlink(missing_ok=True)


def names(results: Path) -> Iterator[str]:
    found = files_under(results / places.RECEIPTS)
    return (name.removesuffix(".json") for name in found if name.endswith(".json"))


def files_under(folder: Path) -> Iterator[str]:
    """Their paths from this folder."""
    start = len(str(folder)) + 1
    for parent, _, files in os.walk(folder):
        yield from (f"{parent}/{file}"[start:] for file in files)


def remove_empty_folders(results: Path, name: str) -> None:
    """Those that held this file."""
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (results / parent).rmdir()
