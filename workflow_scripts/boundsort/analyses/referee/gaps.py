"""Each level's Sharpe ratio against the point sort's, allowing for the many that were tried."""

import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools.inference import adjusted_p_values, resample
from boundsort.analyses.tools.series import COMPARED, each_level
from boundsort.analyses.tools.statistics import sharpe
from boundsort.study.settings import Study


@across_models("series", settings=[*COMPARED, "bootstrap", "seed"])
def sharpe_gaps(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    return _gaps(series, study, "long_short")


@across_models("series", settings=[*COMPARED, "bootstrap", "seed"])
def net_sharpe_gaps(series: pd.DataFrame, study: Study) -> pd.DataFrame:
    return _gaps(series, study, "long_short_net")


def _gaps(series: pd.DataFrame, study: Study, column: str) -> pd.DataFrame:
    pairs = list(each_level(series, study, column))
    family = [resample(bound, point, study.bootstrap, study.seed) for *_, bound, point in pairs]
    return pd.DataFrame(
        {
            "model": model,
            "sort": sort,
            **member.test()._asdict(),
            "adjusted_p_value": adjusted,
            "sharpe": sharpe(bound),
            "point_sharpe": sharpe(point),
            "months": len(bound),
        }
        for (model, sort, bound, point), member, adjusted in zip(
            pairs, family, adjusted_p_values(family), strict=True
        )
    )
