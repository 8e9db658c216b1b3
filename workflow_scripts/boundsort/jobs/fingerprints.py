"""Digests of settings, input files and code, which together decide what runs again."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

PACKAGE = Path(__file__).parents[1]
# Settings count by their values, so a new model or default changes no other job's key.
NOT_CODE = ("boundsort.study", "boundsort.jobs.run")


def digest(*values: Any) -> str:
    text = json.dumps(values, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _plain(value: Any) -> Any:
    return value.model_dump() if isinstance(value, BaseModel) else str(value)


def file_digest(path: Path, remembered: dict[str, Any]) -> str:
    """The file's SHA-256, read again only if the file system shows that it was touched."""
    status = path.stat()
    # The change time catches an edit that keeps the size and puts the modification time back.
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if remembered.get(str(path), [None])[0] != stamp:
        with path.open("rb") as file:
            remembered[str(path)] = [stamp, hashlib.file_digest(file, "sha256").hexdigest()]
    return remembered[str(path)][1]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _outline(node: Any) -> Any:
    """The syntax tree without docstrings. Unlike `ast.dump`, alike on every Python version."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        return [type(node).__name__, *([name, _outline(value)] for name, value in fields)]
    return repr(node)


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def parse(path: Path) -> tuple[str, list[str]]:
    """A digest of a source file that ignores comments and layout, and the names it imports."""
    tree = ast.parse(path.read_bytes(), path)
    return digest(_outline(tree)), sorted(set(_imports(tree)))


class Code:
    """Digests of modules, with every module that they import from the same folder."""

    def __init__(self, remembered: dict[str, Any]) -> None:
        self.remembered = remembered  # `parse`, by the file's bytes: parsing is the slow part
        self.digest = cache(self._digest)
        self._module = cache(self._read)

    def _read(self, name: str, root: Path) -> tuple[str, list[str]] | None:
        # Installed, we share a folder with our libraries, and they are no part of a key.
        library = root == PACKAGE.parent and name.partition(".")[0] != PACKAGE.name
        if library or name.startswith(NOT_CODE):
            return None
        stem = root.joinpath(*name.split("."))
        for path in (stem.with_suffix(".py"), stem / "__init__.py"):
            if path.is_file():
                content = hashlib.sha256(path.read_bytes()).hexdigest()
                if content not in self.remembered:
                    self.remembered[content] = parse(path)
                return self.remembered[content]
        return None

    def _digest(self, *modules: str, root: Path = PACKAGE.parent) -> str:
        found, waiting = {}, list(modules)
        while waiting:
            name = waiting.pop()
            if name not in found and (module := self._module(name, root)):
                found[name] = module[0]
                waiting += module[1]
        return digest(found)
