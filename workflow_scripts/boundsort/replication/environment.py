"""The code and the packages that a study ran on."""

import platform
import subprocess
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import boundsort
from boundsort.cli import workflow_folder

PACKAGE = Path(boundsort.__file__).parent


def own_versions() -> dict[str, str]:
    return {"boundsort": boundsort.__version__, "python": platform.python_version()}


def _installed(name: str) -> metadata.Distribution | None:
    for each in (name, f"{name}-cpu"):  # XGBoost's CPU build has a name of its own
        with suppress(metadata.PackageNotFoundError):
            return metadata.distribution(each)
    return None


def versions_of(names: Iterable[str]) -> dict[str, str]:
    found = filter(None, map(_installed, names))
    return {canonicalize_name(each.name): each.version for each in found}


def requirements(more: Iterable[str] = ()) -> dict[str, str]:
    """The version of each package that boundsort or these need, and of all that those need."""
    project = tomllib.loads((workflow_folder() / "pyproject.toml").read_text())["project"]
    waiting, seen = list(map(Requirement, [*project["dependencies"], *more])), set()
    while waiting:
        wanted = waiting.pop()
        if wanted.name not in seen and (found := _installed(wanted.name)):
            seen.add(wanted.name)
            needs = map(Requirement, found.requires or [])
            extras = [{"extra": extra} for extra in ["", *wanted.extras]]
            waiting += (n for n in needs if not n.marker or any(map(n.marker.evaluate, extras)))
    return dict(sorted(versions_of(seen).items()))


def source_files() -> Iterator[tuple[str, Path]]:
    """boundsort itself, by each file's place in a clone."""
    top = workflow_folder()
    for pattern in ("Snakefile", "pyproject.toml", "rules/*.smk", "profiles/*/*.*"):
        yield from ((str(file.relative_to(top)), file) for file in sorted(top.glob(pattern)))
    for file in sorted(PACKAGE.rglob("*.*")):
        inner = file.relative_to(PACKAGE)
        if not {"__pycache__", "workflow"} & set(inner.parts):
            yield f"workflow_scripts/boundsort/{inner}", file


def commits(folder: Path) -> dict[str, str]:
    """Of the clone that boundsort runs from, and of the repository that this folder is in."""
    in_clone = _git(PACKAGE, "ls-files", "__init__.py")
    ours, theirs = _commit(PACKAGE) if in_clone else "", _commit(folder)
    found = {"boundsort": ours, "the working folder": "" if theirs == ours else theirs}
    return {whose: commit for whose, commit in found.items() if commit}


def _commit(folder: Path) -> str:
    return _git(folder, "describe", "--always", "--exclude=*", "--abbrev=10", "--dirty= with edits")


def _git(folder: Path, *arguments: str) -> str:
    """Nothing where there is no git, or no repository."""
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(
            ["git", *arguments], cwd=folder, stderr=subprocess.DEVNULL, text=True, timeout=30
        ).strip()
    return ""
