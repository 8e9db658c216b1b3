"""Import what a study names of the user's own code."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from boundsort.errors import InputError


def import_named(path: str, setting: str) -> Any:
    if str(Path.cwd()) not in sys.path:  # a user's own module may lie in the working directory
        sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(path)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{setting}: cannot import {path} ({error!r}). Check the spelling, and that its module "
            "is installed, or is in the working directory under a name that no installed one has."
        ) from error
