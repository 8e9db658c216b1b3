"""Files that appear whole or not at all."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boundsort.jobs import paths


@contextmanager
def staged(results: Path, *targets: Path) -> Iterator[list[Path]]:
    """Yield a draft for each target, and move them into place if the block ends well."""
    folder = results / paths.SCRATCH / uuid.uuid4().hex
    folder.mkdir(parents=True)
    try:
        drafts = [folder / f"{index}{target.suffix}" for index, target in enumerate(targets)]
        yield drafts
        for draft, target in zip(drafts, targets, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_text(results: Path, target: Path, text: str) -> None:
    with staged(results, target) as (draft,):
        draft.write_text(text, encoding="utf-8")
