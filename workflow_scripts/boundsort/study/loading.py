"""From a study file to a `Study`, or to an error that names everything wrong with it."""

import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from boundsort.errors import InputError
from boundsort.study.conflicts import conflicts
from boundsort.study.reference import sections
from boundsort.study.settings import Study

LARGEST_FILE = 250_000  # bytes
MOST_VALUES = 100_000
DEEPEST = 40  # YAML's nodes take two levels for each block


def _is_blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.value and not node.style


class TextLoader(yaml.SafeLoader):
    """Leaves every value as typed. YAML alone reads the id 001670 as 952, and NO as false."""

    yaml_implicit_resolvers: ClassVar[dict] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, value in node.value:
            line = key.start_mark.line + 1
            if str(key.value) in seen:
                raise InputError(f"Line {line} sets `{key.value}` a second time. Keep one of them.")
            # Between braces, YAML reads `bins:5`, or the 2 of `a: 1, 2`, as a key with no value.
            if node.flow_style and _is_blank(value):
                raise InputError(
                    f"Line {line} has `{key.value}` with no value. Write `key: value`, with a "
                    "space after the colon, and put a list in square brackets."
                )
            seen.add(str(key.value))
        # A key with nothing under it, as when its block is commented out, keeps its default.
        node.value = [pair for pair in node.value if not _is_blank(pair[1])]
        return super().construct_mapping(node, deep)


TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null)$"), list("~n"))
TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def read_settings(files: Sequence[Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Read the files, each overriding those before it, and then the command line's settings."""
    settings: dict[str, Any] = {}
    for file in files:
        settings = _merged(settings, _read(file))
    return _merged(settings, overrides)


def make_study(settings: dict[str, Any]) -> Study:
    _refuse_if_huge(settings, "The study")
    try:
        study = Study.model_validate(settings)
    except ValidationError as invalid:
        raise InputError(*dict.fromkeys(_explain(invalid, settings))) from None
    if problems := list(conflicts(study)):
        raise InputError(*problems)
    return study


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            if file.stat().st_size > LARGEST_FILE:
                raise InputError(
                    f"{file} is over {LARGEST_FILE:,} bytes, the limit for a study file. Name the "
                    "study here, and the data under its `panel.path`."
                )
            loader = TextLoader(stream)
            node = loader.get_single_node()
            _refuse_if_huge(node, str(file))
            settings = (node and loader.construct_document(node)) or {}
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. `boundsort init` writes a study file."
        ) from None
    except RecursionError:
        raise InputError(f"{file} nests its blocks too deeply. Write them out plainly.") from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{file} is not valid YAML: {' '.join(str(error).split())}. Save it as UTF-8, indent "
            "with spaces, and put quotes around a value that starts with % or another symbol."
        ) from None
    if not isinstance(settings, dict):
        raise InputError(f"{file} holds no settings. Write each as `key: value`.")
    return settings


def _refuse_if_huge(settings: Any, name: str) -> None:
    """Count as if every alias were written out, which a few lines can make take for ever."""
    waiting = [(settings, 0)]
    for _ in range(MOST_VALUES):
        if not waiting:
            return
        value, depth = waiting.pop()
        value = value.value if isinstance(value, yaml.Node) else value
        if depth > DEEPEST:
            break
        if isinstance(value, Mapping | list | tuple):
            members = value.values() if isinstance(value, Mapping) else value
            waiting += ((member, depth + 1) for member in members)
    raise InputError(
        f"{name} holds over {MOST_VALUES:,} values or {DEEPEST // 2} levels once its aliases are "
        "written out, which is the limit. Use fewer."
    )


def _merged(base: Any, update: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(update, Mapping)):
        return update
    return {**base, **{key: _merged(base.get(key), value) for key, value in update.items()}}


def _explain(invalid: ValidationError, settings: dict[str, Any]) -> Iterator[str]:
    for error in invalid.errors():
        *block, key = _keys(error["loc"], settings, missing=error["type"] == "missing") or [""]
        name = ".".join([*block, key])
        match error["type"]:
            case "extra_forbidden":
                yield f"{name}: no such setting. {_suggestion(block, key, settings)}"
            case "missing":
                yield f"{name}: required. {_known(block, settings).get(key, '')}".strip()
            case "value_error":
                yield f"{name}: {error['ctx']['error']}"
            case "model_type" | "dict_type" | "model_attributes_type":
                keys = ", ".join(_known([*block, key], settings)) or "a name for each entry"
                given = reprlib.repr(error["input"])
                yield f"{name}: needs a block of settings ({keys}), not {given}."
            case "union_tag_invalid":
                tag, known = error["ctx"]["tag"], error["ctx"]["expected_tags"]
                yield f"{name}.layout: {tag!r} is not one of {known}."
            case _:
                yield f"{name}: {error['msg']}. It is {reprlib.repr(error['input'])}."


def _keys(location: Sequence[str | int], settings: Any, missing: bool) -> list[str]:
    """The user's own keys in pydantic's location, which also names types and list positions."""
    keys = []
    for part in location[: -1 if missing else None]:
        if isinstance(settings, Mapping) and part in settings:
            keys.append(str(part))
            settings = settings[part]
    return [*keys, str(location[-1])] if missing else keys


def _known(block: list[str], settings: dict[str, Any]) -> dict[str, str]:
    """The keys that a block accepts, with what each means."""
    panel = settings.get("panel")
    layout = panel.get("layout", "table") if isinstance(panel, Mapping) else "table"
    pattern = ".".join(block)
    return {
        key: " ".join((field.description or "").split())
        for section in sections()
        if re.fullmatch(section.name.replace("NAME", ".+"), pattern)
        and section.layout in (None, layout)
        for key, field in section.fields.items()
    }


def _suggestion(block: list[str], key: str, settings: dict[str, Any]) -> str:
    siblings = list(_known(block, settings))
    if close := get_close_matches(key.lower(), siblings, 1, cutoff=0.75):
        return f"Did you mean `{close[0]}`?"
    for section in sections():
        if key in section.fields and section.name != ".".join(block):
            return (
                f"It belongs {f'under `{section.name}`' if section.name else 'at the top level'}."
            )
    nearest = get_close_matches(key.lower(), siblings, 1, cutoff=0)
    return f"The nearest is `{nearest[0]}`. Those here are: {', '.join(siblings)}."
