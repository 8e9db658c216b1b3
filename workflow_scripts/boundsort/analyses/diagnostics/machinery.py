"""Checks on the machinery: what the bands cover, what they rest on, and how the fits went."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models, per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.statistics import mean
from boundsort.study.models import MODELS
from boundsort.study.settings import Study, level_name

SHORT_POOL = 20  # up to this size, a pool's 5% statistic is its minimum
# Counts that a fit caps, and where its record has the count that it used.
CAPPED_AT_FEATURES = {"n_components": "components", "max_features": "features_drawn"}

Fits = Sequence[dict[str, Any]]


@per_model(settings=["levels"], all_levels=True)
def coverage(backtest: Backtest, study: Study) -> pd.DataFrame:
    """The share of returns that fell inside each level's band."""
    rows = (backtest.month >= backtest.held_months.start) & ~np.isnan(backtest.realized)
    error = np.abs(backtest.errors[rows])
    table = []
    for level in study.levels:
        half_width = backtest.half_widths[level][rows]
        table.append((level_name(level), level, mean(error <= half_width), mean(half_width)))
    return pd.DataFrame(table, columns=["sort", "level", "coverage", "mean_half_width"])


@per_model()
def pool_sizes(backtest: Backtest, study: Study) -> pd.DataFrame:
    """The size of the pools behind each test year's stock-months. Short ones include empty ones."""
    table = []
    for year, rows in backtest.years():
        sizes = backtest.pool_size[rows]
        if len(sizes) == 0:  # outside forecasts may skip a year
            continue
        spread = np.percentile(sizes, [50, 10, 90])
        table.append((year, *spread, mean(sizes == 0), mean(sizes <= SHORT_POOL)))
    measures = ["median_pool", "low_pool", "high_pool", "empty_share", "short_share"]
    return pd.DataFrame(table, columns=["year", *measures])


@across_models("fits", settings=["models", "model_grids"])
def hyperparameters(fits: Fits, study: Study) -> pd.DataFrame:
    """What each fit chose. `at_edge` marks the lowest or highest value that it searched."""
    table = []
    for model in study.models:
        grid = study.model_grids[model]
        capped = CAPPED_AT_FEATURES if model in MODELS else {}
        for fit in _of_model(fits, model):
            for name, value in sorted(fit["chosen"].items()):
                values = grid.get(name, [])
                searched = any(other != values[0] for other in values)
                takes_all = name in capped and value >= fit["features"]  # nothing lies beyond
                edge = searched and _at_edge(value, values) and not takes_all
                if name in capped:  # 20 components of 12 columns are 12
                    value = fit.get("details", {}).get(
                        CAPPED_AT_FEATURES[name], min(value, fit["features"])
                    )
                table.append((model, fit["year"], fit["fold"], name, value, edge, searched))
    columns = ["model", "year", "fold", "parameter", "value", "at_edge", "searched"]
    # Values stay as they were written: a depth of 2 does not become 2.0 beside a learning rate.
    frame = pd.DataFrame(table, columns=columns, dtype=object)
    kinds = {"model": str, "year": int, "fold": int, "parameter": str}
    return frame.astype(kinds | {"at_edge": bool, "searched": bool})


@across_models("fits", settings=["models"])
def constant_fits(fits: Fits, study: Study) -> pd.DataFrame:
    """Fits that forecast one value for all. `years` are those where the point fit did."""
    table = []
    for model in study.models:
        own = _of_model(fits, model)
        constant = [fit for fit in own if fit["constant"]]
        years = [str(fit["year"]) for fit in constant if fit["fold"] == 0]
        table.append((model, len(own), len(constant), len(years), ", ".join(years)))
    columns = ["model", "fits", "constant_fits", "constant_point_fits", "years"]
    return pd.DataFrame(table, columns=columns)


def _of_model(fits: Fits, model: str) -> Fits:
    own = (fit for fit in fits if fit["model"] == model)
    return sorted(own, key=lambda fit: (fit["year"], fit["fold"]))


def _at_edge(value: Any, values: list[Any]) -> bool:
    ordered = all(type(other) in (int, float) for other in values)  # words and switches are not
    return ordered and value in (min(values), max(values))
