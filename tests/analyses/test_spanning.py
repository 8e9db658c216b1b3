import numpy as np
import pytest

from boundsort.analyses.referee.spanning import spanning
from tests.analyses.builders import make_study
from tests.analyses.portfolio_series import noise, plain_regression, series_of

STUDY = make_study(models=["enet"], levels=[0.05])


def test_both_directions():
    point = noise(120)
    bound = 0.004 + 0.6 * point + 0.2 * noise(120, 1, 0)
    table = spanning(series_of({"point": point, "q5": bound}), STUDY).set_index("direction")
    for direction, pair in {
        "bound_on_point": (bound, point),
        "point_on_bound": (point, bound),
    }.items():
        (alpha, beta), (t_stat, _) = plain_regression(*pair, 6)
        result = table.loc[direction, ["alpha", "t_stat", "beta"]]
        assert list(result) == pytest.approx([alpha, t_stat, beta])


def test_a_bound_that_changes_nothing_has_no_t():
    table = spanning(series_of({"point": noise(120), "q5": noise(120)}), STUDY)
    np.testing.assert_allclose(table[["alpha", "t_stat", "beta"]], [[0, np.nan, 1]] * 2, atol=1e-15)
