"""Does the gap survive the researcher's own choices?"""

import json
from typing import Any

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.inference import SIGNIFICANCE, resample
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.analyses.tools.statistics import mean, sharpe
from boundsort.portfolios.legs import tied_months
from boundsort.portfolios.returns import long_short
from boundsort.portfolios.sorts import PAPER_SORT, POINT_SORT
from boundsort.study.settings import Study


def variant_gap(backtest: Backtest, half_width: np.ndarray, study: Study) -> dict[str, Any]:
    universe = evaluated_universe(backtest, study.portfolio)
    legs = [sort_legs(backtest, universe, sort, half_width) for sort in (PAPER_SORT, POINT_SORT)]
    bound, point = (long_short(universe, *pair) for pair in legs)
    pair = resample(bound, point, study.bootstrap, study.seed)
    gap, low, high, p_value = pair.test()
    return {
        "point_sharpe": sharpe(point),
        "sharpe": sharpe(bound),
        "gap": gap,
        "p_value": p_value,
        "low": low,
        "high": high,
        "standard_error": pair.error,
        "months": len(point),
        "tied_months": max(tied_months(*pair) for pair in legs),
    }


@across_models("variants", settings=["all_models"])
def sensitivity(rows: pd.DataFrame, study: Study) -> pd.DataFrame:
    """One row for each variant and model. The columns before `model` are the settings varied."""
    order = rows["model"].map({model: at for at, model in enumerate(study.all_models)})
    rows = rows.assign(order=order).sort_values(["place", "order", "model"], ignore_index=True)
    # As objects, so that a depth of 2 stays 2 beside a word or a fraction.
    choices = pd.DataFrame(list(map(json.loads, rows["choices"])), dtype=object).infer_objects()
    return choices.join(rows.drop(columns=["place", "order", "choices"]))


def varied(table: pd.DataFrame) -> list[str]:
    """The settings that the table `sensitivity` varies."""
    return list(table.columns[: list(table.columns).index("model")])


@across_models("variants", settings=["all_models"])
def sensitivity_spread(rows: pd.DataFrame, study: Study) -> pd.DataFrame:
    """How far each model's gap moves between variants, beside the error of one gap."""
    table = []
    for model, own in sensitivity(rows, study).groupby("model", sort=False):
        gap, p_value = own["gap"].dropna(), own["p_value"][own["gap"].notna()]
        table.append(
            {
                "model": model,
                "variants": len(gap),
                "mean_gap": mean(gap),
                "least_gap": gap.min(),
                "greatest_gap": gap.max(),
                "gap_deviation": gap.std(),
                "standard_error": mean(own["standard_error"]),
                "gain_share": mean(gap > 0),
                "significant_gain_share": mean((gap > 0) & (p_value <= SIGNIFICANCE)),
                "significant_loss_share": mean((gap < 0) & (p_value <= SIGNIFICANCE)),
            }
        )
    return pd.DataFrame(table)


@across_models("variants", settings=["all_models"])
def sensitivity_effects(rows: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Each choice's mean gap, and that less the model's mean over all the variants."""
    gaps = sensitivity(rows, study)
    table = [
        (setting, str(value), model, mean(chosen["gap"]), mean(chosen["gap"]) - mean(own["gap"]))
        for setting in varied(gaps)
        for model, own in gaps.groupby("model", sort=False)
        for value, chosen in own.groupby(setting, sort=False)
    ]
    return pd.DataFrame(table, columns=["setting", "value", "model", "mean_gap", "effect"])
