"""A rule's `params` as plain values by name: what a job's key and its receipt are made from."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pydantic import BaseModel

from boundsort.errors import InputError
from boundsort.study.declared import Declared, values_of
from boundsort.tracking.code import Sources

Facts = dict[str, str]


@runtime_checkable
class Digested(Protocol):
    """Code or data, which counts by its digest. Its parts tell a user what changed."""

    @property
    def digest(self) -> str: ...

    @property
    def parts(self) -> dict[str, str]: ...


def facts_of(name: str, value: Any, sources: Sources) -> Iterator[tuple[str, str]]:
    """Such as `portfolio.bins` and `10`. As text, 1 differs from 1.0 and NaN equals itself."""
    if _is_plain(value):
        yield name, repr(value)
    elif isinstance(value, Declared) and name == "settings":
        for key, item in values_of(value).items():
            yield from facts_of(key, item, sources)
    elif isinstance(value, Digested):
        yield name, value.digest
    elif callable(value) and not is_dataclass(value):
        yield name, sources.code(value).digest
    else:
        for key, item in _members(name, value):
            yield from facts_of(f"{name}.{key}", item, sources)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float | range | Path)


def _members(name: str, value: Any) -> Any:
    if isinstance(value, Declared):
        return values_of(value).items()
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, BaseModel):
        return iter(value)
    if isinstance(value, list | tuple):
        return enumerate(value)
    if is_dataclass(value):
        return ((field.name, getattr(value, field.name)) for field in fields(value))
    raise InputError(
        f"The param `{name}` is a {type(value).__name__}, in which a change cannot be seen. "
        "Give numbers, text, lists, dicts or settings."
    )
