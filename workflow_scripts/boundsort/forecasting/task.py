"""What a model's module is given, and what it gives back.

Each module in `models/` has a function `candidates(task) -> Iterator[Candidate]`, which yields
every point of `grid_points(task.grid)` once, in any order. Its class `Fitted` is what they predict
with, and what is saved of the winner.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from boundsort.forecasting.design import Block, Design
from boundsort.study.models import Grid

CHUNK_VALUES = 8_000_000  # 32 MB of float32


@dataclass(frozen=True)
class Predictor(ABC):
    """A fitted model. Its fields are arrays or numbers, which is how it is saved."""

    @abstractmethod
    def __call__(self, block: Block) -> np.ndarray:
        """From rows of one month, no two alike, to one forecast for each."""

    def changes(self, block: Block) -> np.ndarray:
        """Characteristics by rows: how each forecast moves if that one's rank is set to 0."""
        whole, columns = self(block), np.arange(block.characteristics.shape[1])
        zeroed = (block.characteristics * (columns != column) for column in columns)
        return np.array([self(block._replace(characteristics=x)) - whole for x in zeroed])

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def restored(cls, arrays: dict[str, Any]) -> Self:
        return cls(
            **{name: array if array.ndim else array.item() for name, array in arrays.items()}
        )


def grid_points(grid: Grid) -> list[dict[str, Any]]:
    """Every combination, in the order that settles ties: keys by name, values as listed."""
    names = sorted(grid)
    combinations = product(*(grid[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


@dataclass(frozen=True)
class Sample:
    """The rows of some months that have a return. Nothing is read until it is asked for."""

    design: Design
    months: np.ndarray
    moments: np.ndarray  # of these months, see `monthly_moments`

    @cached_property
    def rows(self) -> np.ndarray:
        panel = self.design.panel
        span = panel.rows(self.months[0], self.months[-1])
        wanted = np.isin(panel.month[span], self.months) & ~np.isnan(panel.realized[span])
        return span.start + np.flatnonzero(wanted)

    @cached_property
    def y(self) -> np.ndarray:
        """The excess returns, as float64."""
        return np.asarray(self.design.panel.realized[self.rows])

    def block(self) -> Block:
        """Every row, compactly. `block().dense()` is the whole matrix."""
        return self.design.block(self.rows)

    def chunks(self) -> Iterator[tuple[slice, Block]]:
        """Every row, in pieces that are small when dense, each with its place in `y`."""
        step = max(1, CHUNK_VALUES // self.design.width)
        for start in range(0, len(self.rows), step):
            place = slice(start, start + step)
            yield place, self.design.block(self.rows[place])

    def mse(self, predict: Predictor) -> float:
        errors = (predict(block) - self.y[place] for place, block in self.chunks())
        return sum(float(np.square(error).sum()) for error in errors) / len(self.y)


@dataclass(frozen=True)
class Task:
    """One grid search. Both samples have rows, and the design has at least one column."""

    name: str  # the model's, such as "nn3"
    grid: Grid
    seed: int  # below 2**31, and the only source of random numbers
    device: str  # "cpu", or "cuda" for a model that `uses_gpu`
    train: Sample
    validation: Sample
    estimator: str | None = None  # a custom model's import path


class CudaBuild(NamedTuple):
    """What a module that `uses_gpu` says of its library, as `cuda_build()`."""

    library: str
    version: int | None  # the major version of CUDA that it was built for, if for any
    least_card: tuple[int, int] = (0, 0)  # the lowest compute capability that it has code for


class Candidate(NamedTuple):
    params: dict[str, Any]  # the grid point, as `grid_points` gave it
    validation_mse: float  # one that is not finite never wins
    predict: Predictor  # must still work after later candidates have been yielded
    details: dict[str, Any] | None = None  # JSON-ready; the winner's go in the fit's record
