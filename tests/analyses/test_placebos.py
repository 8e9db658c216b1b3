"""The shuffles keep what they should, and are scored by the real portfolio code."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chisquare

from boundsort.analyses.paper import placebos
from boundsort.analyses.tools import shuffles
from boundsort.analyses.tools.sorts import evaluated_universe, run_sort
from boundsort.analyses.tools.statistics import sharpe
from boundsort.bounds.volatility import trailing_volatility
from tests.analyses.builders import make_backtest, make_study, sort_at

BACKTEST = make_backtest()
SHUFFLES = ["time", "stock", "all", "similar_volatility"]


def draw(values, group, draws):
    return np.vstack(list(shuffles.shuffled(values, group, draws, np.random.default_rng(0))))


@pytest.mark.parametrize(
    ("shuffle", "keeps"),
    [("time", ["stock"]), ("stock", ["month"]), ("all", []), ("similar_volatility", ["month"])],
)
def test_each_shuffle_keeps_what_it_should(shuffle, keeps):
    universe = evaluated_universe(BACKTEST, make_study().portfolio)
    group = placebos.shuffle_groups(BACKTEST, universe)[shuffle]
    rows = np.arange(len(group))
    labels = {"stock": BACKTEST.stock[universe.kept], "month": BACKTEST.month[universe.kept]}
    for source in draw(rows, group, 3):
        assert sorted(source) == rows.tolist()
        assert [name for name, label in labels.items() if (label[source] == label).all()] == keeps


def test_similar_volatility_groups_are_each_months_deciles():
    universe = evaluated_universe(BACKTEST, make_study().portfolio)
    group = placebos.shuffle_groups(BACKTEST, universe)["similar_volatility"]
    volatility = trailing_volatility(BACKTEST.panel, BACKTEST.rows)[universe.kept]
    table = pd.DataFrame({"group": group, "volatility": volatility})
    assert not set(group[np.isnan(volatility)]) & set(group[~np.isnan(volatility)])
    for _, month in table.groupby(universe.period):
        groups = month.dropna().sort_values("volatility").group
        assert groups.is_monotonic_increasing
        assert groups.nunique() == 10
        assert np.ptp(groups.value_counts()) <= 1


def test_permutations_are_uniform_and_independent_across_groups_and_batches(monkeypatch):
    monkeypatch.setattr(shuffles, "VALUES_AT_ONCE", 49)
    draws = draw(np.arange(7), np.array([0, 5, 2, 0, 5, 2, 0]), 2400)
    counts = Counter(map(tuple, draws))
    assert (len(draws), len(counts)) == (2400, 6 * 2 * 2)
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "portfolio", [{}, {"bins": 4, "weighting": "value", "breakpoints": "nyse", "min_price": 5}]
)
def test_each_draw_is_the_real_sort_of_its_widths(portfolio, monkeypatch):
    study, used = make_study(portfolio=portfolio, placebo={"draws": 3}), []

    def recording(*arguments):
        for batch in shuffles.shuffled(*arguments):
            used.extend(batch)
            yield batch

    monkeypatch.setattr(placebos, "shuffled", recording)
    draws = placebos.placebo_draws(BACKTEST, study).set_index("shuffle").sharpe

    def real(backtest, level):
        return sharpe(run_sort(backtest, study.portfolio, sort_at(level))[1].long_short)

    assert draws["none"] == real(BACKTEST, 0.05)
    assert draws["point"] == real(BACKTEST, None)
    kept = evaluated_universe(BACKTEST, study.portfolio).kept
    assert len(used) == 12
    for widths, reported in zip(used, draws[SHUFFLES], strict=True):
        moved = BACKTEST.half_widths[0.05].copy()
        assert sorted(widths) == sorted(moved[kept])
        moved[kept] = widths
        assert reported == real(replace(BACKTEST, half_widths={0.05: moved}), 0.05)


def test_draws_depend_on_the_seed_and_the_model():
    draws = placebos.placebo_draws(BACKTEST, make_study())
    assert draws.equals(placebos.placebo_draws(BACKTEST, make_study()))
    assert not draws.equals(placebos.placebo_draws(BACKTEST, make_study(seed=1)))
    assert not draws.equals(placebos.placebo_draws(replace(BACKTEST, model="rf"), make_study()))


def test_tables_of_known_draws():
    values = {"none": [3], "time": [1, 2, 3, 4, 5], "stock": [1, 1, np.nan], "all": [0.5]}
    values |= {"point": [0.75], "similar_volatility": [4, 6]}
    draws = pd.DataFrame(
        {"model": model, "shuffle": shuffle, "sharpe": value * scale, "net_sharpe": value - 1}
        for model, scale in [("xgb", 1), ("enet", 2)]
        for shuffle in values
        for value in values[shuffle]
    )
    table = placebos.placebo(draws).set_index(["model", "shuffle"])
    assert table.loc["xgb"].index.tolist() == ["none", "time", "stock", "all", "point"]
    assert table.loc["xgb", "time"].tolist() == approx([3, 1.2, 4.8, 4 / 6, 2])
    assert table.loc["enet", "stock"].tolist() == approx([2, 2, 2, 1 / 3, 0])
    assert table.loc["xgb", "point"].isna().tolist() == [False, True, True, True, False]

    steps = placebos.placebo_differences(draws).head(4).set_index("difference").value.to_dict()
    assert steps == {"none - time": 0, "time - stock": 2, "stock - all": 0.5, "all - point": -0.25}
    similar = placebos.volatility_placebo(draws).set_index("model")
    assert similar.loc["xgb"].tolist() == approx([3, 5, 4.1, 5.9, 1, 4])


def test_constant_forecasts_have_no_sharpe_ratio_to_test():
    constant = replace(BACKTEST, forecast=np.full(len(BACKTEST.rows), 0.01))
    table = placebos.placebo(placebos.placebo_draws(constant, make_study()).assign(model="m"))
    assert table[placebos.SUMMARY].isna().all(axis=None)
