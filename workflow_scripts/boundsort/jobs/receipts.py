"""What each result was made from. Receipts lie beside the results, and travel with them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boundsort.jobs import paths
from boundsort.jobs.atomic import write_text


def _path(results: Path, name: str) -> Path:
    return results / paths.RECEIPTS / f"{name}.json"


def read(results: Path, name: str) -> dict[str, Any]:
    """The receipt of the job whose first output has this name, or {} if it has not finished."""
    try:
        return json.loads(_path(results, name).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write(results: Path, name: str, **receipt: Any) -> None:
    write_text(results, _path(results, name), json.dumps(receipt))


def remove(results: Path, name: str) -> None:
    _path(results, name).unlink(missing_ok=True)


def names(results: Path) -> Iterator[str]:
    folder = results / paths.RECEIPTS
    for path in folder.rglob("*.json"):
        yield path.relative_to(folder).as_posix().removesuffix(".json")
