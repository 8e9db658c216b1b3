"""What is left of each long-short return once known factors are allowed for."""

from itertools import product

import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.paper.performance import COSTS, span
from boundsort.analyses.tools.regression import regress
from boundsort.analyses.tools.series import COMPARED, each_sort
from boundsort.data.panel import Market
from boundsort.study.settings import Study


@across_models("series", "market", settings=[*COMPARED, "newey_west_lags"])
def alphas(series: pd.DataFrame, market: Market, study: Study) -> pd.DataFrame:
    """One row for each model, sort, costs and factor model, with a `beta_` for each factor."""
    given = {"ff3": market.ff3, "ff5": market.ff5} | market.factor_models
    models = {name: factors for name, factors in given.items() if factors is not None}
    table = []
    for (model, sort, rows), costs, name in product(each_sort(series, study), COSTS, models):
        fit = regress(rows[f"long_short{COSTS[costs]}"], models[name], study.newey_west_lags)
        table.append(
            {"model": model, "sort": sort, "costs": costs, "factor_model": name}
            | {"alpha": fit.alpha, "t_stat": fit.t_stat, "months": len(fit.months)}
            | span(fit.months)
            | dict(zip("beta_" + models[name].columns, fit.betas, strict=True))
        )
    return pd.DataFrame(table)
