import warnings

import numpy as np
import pytest
import torch
import xgboost
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from benchmarks import peer
from boundsort.errors import InputError
from boundsort.forecasting import task as task_module
from boundsort.forecasting.engines import bins as binning
from boundsort.forecasting.engines import xgboost_io
from boundsort.forecasting.engines.tree_growth import Grower
from boundsort.forecasting.engines.trees import sums_by_depth
from boundsort.forecasting.models import boosting, forest
from tests.forecasting.builders import fit, make_panel, make_task, signal


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(task_module, "CHUNK_VALUES", 4000)


def test_the_engine_bins_on_our_edges_and_keeps_missing_values_apart():
    sample = make_task(make_panel(macro=1, industries=2), "rf").train
    starts, cuts = xgboost_io.binned_matrix(sample).get_quantile_cut()
    for column, edges in enumerate(binning.bin_edges(sample).T):
        inner = cuts[starts[column] + 1 : starts[column + 1] - 1]
        assert inner.tolist() == np.unique(edges)[1:].tolist()
    ranks = binning.bin_edges(sample)[:, 0]
    assert len(set(ranks.searchsorted([-1e-4, 0, 1e-4], side="right"))) == 3
    assert (1 - ranks[-1]) / 2 == pytest.approx(1 / 256, rel=0.2)


def test_without_sampling_each_depth_is_scikit_learns_tree(monkeypatch, small_chunks):
    monkeypatch.setattr(forest, "ROW_SHARE", 1)
    grid = {"max_depth": [1, 2, 4], "max_features": 99, "n_estimators": 3}
    panel = make_panel(macro=1, industries=3)
    panel.realized[:] += 0.05 * (panel.industry == 1)
    task = make_task(panel, "rf", grids={"rf": grid})
    block = task.train.block()
    pairs = zip(binning.bin_edges(task.train).T[:, 1:], block.dense().T, strict=True)
    bins = np.column_stack([edges.searchsorted(column, side="right") for edges, column in pairs])
    candidates = list(forest.candidates(task))
    assert len(candidates) == 3
    for candidate in candidates:
        tree = DecisionTreeRegressor(max_depth=candidate.params["max_depth"])
        assert_allclose(
            candidate.predict(block), tree.fit(bins, task.train.y).predict(bins), atol=1e-6
        )


@pytest.mark.parametrize("seed", range(3))
def test_trees_that_share_their_rows_are_each_scikit_learns_tree_of_those_rows(seed):
    """A skewed signal makes lopsided splits, whose large side is counted from the small one."""
    rng = np.random.default_rng(seed)
    bins = rng.integers(64, size=(7, 3000), dtype=np.uint8)
    y = rng.normal(0, 0.1, 3000) + (bins[2] > 60) - 2 * (bins[5] < 2) + 0.2 * (bins[0] > 20)
    edges, rows = (
        np.tile(np.arange(64, dtype=np.float32), (7, 1)).T,
        np.flatnonzero(rng.random(3000) < 0.6),
    )
    grower = Grower(bins, edges, y)
    grower.sample(rows)
    grower.grow(2, 4, rng)
    x = bins.T[rows].astype(np.float32)
    sums = sums_by_depth(grower.grow(7, 3, rng), x, 3, 3)[0]
    assert_allclose(sums, DecisionTreeRegressor(max_depth=3).fit(x, y[rows]).predict(x), atol=1e-9)


def test_a_forest_does_not_depend_on_the_rest_of_the_grid():
    task = make_task(make_panel(), "rf")
    alone, among = (forest.grow_forests(task, draws, 4, 5)[3] for draws in ([3], [1, 3, 5]))
    np.testing.assert_equal(alone, among)


def test_xgboost_never_takes_the_cpu_in_silence():
    if torch.cuda.is_available():
        pytest.skip("needs a machine with no GPU")
    with (
        warnings.catch_warnings(action="ignore"),
        pytest.raises((InputError, xgboost.core.XGBoostError)),
    ):
        fit(make_panel(), "xgb", device="cuda")


def test_each_forest_is_scored_by_its_own_forecasts(small_chunks):
    grid = {"max_depth": [3, 1, 9], "max_features": [1, 5, 7], "n_estimators": [13, 4]}
    task = make_task(make_panel(), "rf", grids={"rf": grid})
    candidates = list(forest.candidates(task))
    assert len(candidates) == 18
    assert len({candidate.validation_mse for candidate in candidates}) == 12  # 7 is capped at 5
    for candidate in candidates:
        assert candidate.validation_mse == pytest.approx(task.validation.mse(candidate.predict))


@pytest.mark.parametrize(("drawn", "share"), [(1, 1 / 7), (3, 3 / 7), (7, 1)])
def test_the_forest_draws_max_features_at_a_split(drawn, share):
    panel = make_panel(stocks=10, features=7)
    panel.realized[:] = panel.features[:, 2] > 0
    task = make_task(panel, "rf")
    grown = forest.grow_forests(task, [drawn], depth=1, size=600)[drawn]
    assert np.mean(grown.feature[grown.roots] == 2) == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("seed", range(2))
def test_boosting_stops_where_xgboost_does(seed, small_chunks):
    grid = {"max_depth": [1, 3], "learning_rate": 0.3, "n_estimators": [90, 7], "patience": [9, 1]}
    task = make_task(make_panel(macro=1, seed=seed), "xgb", seed=seed, grids={"xgb": grid})
    block = task.validation.block()
    watched = [(xgboost.DMatrix(block.dense(), task.validation.y, nthread=1), "validation")]
    candidates = list(boosting.candidates(task))
    assert len(candidates) == 8
    for candidate in candidates:
        point = dict(candidate.params, seed=seed, seed_per_iteration=1)
        most, patience = point.pop("n_estimators"), point.pop("patience")
        booster = xgboost.train(
            boosting.engine_settings(task) | point,
            xgboost_io.binned_matrix(task.train),
            most,
            evals=watched,
            early_stopping_rounds=patience,
            verbose_eval=False,
        )
        best = booster.best_iteration + 1
        assert candidate.details == {"trees": best, "rounds": booster.num_boosted_rounds()}
        assert candidate.validation_mse == pytest.approx(booster.best_score**2, rel=1e-5)
        assert_allclose(
            candidate.predict(block), booster[:best].inplace_predict(block.dense()), atol=5e-8
        )


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        ("rf", {"max_depth": [3, 6], "max_features": 3, "n_estimators": 40}),
        ("xgb", {"max_depth": 2, "learning_rate": 0.1, "n_estimators": 200, "patience": 20}),
    ],
)
def test_a_planted_nonlinear_signal_is_recovered_as_well_as_by_the_peer(model, grid):
    panel = make_panel(stocks=150, noise=0.08)
    task = make_task(panel, model, grids={model: grid})
    train, (x, y) = ((rows.block().dense(), rows.y) for rows in (task.train, task.validation))
    best = min(
        peer.CANDIDATES[model](train, (x, y), task.grid),
        key=lambda predict: np.mean((predict(x) - y) ** 2),
    )
    result = fit(panel, model, grids={model: grid})
    target = panel.features[result.rows]
    ours, peers, linear = (
        np.corrcoef(forecast, signal(target))[0, 1]
        for forecast in (result.prediction, best(target), fit(panel, "pls").prediction)
    )
    assert ours > peers - 0.02
    assert ours > linear + 0.2


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu():
    panel = make_panel(stocks=500, macro=1, industries=2)
    cpu, gpu = (fit(panel, "xgb", device=device) for device in ("cpu", "cuda"))
    assert gpu.record["device"] == "cuda"
    assert np.corrcoef(cpu.prediction, gpu.prediction)[0, 1] > 0.95
