"""What holds for every table that is made from the portfolio series."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.catalog import ACROSS
from boundsort.analyses.paper import performance
from boundsort.analyses.referee import chosen_level, gaps, spanning, tradability
from boundsort.months import january
from tests.analyses.builders import make_backtest, make_series, make_study
from tests.analyses.portfolio_series import MARKET, noise, series_of

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize(
        "analysis",
        [
            performance.performance,
            performance.baseline,
            performance.levels,
            tradability.subperiods,
            tradability.break_even,
            gaps.sharpe_gaps,
            gaps.net_sharpe_gaps,
            spanning.spanning,
            chosen_level.chosen_level,
            chosen_level.chosen_level_by_year,
        ],
    ),
]
STUDY = make_study(models=["xgb", "enet"])
SERIES = make_series([make_backtest(), make_backtest(model="xgb", outside=True)], STUDY)


def computed(analysis, series, study=STUDY, market=MARKET):
    return analysis(series, *[market] * ("market" in ACROSS[analysis.__name__].reads), study)


def test_tables_follow_the_study_and_not_the_order_of_rows(analysis):
    table = computed(analysis, SERIES)
    assert list(table.model.unique()) == ["xgb", "enet"]
    pd.testing.assert_frame_equal(computed(analysis, SERIES.sample(frac=1, random_state=0)), table)


def test_a_model_with_no_series_leaves_the_others_as_they_are(analysis):
    series = SERIES[SERIES.model == "enet"]
    table = computed(analysis, series)
    alone = computed(analysis, series, make_study(models=["enet"]))
    own = table[table.model == "enet"].reset_index(drop=True)
    pd.testing.assert_frame_equal(own, alone, check_dtype=False)
    assert table[table.model == "xgb"].select_dtypes(float).isna().all(axis=None)


@pytest.mark.parametrize("returns", [[], [0.01], np.zeros(60), noise(60) * 1e-16], ids=len)
def test_what_is_undefined_is_missing(analysis, returns):
    study = make_study(models=["enet"], levels=[0.05])
    series = series_of({"point": returns, "q5": returns}, start=january(2001))
    table = computed(analysis, series, study, replace(MARKET, ff5=None))
    assert list(table.columns) == list(computed(analysis, SERIES).columns)
    assert not np.isinf(table.select_dtypes(float)).any(axis=None)
    assert table.filter(regex="sharpe|t_stat|_t$|p_value|^(gap|low|high)$").isna().all(axis=None)
