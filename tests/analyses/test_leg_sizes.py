from dataclasses import replace

import numpy as np
import pytest

from boundsort.analyses.referee.leg_sizes import leg_sizes
from boundsort.analyses.tools.sorts import run_sort
from tests.analyses.builders import make_backtest, make_study, sort_at


@pytest.mark.parametrize("breakpoints", ["all", "nyse"])
def test_only_ties_count_and_the_shares_are_those_of_the_positions(breakpoints):
    study, backtest = make_study(portfolio={"breakpoints": breakpoints, "bins": 4}), make_backtest()
    assert not leg_sizes(backtest, study).tied_months.any()

    coarse = backtest.month < backtest.month[0] + 7
    tied = replace(backtest, forecast=np.where(coarse, backtest.stock % 9 == 0, backtest.forecast))
    sizes = leg_sizes(tied, study).set_index("sort")
    assert sizes.tied_months.to_dict() == {"point": 7, "q1": 0, "q5": 0, "q10": 0}
    positions, series, _ = run_sort(tied, study.portfolio, sort_at(None))
    stocks = np.bincount(tied.month - tied.month[0])[: len(series)]
    short = (positions.short_weight > 0).groupby(positions.month).sum()[series.month] / stocks
    assert sizes.short_share["point"] == pytest.approx(short.mean())
    assert sizes.largest_share["point"] >= short.max() > 0.7
