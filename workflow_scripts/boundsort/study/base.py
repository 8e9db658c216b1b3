"""What every section of the study file shares."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """A block of settings. The docstring under each field is its entry in docs/settings.md."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_default=True,  # so that a default of 20 is the 20.0 that typing it gives
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _existing(path: Path) -> Path:
    path = path.expanduser()
    if not path.exists():
        raise ValueError(f"there is no {path}. Relative paths start at {Path.cwd()}.")
    return path


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false.")
    if isinstance(value, str) and "e" in value.lower():
        with suppress(ValueError):
            return float(value)  # so that 1e4 can be a whole number
    return value


def _none(value: Any) -> Any:
    return None if isinstance(value, str) and value.lower() == "none" else value


def _import_path(path: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)+", path) or path.endswith(".py"):
        raise ValueError(
            f"{path[:60]!r} is no import path. For `f` in my_code.py, write my_code.f."
        )
    return path


T = TypeVar("T")

# Any setting of this type is an input: the study is rebuilt when its contents change.
InputPath = Annotated[Path, AfterValidator(_existing)]
OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]
OrNone = Annotated[T | None, BeforeValidator(_none)]
Whole = Annotated[int, BeforeValidator(_number)]
Number = Annotated[float, BeforeValidator(_number)]
Count = Annotated[Whole, Field(ge=1)]
ImportPath = Annotated[str, AfterValidator(_import_path)]
