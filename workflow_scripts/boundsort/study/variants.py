"""A study's variants: each is its file with one combination of `sensitivity` typed in."""

import json
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from boundsort.errors import InputError
from boundsort.study.loading import make_study
from boundsort.study.settings import Study


class Variant(NamedTuple):
    choices: dict[str, Any]  # by dotted key: a number, true or false, or text
    study: Study


def make_variants(settings: dict[str, Any], study: Study) -> list[Variant]:
    """`settings` are the study's as typed, so that defaults follow the choices as they would."""
    grid = study.sensitivity or {}
    variants: dict[str, Variant] = {}
    for values in product(*grid.values()) if grid else []:
        changed = settings | {"sensitivity": None}
        for key, value in zip(grid, values, strict=True):
            changed = _with(changed, key.split("."), value)
        try:
            variant = make_study(changed)
        except InputError as error:
            raise refusal(dict(zip(grid, values, strict=True)), error) from None
        choices = {key: _cell(variant, key) for key in grid}
        variants.setdefault(repr(choices), Variant(choices, variant))  # 0.1 is 0.10
    return list(variants.values())


def refusal(choices: Mapping[str, Any], error: InputError) -> InputError:
    name = ", ".join(f"{key}: {_text(value)}" for key, value in choices.items())
    return InputError(f"sensitivity: the variant with {name} cannot run.", *error.args)


def _with(block: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    block = block if isinstance(block, Mapping) else {}
    return {**block, keys[0]: _with(block.get(keys[0]), keys[1:], value)}


def _cell(study: Study, key: str) -> Any:
    """A setting as a table shows it."""
    value: Any = study
    for part in key.split("."):
        value = value[part] if isinstance(value, Mapping) else getattr(value, part)
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_unset=True)
    value = to_jsonable_python(value)
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if isinstance(value, int | float) else _text(value)


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return "none" if value is None else value
    return json.dumps(value, ensure_ascii=False, default=str).replace('"', "")
