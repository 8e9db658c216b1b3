"""The models: the grid that each one searches, and what a fit of it costs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, JsonValue, create_model

from boundsort.study.base import Count, ImportPath, Number, OneOrMore, Section, T

Values = Annotated[OneOrMore[T], Field(min_length=1)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(gt=0, le=1)]

Grid = dict[str, list[Any]]
MOST_GRID_POINTS = 5000
# Where early stopping tends to end a fit. It can be out by a factor of two or three.
TYPICAL_EPOCHS, TYPICAL_ROUNDS = 15, 400


class Size(NamedTuple):
    """Of the window that a fit reads."""

    rows: int
    characteristics: int
    columns: int  # with macro products and dummies
    trained: float = 1.0  # the share of the rows that it trains on

    @property
    def panel_mb(self) -> float:
        return self.rows * (4 * self.characteristics + 20) / 2**20

    def seconds(self, nanoseconds_for_a_row: float) -> float:
        return 1e-9 * self.rows * self.trained * nanoseconds_for_a_row

    def mb(self, bytes_in_a_row: float) -> float:
        return self.rows * bytes_in_a_row / 2**20


class Cost(NamedTuple):
    """Of one fit on one CPU thread, at the rates measured for docs/performance.md."""

    seconds: float
    memory_mb: float


def _points(grid: Grid) -> int:
    return math.prod(map(len, grid.values()))


def _searchable(grid: Any) -> Any:
    if (points := _points(dict(grid))) > MOST_GRID_POINTS:
        raise ValueError(
            f"this grid has {points:,} points, and the most is {MOST_GRID_POINTS:,}. "
            "List fewer values."
        )
    return grid


class EnetGrid(Section):
    alpha: Values[Positive] = [float(f"{10 ** (step / 3 - 5):.12g}") for step in range(13)]
    """The penalty, as in scikit-learn's `ElasticNet`."""
    l1_ratio: Values[Annotated[Number, Field(ge=0, le=1)]] = [0.5]
    """The lasso's share of the penalty."""


class PcrGrid(Section):
    n_components: Values[Count] = [1, 2, 3, 5, 10, 20, 30, 50, 80]
    """Principal components, capped at the usable features."""


class PlsGrid(Section):
    n_components: Values[Count] = [1, 2, 3, 5, 10, 20]
    """Components, capped at the usable features."""


def linear_cost(grid: Grid, size: Size) -> Cost:
    seconds = 2e-10 * size.columns**3 + 5e-10 * size.rows * size.characteristics
    return Cost(seconds, 400 + size.panel_mb / 3)


class ForestGrid(Section):
    max_depth: Values[Annotated[Count, Field(le=16)]] = [1, 2, 3, 4, 5, 6]
    """The depth of each tree."""
    max_features: Values[Count] = [3, 5, 10, 20, 30, 50]
    """Features drawn at each split, capped at the usable features."""
    n_estimators: Values[Count] = [300]
    """Trees."""


def forest_cost(grid: Grid, size: Size) -> Cost:
    levels = max(grid["n_estimators"]) * max(grid["max_depth"])
    drawn = sum(5 + min(count, size.columns) for count in grid["max_features"])
    seconds = size.seconds(0.33 * levels * drawn + 5 * size.columns)
    return Cost(seconds, 400 + size.panel_mb + size.mb(size.columns + 100))


class BoostingGrid(Section):
    max_depth: Values[Annotated[Count, Field(le=16)]] = [1, 2]
    """The depth of each tree."""
    learning_rate: Values[Share] = [0.01, 0.1]
    """The shrinkage of each tree."""
    n_estimators: Values[Count] = [1000]
    """The most trees."""
    patience: Values[Count] = [50]
    """Rounds without a better validation loss before stopping."""
    subsample: Values[Share] = [0.8]
    """The share of rows that each tree sees."""
    colsample_bytree: Values[Share] = [0.8]
    """The share of features that each tree sees."""
    reg_lambda: Values[NotNegative] = [1.0]
    """The ridge penalty on leaf values."""


def boosting_cost(grid: Grid, size: Size) -> Cost:
    rounds = _points(grid) * min(mean(grid["n_estimators"]), TYPICAL_ROUNDS)
    seconds = size.seconds(rounds * (20 + 0.45 * size.columns) + 70 * size.columns)
    return Cost(seconds, 400 + size.panel_mb + size.mb(2.5 * size.columns + 100))


def boosting_gpu_mb(size: Size) -> float:
    return 800 + size.mb(2.5 * size.columns + 60)


class NetworkGrid(Section):
    l1: Values[NotNegative] = [1e-5, 1e-4, 1e-3]
    """The penalty on the sum of absolute linear weights."""
    learning_rate: Values[Positive] = [0.001, 0.01]
    """Adam's step size."""
    seeds: Values[Count] = [10]
    """Networks averaged for each grid point."""
    epochs: Values[Count] = [100]
    """The most passes over the training rows."""
    patience: Values[Count] = [5]
    """Epochs without a better validation loss before a network stops."""
    batch_size: Values[Annotated[Count, Field(ge=4)]] = [10_000]
    """The most rows in a batch."""


def network_cost(grid: Grid, size: Size) -> Cost:
    passes = _points(grid) * mean(grid["seeds"]) * min(mean(grid["epochs"]), TYPICAL_EPOCHS)
    each = 80 + 0.3 * size.characteristics + 0.1 * size.columns
    return Cost(size.seconds(passes * each), 1100 + 3 * size.panel_mb)


def network_gpu_mb(size: Size) -> float:
    return 2200 + 1.3 * size.panel_mb


class CustomModel(Section):
    estimator: ImportPath
    """The import path of a class with `fit` and `predict`, such as `sklearn.linear_model.Ridge`."""
    grid: Annotated[dict[str, Values[JsonValue]], AfterValidator(_searchable)] = {}
    """Its arguments: a list is searched, a single value is fixed."""
    features: Values[str] | None = None
    """Exactly these characteristics, in this order, with no products or dummies. By default all."""


def custom_cost(grid: Grid, size: Size) -> Cost:
    seconds = 1e-7 * size.rows * _points(grid) * size.columns
    return Cost(seconds, 300 + size.panel_mb + size.mb(20 * size.columns))


class Family(NamedTuple):
    module: str  # in forecasting/models: named, so that a run loads only the libraries it needs
    section: str  # its key under `grids`
    grid: type[Section]
    cost: Callable[[Grid, Size], Cost] = linear_cost
    # With this, its module also has `cuda_build`, `TRIAL_MODEL` and `TRIAL`: see devices/trial.py.
    gpu_mb: Callable[[Size], float] | None = None

    @property
    def uses_gpu(self) -> bool:
        return self.gpu_mb is not None


NETWORKS = Family("network", "nn", NetworkGrid, network_cost, network_gpu_mb)
MODELS = {
    "enet": Family("enet", "enet", EnetGrid),
    "pcr": Family("pcr", "pcr", PcrGrid),
    "pls": Family("pls", "pls", PlsGrid),
    "rf": Family("forest", "rf", ForestGrid, forest_cost),
    "xgb": Family("boosting", "xgb", BoostingGrid, boosting_cost, boosting_gpu_mb),
    **{f"nn{depth}": NETWORKS for depth in range(1, 6)},
}
CUSTOM = Family("custom", "", CustomModel, custom_cost)  # each has a grid of its own

_sections: dict[str, Any] = {
    family.section: (Annotated[family.grid, AfterValidator(_searchable)], family.grid())
    for family in MODELS.values()
}
Grids: Any = create_model("Grids", __base__=Section, **_sections)


def family_of(model: str) -> Family:
    return MODELS.get(model, CUSTOM)


@dataclass(frozen=True)
class ModelSettings:
    """All that a study says about one model."""

    name: str
    grid: Grid
    estimator: str | None = None  # a custom model's import path
    features: list[str] | None = None  # a custom model's, if it names them
