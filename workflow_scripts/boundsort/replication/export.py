"""Hand out a finished study's replication package."""

from pathlib import Path

from boundsort.errors import InputError
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import read_json
from boundsort.tracking.digests import sha256

PACKAGE = "replication.zip"


def export(results: Path, target: Path) -> None:
    """A run removes the package once any of it is out of date, so one that is there is true."""
    package = results / PACKAGE
    if "format" not in read_json(results / places.MARK):
        raise InputError(
            f"{results} is no results folder, or is of format 1, which has no package. Name a "
            "study's `results`, once this version has run it."
        )
    if not package.is_file():
        raise InputError(
            f"{results} holds no finished study. Run it with no target, and then export."
        )
    if receipts.read(results, PACKAGE).get("outputs", {}).get(PACKAGE) != sha256(str(package)):
        raise InputError(
            f"{package} is not as its run left it. Run the study again, which needs no fit."
        )
    try:
        with target.open("xb") as copy:
            copy.write(package.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Name another file.") from None
