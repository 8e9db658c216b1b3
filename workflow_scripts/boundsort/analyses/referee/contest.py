"""The paper's rule, its rivals and the user's own, each against the plain forecast sort."""

from itertools import product

import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.paper.performance import COSTS
from boundsort.analyses.tools.inference import adjusted_p_values, resample
from boundsort.analyses.tools.series import by_model_and_sort
from boundsort.analyses.tools.statistics import mean, sharpe
from boundsort.portfolios.sorts import CONTEST, contest
from boundsort.study.settings import POINT, Study


@across_models("contest", settings=[*CONTEST, "all_models", "bootstrap", "seed"])
def rules(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    """One step-down allows for every model and rule, before costs and after."""
    rows_of, table, family = by_model_and_sort(series), [], []
    for model in study.all_models:
        for rule, (costs, suffix) in product(contest(study, model), COSTS.items()):
            own, point = rows_of(model, rule.name), rows_of(model, POINT)
            returns, reference = own[f"long_short{suffix}"], point[f"long_short{suffix}"]
            family.append(resample(returns, reference, study.bootstrap, study.seed))
            table.append(
                {"model": model, "rule": rule.name, "costs": costs, "sharpe": sharpe(returns)}
                | family[-1].test()._asdict()
                | {"adjusted_p_value": None, "traded": mean(own["traded"])}
                | {"point_sharpe": sharpe(reference), "months": len(own)}
            )
    return pd.DataFrame(table).assign(adjusted_p_value=adjusted_p_values(family))
