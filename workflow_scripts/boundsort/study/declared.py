"""The part of a study that one rule declares. Reading any other part is an error."""

from collections.abc import Mapping
from typing import Any


class UndeclaredError(AttributeError):
    """A job read something that its rule does not declare."""


class Declared:
    """Values by attribute. What makes a result stale comes from these alone, so a job that could
    read more would one day give an old number."""

    def __init__(self, values: Mapping[str, Any], _prefix: str = "") -> None:
        vars(self).update(values, _prefix=_prefix)

    def __getattr__(self, name: str) -> Any:
        raise UndeclaredError(vars(self).get("_prefix", "") + name)

    def __repr__(self) -> str:
        return repr(values_of(self))


def values_of(declared: Declared) -> dict[str, Any]:
    return {name: value for name, value in vars(declared).items() if name != "_prefix"}


def select(source: Any, names: tuple[str, ...], prefix: str = "") -> Declared:
    """These attributes of `source`. A name such as `window.folds` takes only a part of one."""
    values = {}
    for head in dict.fromkeys(name.partition(".")[0] for name in names):
        values[head] = getattr(source, head)
        if head not in names:
            parts = tuple(name.partition(".")[2] for name in names if name.startswith(f"{head}."))
            values[head] = select(values[head], parts, f"{prefix}{head}.")
    return Declared(values, prefix)
