"""The models, and the grid that each one searches."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, JsonValue, field_validator

from boundsort.study.base import Count, Number, OneOrMore, Section, T

Values = Annotated[OneOrMore[T], Field(min_length=1)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(gt=0, le=1)]

Grid = dict[str, list[Any]]
MOST_GRID_POINTS = 5000


def _searchable(grid: Grid) -> Grid:
    if (points := math.prod(map(len, grid.values()))) > MOST_GRID_POINTS:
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


class ForestGrid(Section):
    max_depth: Values[Annotated[Count, Field(le=16)]] = [1, 2, 3, 4, 5, 6]
    """The depth of each tree."""
    max_features: Values[Count] = [3, 5, 10, 20, 30, 50]
    """Features drawn at each split, capped at the usable features."""
    n_estimators: Values[Count] = [300]
    """Trees."""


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


class Grids(Section):
    enet: EnetGrid = EnetGrid()
    pcr: PcrGrid = PcrGrid()
    pls: PlsGrid = PlsGrid()
    rf: ForestGrid = ForestGrid()
    xgb: BoostingGrid = BoostingGrid()
    nn: NetworkGrid = NetworkGrid()

    @field_validator("*")
    @classmethod
    def _within_limit(cls, grid: Section) -> Section:
        _searchable(dict(grid))
        return grid


class CustomModel(Section):
    estimator: Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
    """The import path of a class with `fit` and `predict`, such as `sklearn.linear_model.Ridge`."""
    grid: Annotated[dict[str, Values[JsonValue]], AfterValidator(_searchable)] = {}
    """Its arguments: a list is searched, a single value is fixed."""


class Model(NamedTuple):
    module: str  # in forecasting/models
    grid: str  # its field in Grids
    uses_gpu: bool = False  # if so, its module also has `has_cuda() -> bool`


MODELS = {
    "enet": Model("enet", "enet"),
    "pcr": Model("pcr", "pcr"),
    "pls": Model("pls", "pls"),
    "rf": Model("forest", "rf", uses_gpu=True),
    "xgb": Model("boosting", "xgb", uses_gpu=True),
    **{f"nn{depth}": Model("network", "nn", uses_gpu=True) for depth in range(1, 6)},
}
CUSTOM = Model("custom", grid="")  # each of `custom_models` has its own grid
