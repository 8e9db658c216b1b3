"""A level chosen each January from earlier test years: the best level afterwards is hindsight."""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools.inference import gap_test
from boundsort.analyses.tools.series import COMPARED, each_model
from boundsort.analyses.tools.statistics import sharpe
from boundsort.months import january, month_name, year_of
from boundsort.study.settings import POINT, Study

MIN_HISTORY = 24  # test months before the first choice


@across_models("series", settings=[*COMPARED, "bootstrap", "seed"])
def chosen_level(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Holding each year's choice against holding the point sort, over the same months."""
    table = []
    for model, returns in each_model(series, study):
        choices = _choose(returns)
        months = [month for month in returns.index if year_of(month) in choices]
        chosen = [returns.at[month, choices[year_of(month)]] for month in months]
        point = returns.loc[months, POINT]
        table.append(
            {
                "model": model,
                "first_month": month_name(months[0]) if months else None,
                "months": len(months),
                "sharpe": sharpe(chosen),
                "point_sharpe": sharpe(point),
                **gap_test(chosen, point, study.bootstrap, study.seed)._asdict(),
            }
        )
    return pd.DataFrame(table)


@across_models("series", settings=COMPARED)
def chosen_level_by_year(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    table = [
        (model, year, sort)
        for model, returns in each_model(series, study)
        for year, sort in _choose(returns).items()
    ]
    return pd.DataFrame(table, columns=["model", "year", "sort"])


def _choose(returns: pd.DataFrame) -> dict[int, str]:
    """Each year's sort with the highest Sharpe ratio so far. The first of equals wins: `point`."""
    choices = {}
    for year in sorted(set(map(year_of, returns.index))):
        earlier = returns[returns.index < january(year)]
        if len(earlier) >= MIN_HISTORY:
            choices[year] = earlier.apply(sharpe).fillna(-np.inf).idxmax()
    return choices
