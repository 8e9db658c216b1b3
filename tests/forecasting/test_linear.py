import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import peer
from boundsort.forecasting.models import enet, pcr, pls
from tests.forecasting.builders import fit, make_panel, make_task

MODULES = {"enet": enet, "pcr": pcr, "pls": pls}


def awkward_panel(**shape):
    """With a constant column, a mirrored one, and dummies that sum to one."""
    panel = make_panel(features=7, **shape)
    panel.features[:, 3] = 0
    panel.features[:, 4] = -panel.features[:, 1]
    return panel


PANELS = {
    "plain": make_panel(features=8),
    "macro and industries": make_panel(macro=2, industries=4),
    "collinear": awkward_panel(),
    "collinear with macro and industries": awkward_panel(macro=2, industries=4),
}


def assert_each_equals(model, panel, grid, reference, atol):
    task = make_task(panel, model, fold=2, grids={model: grid})
    x, block = task.train.block().dense().astype(float), task.validation.block()
    candidates = list(MODULES[model].candidates(task))
    assert len(candidates) == np.prod([len(values) for values in grid.values()])
    for candidate in candidates:
        pipeline = make_pipeline(StandardScaler(), *reference(x, **candidate.params))
        expected = pipeline.fit(x, task.train.y).predict(block.dense().astype(float))
        assert_allclose(candidate.predict(block), expected, atol=atol, rtol=0)
        errors = candidate.predict(block) - task.validation.y
        assert candidate.validation_mse == pytest.approx(np.mean(errors**2), rel=1e-6)


def rank(x):
    return np.linalg.matrix_rank(x - x.mean(axis=0), tol=1e-4)


@pytest.mark.parametrize("name", PANELS)
def test_pcr_equals_scikit_learn(name):
    def reference(x, n_components):
        return PCA(min(n_components, rank(x)), svd_solver="full"), LinearRegression()

    assert_each_equals("pcr", PANELS[name], {"n_components": [3, 1, 5, 80]}, reference, 1e-7)


@pytest.mark.parametrize("name", PANELS)
def test_pls_equals_scikit_learn_and_ends_at_least_squares(name):
    def reference(x, n_components):
        if n_components > rank(x):
            return PCA(rank(x), svd_solver="full"), LinearRegression()
        return [PLSRegression(n_components)]

    assert_each_equals("pls", PANELS[name], {"n_components": [3, 1, 4, 80]}, reference, 1e-7)


@pytest.mark.parametrize("name", PANELS)
@pytest.mark.filterwarnings("ignore:.*(coordinate descent|Coordinate descent)")
def test_enet_equals_scikit_learn_within_the_solvers_tolerance(name):
    def reference(x, **point):
        return [ElasticNet(**point, tol=1e-10, max_iter=10_000)]

    grid = {"alpha": [0.001, 0.1, 0.005], "l1_ratio": [0, 0.5, 1]}
    assert_each_equals("enet", PANELS[name], grid, reference, 5e-4)


@pytest.mark.parametrize("model", MODULES)
@pytest.mark.parametrize("name", ["plain", "macro and industries"])
def test_forecasts_equal_the_peers(model, name):
    grids = {"pcr": {"n_components": [1, 3, 8]}, "pls": {"n_components": [1, 3, 8]}}
    task = make_task(PANELS[name], model, grids=grids)
    train, (x, y) = ((rows.block().dense(), rows.y) for rows in (task.train, task.validation))
    best = min(
        peer.CANDIDATES[model](train, (x, y), task.grid),
        key=lambda predict: np.mean((predict(x) - y) ** 2),
    )
    ours = fit(PANELS[name], model, grids=grids)
    assert_allclose(ours.prediction, best(task.train.design.block(ours.rows).dense()), atol=1e-7)


@pytest.mark.parametrize("model", MODULES)
def test_a_constant_return_gives_a_constant_forecast(model):
    panel = make_panel()
    panel.realized[:] = 0.013
    result = fit(panel, model)
    assert result.record["constant"]
    assert result.prediction[0] == pytest.approx(0.013)
