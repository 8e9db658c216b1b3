"""The stack against the same networks written in plain torch.nn."""

import copy
from itertools import pairwise

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines import (
    batch_norm,
    network_inputs,
    network_layers,
    network_training,
)
from boundsort.forecasting.engines.network_inputs import Dense, Rows
from boundsort.forecasting.engines.network_layers import Architecture
from boundsort.forecasting.engines.network_training import Networks, Recipe, Stack, train
from tests.forecasting.builders import signal

FEATURES, SEED = 4, 7
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def sample(count, seed, dtype=np.float64, device="cpu"):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (count, FEATURES)).astype(dtype)
    y = (10 * signal(x) + 0.3 * rng.standard_normal(count)).astype(dtype)
    block = Block(x, np.ones((count, 1), dtype), np.zeros(count, np.int32), 0)
    return Rows(block, device), torch.tensor(y, device=device)


def initial(architecture, members):
    return architecture.initial([np.random.default_rng([SEED, member]) for member in members])


def forecasts(networks, rows):
    return torch.cat([chunk for _, chunk in networks.forecasts(rows)], 1)


def plain_network(depth, parameters):
    """The network in torch.nn, and its parameters in the order of the stack's row."""
    widths = [FEATURES, *[32, 16, 8, 4, 2][:depth]]
    layers = []
    for into, out in pairwise(widths):
        layers += [nn.Linear(into, out, bias=False), nn.BatchNorm1d(out), nn.ReLU()]
    net = nn.Sequential(*layers, nn.Linear(widths[-1], 1), nn.Flatten(0)).double()
    norms = net[1:-2:3]
    ordered = [
        *(layer.weight for layer in net[::3]),
        *(norm.weight for norm in norms),
        *(norm.bias for norm in norms),
        net[-2].bias,
    ]
    assert sum(part.numel() for part in ordered) == len(parameters)
    nn.utils.vector_to_parameters(parameters.double().clone(), ordered)
    return net, ordered


def train_alone(depth, recipe, training, validation, batch_size):
    (x, y), (x_valid, y_valid) = ((rows.characteristics, y) for rows, y in (training, validation))
    net, _ = plain_network(depth, initial(Architecture(FEATURES, depth), [recipe.member])[0][0])
    weights = [layer.weight for layer in net if isinstance(layer, nn.Linear)]
    optimizer = torch.optim.Adam(net.parameters(), recipe.learning_rate)
    shuffler = torch.Generator().manual_seed(SEED)
    best_loss, best_epoch, best_net = np.inf, 0, None
    for epoch in range(1, recipe.epochs + 1):
        net.train()
        order = torch.randperm(len(y), generator=shuffler)
        for batch in order.tensor_split(int(np.ceil(len(y) / batch_size))):
            penalty = recipe.l1 * sum(weight.abs().sum() for weight in weights)
            optimizer.zero_grad()
            (nn.functional.mse_loss(net(x[batch]), y[batch]) + penalty).backward()
            optimizer.step()
        loss = nn.functional.mse_loss(net.eval()(x_valid), y_valid).item()
        if loss < best_loss:
            best_loss, best_epoch, best_net = loss, epoch, copy.deepcopy(net)
        elif epoch - best_epoch >= recipe.patience:
            break
    return best_net, best_epoch, epoch


@pytest.mark.parametrize("depth", range(1, 6))
def test_a_stacked_network_trains_as_it_does_alone(depth, monkeypatch):
    monkeypatch.setitem(network_training.PASS_SIZE, "cpu", 200)  # several groups and chunks
    training, validation = sample(301, seed=1), sample(150, seed=2)
    recipes = [
        Recipe(member=0, l1=1e-3, learning_rate=0.1, epochs=25, patience=1),
        Recipe(member=1, l1=0.0, learning_rate=0.001, epochs=3, patience=2),
        Recipe(member=1, l1=1e-4, learning_rate=0.05, epochs=25, patience=3),
        Recipe(member=2, l1=1e-2, learning_rate=0.03, epochs=25, patience=2),
    ]
    architecture = Architecture(FEATURES, depth)
    networks, best_epochs = train(architecture, recipes, training, validation, 100, SEED)

    alone = [train_alone(depth, recipe, training, validation, 100) for recipe in recipes]
    nets, expected_epochs, last_epochs = zip(*alone, strict=True)
    assert len(set(last_epochs)) > 2 and expected_epochs != last_epochs  # they do stop and go back
    assert best_epochs == list(expected_epochs)
    expected = torch.stack([net(validation[0].characteristics) for net in nets])
    assert_close(forecasts(networks, validation[0]), expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("depth", range(1, 6))
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_float32_gradients_equal_autograd(depth, as_on_a_gpu, monkeypatch):
    if as_on_a_gpu:
        monkeypatch.setattr(network_inputs, "HAS_ONEDNN", False)
        monkeypatch.setattr(network_layers, "OnCpu", batch_norm.OnGpu)
    architecture = Architecture(FEATURES, depth)
    rows, y = sample(203, seed=3, dtype=np.float32)
    # Far from the initial values, so that some gains are negative and no shift is zero.
    shape = 3, sum(architecture.sizes)
    parameters = torch.randn(shape, generator=torch.Generator().manual_seed(depth))

    gradient, _ = architecture.gradient(parameters, Dense(rows.characteristics), y)

    for own_parameters, own_gradient in zip(parameters, gradient, strict=True):
        net, ordered = plain_network(depth, own_parameters)
        loss = nn.functional.mse_loss(net(rows.characteristics.double()), y.double())
        expected = nn.utils.parameters_to_vector(torch.autograd.grad(loss, ordered))
        assert_close(own_gradient.double(), expected, rtol=0, atol=1e-4 * expected.abs().max())


@pytest.mark.parametrize("depth", [1, 3, 5])
@pytest.mark.parametrize("macro", [0, 2])
def test_bfloat16_gradients_are_close_to_float32s(depth, macro):
    block = expandable_block(macro, dummies=3, count=5000)
    y = torch.tensor(signal(block.characteristics), dtype=torch.float32)
    architecture = Architecture(block.width, depth)
    parameters, _ = initial(architecture, range(3))
    exact, rounded = (
        architecture.gradient(parameters, Rows(block, "cpu", dtype).batch(slice(None)), y)[0]
        for dtype in (torch.float32, torch.bfloat16)
    )
    assert torch.cosine_similarity(exact, rounded).min() > 0.99
    assert_close(rounded.norm(dim=1), exact.norm(dim=1), rtol=0.03, atol=0)


def test_networks_start_as_in_torch_nn():
    architecture = Architecture(features=100, depth=2)
    parameters, _ = initial(architecture, range(200))
    weights, gains, shifts, intercept = architecture.parts(parameters)
    for part, fan_in in zip([*weights, intercept], [100, 32, 16, 16], strict=True):
        limits = [float(limit) * fan_in**0.5 for limit in part.aminmax()]
        assert limits == pytest.approx([-1, 1], abs=0.1)
    assert torch.cat(gains, 1).eq(1).all() and torch.cat(shifts, 1).eq(0).all()


@pytest.mark.parametrize("depth", [1, 3])
def test_a_diverged_network_comes_back_as_nan_and_leaves_the_others_alone(depth):
    samples = sample(300, 1, np.float32), sample(100, 2, np.float32)
    sound = Recipe(member=0, l1=1e-4, learning_rate=0.01, epochs=4, patience=2)
    architecture = Architecture(FEATURES, depth)
    alone, _ = train(architecture, [sound], *samples, 100, SEED)
    recipes = [sound._replace(learning_rate=1e30), sound]
    both, best_epochs = train(architecture, recipes, *samples, 100, SEED)

    diverged, beside = forecasts(both, samples[1][0])
    assert diverged.isnan().all() and best_epochs[0] == 0
    assert_close(beside, forecasts(alone, samples[1][0])[0], rtol=0, atol=1e-4)


def expandable_block(macro, dummies, columns=3, count=50):
    rng = np.random.default_rng(0)
    month = np.sort(rng.choice(5, count, p=[0.02, 0.08, 0.1, 0.2, 0.6]))
    multipliers = np.c_[np.ones(5), rng.standard_normal((5, macro))].astype(np.float32)[month]
    industry = rng.integers(dummies + 1, size=count, dtype=np.int32)
    return Block(rng.random((count, columns), np.float32), multipliers, industry, dummies)


@pytest.mark.parametrize(
    ("macro", "dummies", "columns"), [(0, 0, 3), (2, 0, 3), (0, 3, 3), (2, 3, 3), (2, 3, 0)]
)
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_a_batchs_products_are_those_of_the_design(macro, dummies, columns, as_on_a_gpu):
    block, rng = expandable_block(macro, dummies, columns, count=300), np.random.default_rng(0)
    rows = Rows(block, "cpu")
    rows.by_month &= not as_on_a_gpu
    for wanted in slice(0, 280), torch.tensor([3, 17, 18, 299]), slice(290, 320):
        x, batch = torch.tensor(block.dense()[wanted]), rows.batch(wanted)
        weights, slope = (torch.tensor(rng.random((6, n), np.float32)) for n in x.shape[::-1])
        assert_close(batch.times(weights), weights @ x.T)
        assert_close(batch.gradient(slope), slope @ x, atol=1e-4, rtol=1e-5)


def test_a_step_reads_no_value_back_and_keeps_its_tensors(monkeypatch):
    """What a CUDA graph needs. Tensors on the meta device have no values to read."""
    monkeypatch.setitem(network_training.PASS_SIZE, "meta", 1000)
    rows = Rows(expandable_block(macro=2, dummies=3), "meta")
    architecture = Architecture(rows.width, depth=2)
    networks = Networks(architecture, *(part.to("meta") for part in initial(architecture, [0, 1])))
    y = torch.zeros(rows.count, device="meta")
    stack = Stack(networks, [Recipe(0, 1e-4, 0.01, 1, 1)] * 2, rows, y)
    before = dict(vars(stack))
    stack.step(torch.arange(10, device="meta"))
    assert all(value is before[name] for name, value in vars(stack).items())


@needs_cuda
@pytest.mark.parametrize("depth", range(1, 6))
def test_cuda_graphs_train_as_the_cpu_does(depth):
    # Batches of two lengths, and networks that leave in different epochs: each is a new graph.
    recipes = [Recipe(member, 1e-4, 0.01, epochs=2 + 2 * member, patience=2) for member in range(3)]
    results = []
    for device in "cpu", "cuda":
        samples = sample(1003, 1, device=device), sample(300, 2, device=device)
        networks, epochs = train(Architecture(FEATURES, depth), recipes, *samples, 200, SEED)
        results.append((forecasts(networks, samples[1][0]).cpu(), torch.tensor(epochs)))
    assert_close(*results, rtol=0, atol=1e-6)
