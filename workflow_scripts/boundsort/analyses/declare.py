"""How an analysis says what it reads. The rules give it that, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

Function = TypeVar("Function", bound=Callable[..., pd.DataFrame])


@dataclass(frozen=True)
class PerModel:
    function: Callable[..., pd.DataFrame]
    settings: Sequence[str]
    all_levels: bool
    pools: bool
    residuals: bool
    uncertainty: bool


@dataclass(frozen=True)
class Across:
    function: Callable[..., pd.DataFrame]
    settings: Sequence[str]
    reads: Sequence[str]


PER_MODEL: dict[str, PerModel] = {}
ACROSS: dict[str, Across] = {}


def per_model(
    settings: Sequence[str] = (),
    all_levels: bool = False,
    pools: bool = False,
    residuals: bool = False,
    uncertainty: bool = False,
) -> Callable[[Function], Function]:
    """Declare `name(backtest, study)`, which returns one model's rows of the table `name`.

    The study has only these `settings`. The backtest has the headline level's half-widths unless
    it is given `all_levels`, and has `pools`, `residuals` or the `uncertainty` measures only if
    those are asked for.
    """

    def declare(function: Function) -> Function:
        PER_MODEL[function.__name__] = PerModel(
            function, settings, all_levels, pools, residuals, uncertainty
        )
        return function

    return declare


def across_models(*reads: str, settings: Sequence[str] = ()) -> Callable[[Function], Function]:
    """Declare `name(*reads, study)`, which returns the table `name`.

    It may read `series` or the `contest`'s series, `market`, `fits`, `variants`, or all models'
    rows of a `per_model` analysis. With no `settings`, it is given no study.
    """

    def declare(function: Function) -> Function:
        ACROSS[function.__name__] = Across(function, settings, reads)
        return function

    return declare
