"""The networks as a model: grids, ensembles, repeatability and accuracy."""

import numpy as np
import pytest
import torch

from benchmarks import peer
from boundsort.errors import InputError
from boundsort.forecasting.models import network
from boundsort.forecasting.models.network import candidates
from boundsort.forecasting.task import grid_points
from tests.forecasting.builders import fit, make_panel, make_task, signal

SMALL = {"l1": 1e-4, "learning_rate": 0.01, "seeds": 2, "epochs": 3, "batch_size": 500}


def grids(**changes):
    return {"nn": SMALL | changes}


def validation_forecasts(task):
    """Each grid point's, by its values."""
    block = task.validation.block()
    return {tuple(found.params.values()): found.predict(block) for found in candidates(task)}


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("l1", [1e-2, 0.0]),
        ("learning_rate", [0.01, 0.001]),
        ("seeds", [3, 1]),
        ("epochs", [1, 3]),
        ("batch_size", [500, 300]),
    ],
)
def test_a_grid_point_does_not_depend_on_the_rest_of_the_grid(key, values, monkeypatch):
    monkeypatch.setattr(network, "training_type", lambda device: torch.float32)
    panel = make_panel()
    together = validation_forecasts(make_task(panel, "nn2", grids=grids(**{key: values})))
    first, second = together.values()
    assert np.abs(first - second).max() > 1e-3
    for value in values:
        task = make_task(panel, "nn2", grids=grids(**{key: value}))
        [(point, alone)] = validation_forecasts(task).items()
        np.testing.assert_allclose(together[point], alone, atol=1e-4)


def test_every_grid_point_is_scored_on_its_own_forecast():
    settings = grids(seeds=[1, 3], patience=[1, 2], batch_size=[400, 5000])
    task = make_task(make_panel(macro=2, industries=3), "nn3", grids=settings)
    found = list(candidates(task))
    assert sorted(map(str, grid_points(task.grid))) == sorted(str(each.params) for each in found)
    for candidate in found:
        assert candidate.validation_mse == pytest.approx(task.validation.mse(candidate.predict))
        assert len(candidate.details["best_epochs"]) == candidate.params["seeds"]


def test_the_forecast_is_the_mean_over_seeds():
    task = make_task(make_panel(), "nn1", grids=grids(seeds=3))
    [candidate] = candidates(task)
    whole, block = candidate.predict, task.validation.block()
    parts = zip(whole.parameters[:, None], whole.statistics[:, None], strict=True)
    members = [type(whole)(1, *part)(block) for part in parts]
    assert np.std(members, axis=0).mean() > 1e-3
    np.testing.assert_allclose(candidate.predict(block), np.mean(members, axis=0), atol=1e-6)


def test_the_seed_alone_decides_the_result():
    panel = make_panel()
    first = fit(panel, "nn3", grids=grids()).prediction
    torch.rand(5)
    state = torch.get_rng_state()
    np.testing.assert_array_equal(fit(panel, "nn3", grids=grids()).prediction, first)
    assert torch.equal(torch.get_rng_state(), state)
    assert np.abs(fit(panel, "nn3", grids=grids(), seed=12345).prediction - first).max() > 1e-3


def test_a_diverged_grid_point_never_wins():
    panel = make_panel()
    record = fit(panel, "nn2", grids=grids(learning_rate=[1e30, 0.01])).record
    assert record["chosen"]["learning_rate"] == 0.01
    assert record["grid"][0]["validation_mse"] is None
    with pytest.raises(InputError, match="lower learning rate"):
        fit(panel, "nn2", grids=grids(learning_rate=1e30))


@pytest.mark.parametrize("batch_size", [4, 10_000])
def test_a_panel_of_one_stock_trains(batch_size):
    result = fit(make_panel(stocks=1), "nn5", grids=grids(batch_size=batch_size))
    assert len(result.prediction) == 12 and np.isfinite(result.prediction).all()


@pytest.mark.parametrize(
    "depth", [1, 3, *(pytest.param(depth, marks=pytest.mark.slow) for depth in (2, 4, 5))]
)
def test_a_planted_nonlinear_signal_is_recovered_as_well_as_by_the_peer(depth):
    settings = grids(l1=1e-5, seeds=4, epochs=20, patience=3, batch_size=500)
    task = make_task(make_panel(stocks=200), f"nn{depth}", grids=settings)
    train, validation = ((s.block().dense(), s.y) for s in (task.train, task.validation))
    unseen = task.validation.design.block(np.arange(-2400, 0))
    x = unseen.dense()
    truth = 0.005 + signal(x)

    [ours] = candidates(task)
    [theirs] = peer.network_candidates(depth, train, validation, task.grid)
    columns = np.c_[np.ones(len(x)), x]
    best_line = columns @ np.linalg.lstsq(columns, truth)[0]

    our_share, their_share, linear_share = (
        1 - np.mean((forecast - truth) ** 2) / truth.var()
        for forecast in (ours.predict(unseen), theirs(x), best_line)
    )
    assert our_share > 2 * linear_share
    assert our_share > their_share - 0.05


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_fit_on_cuda_matches_the_cpu():
    panel, settings = make_panel(macro=2, industries=3), grids(learning_rate=0.001, epochs=[2, 3])
    cpu, cuda = (fit(panel, "nn3", grids=settings, device=device) for device in ("cpu", "cuda"))
    assert cuda.record["device"] == "cuda"
    np.testing.assert_allclose(cuda.prediction, cpu.prediction, atol=2e-3)
