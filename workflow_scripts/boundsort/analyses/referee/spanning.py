"""Does the bound portfolio earn what the point portfolio cannot explain, and the reverse?"""

import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools.regression import regress
from boundsort.analyses.tools.series import COMPARED, each_level
from boundsort.study.settings import Study


@across_models("series", settings=[*COMPARED, "newey_west_lags"])
def spanning(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The monthly alpha of each gross long-short return on the other."""
    table = []
    for model, sort, bound, point in each_level(series, study):
        directions = {"bound_on_point": (bound, point), "point_on_bound": (point, bound)}
        for direction, (returns, other) in directions.items():
            fit = regress(returns, other.to_frame(), study.newey_west_lags)
            table.append((model, sort, direction, fit.alpha, fit.t_stat, fit.betas[0]))
    return pd.DataFrame(table, columns=["model", "sort", "direction", "alpha", "t_stat", "beta"])
