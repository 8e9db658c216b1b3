import json

import numpy as np
import pandas as pd
import pytest

from boundsort.analyses.referee.gaps import net_sharpe_gaps, sharpe_gaps
from boundsort.analyses.referee.sensitivity import sensitivity_effects, sensitivity_spread
from boundsort.analyses.tools.inference import gap_test
from boundsort.months import january
from tests.analyses.builders import make_study
from tests.analyses.portfolio_series import noise, plain_sharpe, series_of

STUDY = make_study(models=["enet", "xgb"], levels=[0.01, 0.05], seed=3)
POINT = noise(120)
BETTER = POINT + 0.2 * noise(120, 1) + 0.01
SERIES = pd.concat(
    [
        series_of({"point": POINT, "q1": POINT, "q5": BETTER}),
        series_of(
            {"point": noise(96, 2), "q1": noise(96, 3), "q5": noise(96, 4)}, "xgb", january(2002)
        ),
    ]
)


def test_each_level_is_tested_against_its_own_models_point_sort():
    table = sharpe_gaps(SERIES, STUDY).set_index(["model", "sort"])
    expected = gap_test(noise(96, 4), noise(96, 2), STUDY.bootstrap, 3)
    assert tuple(table.loc[("xgb", "q5"), list(expected._fields)]) == expected
    assert list(table.months) == [120, 120, 96, 96]
    np.testing.assert_allclose(table.gap, table.sharpe - table.point_sharpe)


def test_only_the_planted_gap_survives_the_adjustment():
    table = sharpe_gaps(SERIES, STUDY)
    assert list(table.adjusted_p_value <= 0.05) == [False, True, False, False]
    assert list(table.adjusted_p_value.isna()) == [True, False, False, False]
    extra = (table.adjusted_p_value - table.p_value).dropna()
    assert extra.min() >= 0
    assert extra.max() > 0


def test_net_gaps_are_after_costs():
    gap = net_sharpe_gaps(SERIES, STUDY).gap[1]
    assert gap == pytest.approx(plain_sharpe(BETTER - 0.004) - plain_sharpe(POINT - 0.004))


def test_the_effects_and_the_spread_of_variants():
    choices = [json.dumps({"seed": s, "target": t}) for s in (0, 1) for t in ("a", "b")]
    rows = pd.DataFrame({"place": range(4), "choices": choices, "model": "enet"}).assign(
        gap=[0.4, 0.2, 0.0, -0.2], p_value=[0.01, 0.3, 1, 0.04], standard_error=[0.1, 0.1, 0.2, 0.2]
    )
    study = make_study(models="enet")
    effects = sensitivity_effects(rows[::-1], study)
    assert effects[["setting", "value"]].agg(" ".join, axis=1).tolist() == [
        *("seed 0", "seed 1", "target a", "target b")
    ]
    assert effects["effect"].tolist() == pytest.approx([0.2, -0.2, 0.1, -0.1])
    spread = sensitivity_spread(rows, study).iloc[0, 1:].tolist()
    assert spread == pytest.approx([4, 0.1, -0.2, 0.4, (0.2 / 3) ** 0.5, 0.15, 0.5, 0.25, 0.25])
