"""Files that appear whole or not at all."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from boundsort.tracking import places


@contextmanager
def staged(results: Path, *targets: Path) -> Iterator[list[Path]]:
    """Yield a draft for each target, and move them into place if the block ends well."""
    folder = results / places.SCRATCH / uuid.uuid4().hex
    folder.mkdir(parents=True)
    try:
        drafts = [folder / f"{index}{target.suffix}" for index, target in enumerate(targets)]
        yield drafts
        for draft, target in zip(drafts, targets, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_json(results: Path, name: str, value: Any) -> None:
    with staged(results, results / name) as (draft,):
        draft.write_text(json.dumps(value))


def read_json(file: Path) -> dict[str, Any]:
    """A record of ours. One that is missing or damaged says nothing."""
    try:
        found = json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
