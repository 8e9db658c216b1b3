import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from benchmarks import peer
from boundsort.forecasting import task as task_module
from boundsort.forecasting.engines import trees
from boundsort.forecasting.models import boosting, forest
from tests.forecasting.builders import fit, make_panel, make_task, signal


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(task_module, "CHUNK_VALUES", 4000)


def test_the_engine_bins_on_our_edges_and_keeps_missing_values_apart():
    sample = make_task(make_panel(macro=1, industries=2), "rf").train
    starts, cuts = trees.binned_matrix(sample).get_quantile_cut()
    for column, edges in enumerate(trees.bin_edges(sample).T):
        inner = cuts[starts[column] + 1 : starts[column + 1] - 1]
        assert inner.tolist() == np.unique(edges)[1:].tolist()
    ranks = trees.bin_edges(sample)[:, 0]
    assert len(set(ranks.searchsorted([-1e-4, 0, 1e-4], side="right"))) == 3
    assert (1 - ranks[-1]) / 2 == pytest.approx(1 / 256, rel=0.2)


def test_without_sampling_each_depth_is_scikit_learns_tree(monkeypatch, small_chunks):
    monkeypatch.setattr(forest, "ROW_SHARE", 1)
    grid = {"max_depth": [1, 2, 4], "max_features": 99, "n_estimators": 3}
    panel = make_panel(macro=1, industries=3)
    panel.realized[:] += 0.05 * (panel.industry == 1)
    task = make_task(panel, "rf", grids={"rf": grid})
    block = task.train.block()
    pairs = zip(trees.bin_edges(task.train).T[:, 1:], block.dense().T, strict=True)
    bins = np.column_stack([edges.searchsorted(column, side="right") for edges, column in pairs])
    candidates = list(forest.candidates(task))
    assert len(candidates) == 3
    for candidate in candidates:
        tree = DecisionTreeRegressor(max_depth=candidate.params["max_depth"])
        assert_allclose(
            candidate.predict(block), tree.fit(bins, task.train.y).predict(bins), atol=1e-6
        )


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
    grown = forest._grow(task, trees.binned_matrix(task.train), drawn, depth=1, size=600)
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
            trees.engine_settings(task) | point,
            trees.binned_matrix(task.train),
            most,
            evals=watched,
            early_stopping_rounds=patience,
            verbose_eval=False,
        )
        best = booster.best_iteration + 1
        assert candidate.details == {"trees": best, "rounds": booster.num_boosted_rounds()}
        assert candidate.validation_mse == pytest.approx(booster.best_score**2, rel=1e-5)
        assert_allclose(candidate.predict(block), booster[:best].inplace_predict(block.dense()))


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


@pytest.mark.skipif(not trees.has_cuda(), reason="needs a GPU")
@pytest.mark.parametrize("model", ["rf", "xgb"])
def test_the_gpu_agrees_with_the_cpu(model):
    panel = make_panel(stocks=500, macro=1, industries=2)
    cpu, gpu = (fit(panel, model, device=device) for device in ("cpu", "cuda"))
    assert gpu.record["device"] == "cuda"
    assert np.corrcoef(cpu.prediction, gpu.prediction)[0, 1] > 0.95
