"""Does the result hold in each part of the sample, and what trading cost would it bear?"""

import math
from itertools import pairwise

import numpy as np
import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.series import COMPARED, STRATEGIES, each_sort
from boundsort.months import january, month_name
from boundsort.study.settings import POINT, Study


@across_models("series", settings=[*COMPARED, "subperiods"])
def subperiods(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Long-short results by period. A period is named by the months that the model has in it."""
    months = np.unique(series.month)
    halfway = months[(len(months) + 1) // 2 :][:1]  # the first half takes an odd month
    starts = [january(year) for year in study.subperiods] or list(halfway)
    table = []
    for model, sort, rows in each_sort(series, study):
        if sort == POINT:  # each model's first
            point = rows.long_short
        for start, stop in pairwise([-math.inf, *starts, math.inf]):
            part = rows[(rows.index >= start) & (rows.index < stop)]
            if part.empty:
                continue
            sharpe = statistics.sharpe(part.long_short)
            gap = sharpe - statistics.sharpe(point.reindex(part.index))
            table.append(
                (
                    model,
                    sort,
                    f"{month_name(part.index[0])} to {month_name(part.index[-1])}",
                    len(part),
                    statistics.annual_return(part.long_short),
                    statistics.annual_volatility(part.long_short),
                    sharpe,
                    statistics.sharpe(part.long_short_net),
                    math.nan if sort == POINT else gap,
                )
            )
    measures = ["annual_return", "annual_volatility", "sharpe", "net_sharpe", "gap"]
    return pd.DataFrame(table, columns=["model", "sort", "period", "months", *measures])


@across_models("series", settings=COMPARED)
def break_even(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The cost at which the mean net return is zero: negative if it loses before any cost."""
    table = []
    for model, sort, rows in each_sort(series, study):
        for strategy, trading in STRATEGIES.items():
            gross, traded = map(statistics.mean, rows[[strategy, trading]].dropna().to_numpy().T)
            table.append((model, sort, strategy, traded, 10_000 * statistics.ratio(gross, traded)))
    return pd.DataFrame(table, columns=["model", "sort", "strategy", "traded", "break_even_bps"])
