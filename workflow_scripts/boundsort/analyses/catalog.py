"""Every analysis. Each declares itself as its module is imported, which happens here."""

from importlib import import_module
from pkgutil import walk_packages

import boundsort.analyses
from boundsort.analyses.declare import ACROSS, PER_MODEL

__all__ = ["ACROSS", "PER_MODEL", "sources"]

for _module in walk_packages(boundsort.analyses.__path__, "boundsort.analyses."):
    import_module(_module.name)


def sources(table: str) -> list[str]:
    """What a table is made from. One that no function computes is a `per_model` one's rows."""
    return list(ACROSS[table].reads) if table in ACROSS else [table]
