"""Every setting, listed from the code. `python -m boundsort.study.reference` prints the docs."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from boundsort.study.base import Section
from boundsort.study.inputs import FileFormat
from boundsort.study.settings import Study

INTRODUCTION = """\
# Settings

A study file stands alone: what it leaves out takes the default below, never the demo's value.
`--config key=value` overrides it. Relative paths start at the working directory. An unknown or
repeated key is an error. In a grid, a list is searched and a single value is fixed.

`make settings-page` writes this page from the code.
"""


class Block(NamedTuple):
    name: str  # dotted; NAME stands for a name that the user chooses
    layout: str | None  # the panel layout that it belongs to
    model: type[Section]

    @property
    def fields(self) -> dict[str, FieldInfo]:
        return self.model.model_fields


def _types_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _types_in(argument)


def _sections_in(field: FieldInfo) -> list[type[Section]]:
    kinds = _types_in(field.annotation)
    return [kind for kind in kinds if type(kind) is type(Section) and issubclass(kind, Section)]


def sections(
    model: type[Section] = Study, name: str = "", layout: str | None = None
) -> Iterator[Block]:
    if "layout" in model.model_fields:
        layout = get_args(model.model_fields["layout"].annotation)[0]
    yield Block(name, layout, model)
    for key, field in model.model_fields.items():
        inner = f"{name}.{key}".lstrip(".") + (".NAME" * (get_origin(field.annotation) is dict))
        for section in _sections_in(field):
            yield from sections(section, inner, layout)


def _row(key: str, field: FieldInfo) -> str:
    if field.is_required():
        default = "" if key == "results" else "required"
    elif field.default in (None, [], {}) or isinstance(field.default, Section):
        default = ""
    else:
        default = "`" + json.dumps(field.default).replace('"', "") + "`"
    literals = (kind for kind in _types_in(field.annotation) if get_origin(kind) is Literal)
    choices = ", ".join(f"`{choice}`" for kind in literals for choice in get_args(kind))
    meaning = " ".join((field.description or "See below.").split())
    return f"| `{key}` | {default} | {choices} | {meaning} |"


def _table(title: str, fields: dict[str, FieldInfo]) -> str:
    rows = [_row(key, field) for key, field in fields.items() if key != "layout"]
    return "\n".join(
        [f"## {title}\n", "| key | default | words | meaning |", "|---" * 4 + "|", *rows]
    )


def settings_page() -> str:
    parts = [INTRODUCTION.strip()]
    for block in sections():
        title = f"`{block.name}`" if block.name else "Top level"
        title += f" with `layout: {block.layout}`" if block.layout else ""
        shared = FileFormat.model_fields if issubclass(block.model, FileFormat) else {}
        table = _table(title, {k: field for k, field in block.fields.items() if k not in shared})
        parts.append(table + ("\n\nAlso the [file format](#file-format) keys." if shared else ""))
    return "\n\n".join([*parts, _table("File format", FileFormat.model_fields)]) + "\n"


if __name__ == "__main__":
    print(settings_page(), end="")
