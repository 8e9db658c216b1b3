"""Paths that Snakemake would misread: it compares them as text, and gives some signs a meaning."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.launch.declarations import Declarations
from boundsort.tracking.digests import digest

WILDCARD_OR_VARIABLE = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")


def one_of(values: Iterable[object]) -> str:
    """A wildcard constraint that admits these alone."""
    return "|".join(re.escape(str(value)) for value in values) or "(?!)"


def for_rules(results: Path) -> Path:
    """The folder itself, or a link to it if its name would be read as a pattern."""
    if not WILDCARD_OR_VARIABLE.search(str(results)):
        return results
    link = Path(".snakemake", "boundsort", digest(str(results.resolve())))
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(results.resolve())
    return link


def strays(results: Path, rules: Declarations, known: dict[str, Any]) -> dict[str, str]:
    """Paths that no rule matches, which Snakemake would call up to date, and the result of each.

    They are targets spelled another way than the rules spell them, and the files in `known`
    receipts that only an earlier study had.
    """
    found: dict[str, str] = {}
    for receipt in known.values():
        # A user's own rules may not have been read yet.
        if receipt.get("module", "boundsort.").startswith("boundsort."):
            outputs = receipt.get("outputs", [])
            found |= {rules.path(output): output for output in outputs if not rules.match(output)}
    for word in filter(None, sys.argv[1:]):
        name = os.path.relpath(os.path.realpath(word), results.resolve())
        target = word if Path(word).is_absolute() else os.path.relpath(word)
        if target != rules.path(name) and (rules.path(name) in found or rules.match(name)):
            if WILDCARD_OR_VARIABLE.search(target):
                raise InputError(
                    f"Snakemake would read the target {target} as a pattern. Name it as "
                    f"{rules.path(name)}, which is the same file."
                )
            found[target] = name
    return found
