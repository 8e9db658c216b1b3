"""Digests of values and of files."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

Stamp = list[int]


def digest(*values: Any) -> str:
    text = json.dumps(values, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def sha256(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: str) -> Stamp | None:
    """What the file system shows of a change, or None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - three times as quick, and there are thousands
    except (FileNotFoundError, NotADirectoryError):
        return None
    # The change time catches an edit that keeps the size and puts the modification time back.
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class Files:
    """What is known of files' contents. A file is read again only once it has been touched."""

    def __init__(self, remembered: dict[str, Any] | None = None) -> None:
        self.remembered = remembered or {}
        self.learned = False  # whether `remembered` is worth saving again

    def ask(self, question: Callable[[str], Any], path: str) -> Any:
        """`question(path)`, which must be fit for JSON, or None if there is no such file."""
        if (now := stamp(path)) is None:
            return None
        key = f"{question.__name__} {path}"
        if self.remembered.get(key, [None])[0] != now:
            self.remembered[key], self.learned = [now, question(path)], True
        return self.remembered[key][1]

    def digest(self, path: str) -> str | None:
        return self.ask(sha256, path)

    def still_true(self) -> dict[str, Any]:
        """What is remembered, without the files that have gone or changed."""
        known = self.remembered.items()
        return {key: entry for key, entry in known if stamp(key.partition(" ")[2]) == entry[0]}
