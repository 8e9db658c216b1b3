"""Digests of source code, which pass over comments, layout, annotations and error messages."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.tracking.digests import Files, Stamp, digest, stamp

PACKAGE = Path(__file__).parents[1]
# Settings count by their values, and bookkeeping makes no number.
NOT_CODE = ("boundsort.study", "boundsort.tracking", "boundsort.jobs.job")
INSTALLED = {"site-packages", "dist-packages"}
SILENT_FIELDS = {"annotation", "returns"}


@dataclass(frozen=True)
class Code:
    """What a job runs: a function, and the source and other files that it rests on."""

    function: Callable[..., Any]
    parts: dict[str, str] = field(repr=False)  # digests, by a name that the user would know
    stamps: dict[str, Stamp | None] = field(repr=False)  # of the files, as the digests were taken

    @cached_property
    def digest(self) -> str:
        return digest(self.function.__qualname__, self.parts)

    def edited(self) -> list[str]:
        """The files touched since. One that was put back counts: a job may have read the edit."""
        return [path for path, then in self.stamps.items() if stamp(path) != then]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _outline(node: Any) -> Any:
    """All of a syntax tree that can change a number. Unlike `ast.dump`, alike on every Python."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return ["Raise", _outline(node.exc.func)]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        kept = ([name, _outline(value)] for name, value in fields if name not in SILENT_FIELDS)
        return [type(node).__name__, *kept]
    return repr(node)


def _imports(tree: ast.Module) -> Iterator[str]:
    """Every name that may be a module. A relative one starts with its dots."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                parent = "." * level + (f"{module}." if module else "")
                yield from (parent + alias.name for alias in names)
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield name


def parse(path: str) -> tuple[str, list[str]]:
    """A source file's digest, and the names that it imports."""
    try:
        tree = ast.parse(Path(path).read_bytes(), path)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Correct that file.") from None
    return digest(_outline(tree)), sorted(set(_imports(tree)))


@cache
def _roots(top: str) -> list[Path]:
    """The folders that hold a top-level module or package, unless it is an installed library."""
    if top == PACKAGE.name:
        return [PACKAGE.parent]
    if top in sys.stdlib_module_names or top == "__main__" or not top.isidentifier():
        return []
    found = find_spec(top) or PathFinder.find_spec(top, [str(Path.cwd())])
    places = (found.submodule_search_locations or [found.origin or ""]) if found else []
    folders = [Path(place).parent for place in places if place]
    return [folder for folder in folders if not INSTALLED & set(folder.parts)]


@cache
def _source_file(module: str) -> Path | None:
    for root in _roots(module.partition(".")[0]):
        stem = root.joinpath(*module.split("."))
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


class Sources:
    """Follows imports from a module, as far as they lead through boundsort or the user's code."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.code = cache(self._code)
        self._read = cache(self._read_module)

    def _code(self, function: Callable[..., Any], *more: str | Path) -> Code:
        """`more` are modules that no import line leads to, and files that the function reads."""
        modules = [function.__module__, *(each for each in more if isinstance(each, str))]
        if _source_file(function.__module__) is None or "<" in function.__qualname__:
            raise InputError(
                f"{function.__qualname__} cannot be followed for edits. Define it at the top of a "
                "module beside your Snakefile, and import it."
            )
        parts, stamps = self.of_modules(modules)
        for path in (each for each in more if isinstance(each, Path)):
            stamps[str(path)], parts[path.name] = stamp(str(path)), self.files.digest(str(path))
        return Code(function, parts, stamps)

    def of_modules(self, modules: Iterable[str]) -> tuple[dict[str, Any], dict[str, Stamp | None]]:
        """The digest and the stamp of each file that these modules are made of."""
        parts, stamps, seen, waiting = {}, {}, set(), list(modules)
        while waiting:
            name = waiting.pop()
            if name in seen or name.startswith(NOT_CODE):
                continue
            seen.add(name)
            # Importing a module runs its packages. Ours hold nothing but the version.
            if (parent := name.rpartition(".")[0]) not in ("", PACKAGE.name):
                waiting.append(parent)
            if found := self._read(name):
                path, stamps[found[0]], source, imports = found
                depth = name.count(".") + 1 + path.endswith("__init__.py")
                parts["/".join(Path(path).parts[-depth:])] = source
                waiting += imports
        return parts, stamps

    def _read_module(self, name: str) -> tuple[str, Stamp | None, str, list[str]] | None:
        if (path := _source_file(name)) is None:
            return None
        then = stamp(str(path))
        source, imports = self.files.ask(parse, str(path))
        package = name.split(".")[: None if path.name == "__init__.py" else -1]

        def absolute(imported: str) -> str:
            dots = len(imported) - len(imported.lstrip("."))
            start = package[: len(package) - dots + 1] if dots else []
            return ".".join([*start, imported[dots:]])

        return str(path), then, source, list(map(absolute, imports))
