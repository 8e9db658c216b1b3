"""The `sensitivity` block: which settings vary, and over what."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, JsonValue

MOST_VARIANTS = 500
WHERE_IT_RUNS = ("results", "device", "slurm_partitions")
FIXED = (*WHERE_IT_RUNS, "models", "sensitivity", "report", "example_stock")


def _dotted(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """`window: {folds: [3, 5]}` means `window.folds: [3, 5]`."""
    for key, values in block.items():
        if isinstance(values, Mapping):
            yield from _dotted(values, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", list(values) if isinstance(values, list | tuple) else [values]


def _checked(block: Any) -> Any:
    if not isinstance(block, Mapping):
        raise ValueError("list each setting with its values, as in `seed: [0, 1, 2]`, or `none`.")
    choices: dict[str, list[Any]] = {}
    for key, values in _dotted(block):
        if key.partition(".")[0] in FIXED:
            raise ValueError(f"`{key}` cannot vary. Set it once, outside `sensitivity`.")
        if not values:
            raise ValueError(f"`{key}` has no values. List some, or remove it.")
        for other in choices:
            if f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}."):
                raise ValueError(f"`{other}` and `{key}` set the same thing. Keep one.")
        choices[key] = values
    if (count := math.prod(map(len, choices.values()))) > MOST_VARIANTS:
        sizes = " x ".join(str(len(values)) for values in choices.values())
        raise ValueError(
            f"this grid has {count:,} variants ({sizes}), and the most is {MOST_VARIANTS}. List "
            "fewer settings or values."
        )
    return choices


Choices = Annotated[dict[str, list[JsonValue]], BeforeValidator(_checked)]
