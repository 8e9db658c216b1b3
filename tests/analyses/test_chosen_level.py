import numpy as np
import pytest

from boundsort.analyses.referee.chosen_level import chosen_level, chosen_level_by_year
from boundsort.months import january
from tests.analyses.builders import make_study
from tests.analyses.portfolio_series import noise, plain_sharpe, series_of

STUDY = make_study(models=["enet"], levels=[0.01, 0.05])


def choices(series):
    table = chosen_level_by_year(series, STUDY)
    return dict(zip(table.year, table["sort"], strict=True))


def test_the_best_so_far_is_held_for_the_next_year():
    point = noise(60)
    early, late = point + 0.002, point + np.repeat([0, 0, 0.02, 0.02, 0.02], 12)
    series = series_of({"point": point, "q1": early, "q5": late})
    assert choices(series) == {2002: "q1", 2003: "q5", 2004: "q5"}

    result = chosen_level(series, STUDY).iloc[0]
    assert (result.first_month, result.months) == ("2002-01", 36)
    assert result.sharpe == pytest.approx(plain_sharpe([*early[24:36], *late[36:]]))
    assert result.point_sharpe == pytest.approx(plain_sharpe(point[24:]))
    assert result.low < result.gap == pytest.approx(result.sharpe - result.point_sharpe)


@pytest.mark.parametrize("year", range(2002, 2007))
def test_a_choice_ignores_its_own_year_and_later_ones(year):
    series = series_of({sort: noise(96, seed) for seed, sort in enumerate(STUDY.sorts)})
    before = choices(series)
    loser = next(sort for sort in STUDY.sorts if sort != before[year])
    series.loc[(series.month >= january(year)) & (series["sort"] != loser), "long_short"] = -0.9
    after = choices(series)
    assert [after[y] for y in range(2002, year + 1)] == [before[y] for y in range(2002, year + 1)]
    assert after[year + 1] == loser


def test_point_wins_ties_and_an_undefined_sharpe_ratio_never_wins():
    losing, flat = noise(36, mean=-0.05), np.zeros(36)
    assert choices(series_of(dict.fromkeys(STUDY.sorts, losing))) == {2002: "point"}
    assert choices(series_of(dict.fromkeys(STUDY.sorts, flat))) == {2002: "point"}
    assert choices(series_of({"point": flat, "q1": flat, "q5": losing})) == {2002: "q5"}


def test_the_first_choice_waits_for_24_months():
    series = series_of(dict.fromkeys(STUDY.sorts, noise(40)), start=january(2000) + 1)
    assert list(choices(series)) == [2003]
