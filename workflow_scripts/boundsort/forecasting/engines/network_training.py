"""Train a stack of networks together: one order of batches, and each network's own early stop."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from boundsort.forecasting.engines.network_inputs import Rows
from boundsort.forecasting.engines.network_layers import Architecture

# torch.optim.Adam's and torch.nn.BatchNorm1d's defaults.
ADAM_BETAS, ADAM_EPSILON = (0.9, 0.999), 1e-8
STATISTICS_MOMENTUM = 0.1

# Networks times rows in one pass: within the cache on a CPU, and about 1 GB on a GPU.
PASS_SIZE = {"cpu": 50_000, "cuda": 1_000_000}
CHUNK_VALUES = {"cpu": 4_000_000, "cuda": 32_000_000}  # of expanded features, when forecasting


class Recipe(NamedTuple):
    """What sets one network of a stack apart."""

    member: int  # its place among a grid point's seeds, which decides its initial weights
    l1: float
    learning_rate: float
    epochs: int
    patience: int


class Networks(NamedTuple):
    architecture: Architecture
    parameters: Tensor
    statistics: Tensor

    def take(self, which: list[int]) -> "Networks":
        return Networks(self.architecture, self.parameters[which], self.statistics[which])

    def forecasts(self, rows: Rows) -> Iterator[tuple[slice, Tensor]]:
        """Chunk by chunk, which rows, and their forecasts as networks by rows."""
        size = min(
            PASS_SIZE[rows.device] // len(self.parameters), CHUNK_VALUES[rows.device] // rows.width
        )
        frozen = self.architecture.frozen(*self[1:], rows.characteristics.dtype)
        for start in range(0, rows.count, size := max(size, 64)):
            place = slice(start, start + size)
            yield place, frozen.rest(frozen.first(rows.batch(place)))

    def mse(self, rows: Rows, y: Tensor) -> Tensor:
        total = torch.zeros(len(self.parameters), dtype=torch.float64, device=rows.device)
        for place, forecasts in self.forecasts(rows):
            total += forecasts.sub_(y[place]).square_().sum(1)
        return total / rows.count


class Stack:
    """The networks that are still training, with Adam's state. A step changes it in place."""

    def __init__(self, networks: Networks, recipes: list[Recipe], rows: Rows, y: Tensor) -> None:
        self.networks, self.rows, self.y = networks, rows, y
        column = networks.parameters.new_tensor
        self.l1 = column([[recipe.l1] for recipe in recipes])
        self.learning_rate = column([[recipe.learning_rate] for recipe in recipes])
        self.mean_gradient = torch.zeros_like(networks.parameters)
        self.mean_square = torch.zeros_like(networks.parameters)
        # A tensor, since a CUDA graph would replay a Python number unchanged.
        self.steps = torch.zeros((), dtype=torch.float64, device=rows.device)

    def keep(self, which: list[int]) -> None:
        self.networks = self.networks.take(which)
        self.l1, self.learning_rate = self.l1[which], self.learning_rate[which]
        self.mean_gradient, self.mean_square = self.mean_gradient[which], self.mean_square[which]

    def step(self, batch: Tensor) -> None:
        """One step of Adam on the MSE of these rows plus the L1 penalty."""
        architecture, parameters, statistics = self.networks
        if batch.is_cpu:
            batch = torch.from_numpy(np.sort(batch.numpy()))
        x, y = self.rows.batch(batch), self.y.index_select(0, batch)
        groups = parameters.split(max(1, PASS_SIZE[self.rows.device] // len(batch)))
        passes = [architecture.gradient(group, x, y) for group in groups]
        gradient, batch_statistics = map(torch.cat, zip(*passes, strict=True))
        statistics.lerp_(batch_statistics, STATISTICS_MOMENTUM)
        weights = slice(sum(architecture.weight_sizes))
        gradient[:, weights].addcmul_(parameters[:, weights].sign(), self.l1)

        first, second = ADAM_BETAS
        self.steps += 1
        self.mean_gradient.lerp_(gradient, 1 - first)
        self.mean_square.lerp_(gradient.square_(), 1 - second)
        spread = (self.mean_square / (1 - second**self.steps)).sqrt_().add_(ADAM_EPSILON)
        rate = self.learning_rate / (1 - first**self.steps)
        parameters.addcdiv_(self.mean_gradient * rate, spread, value=-1)

    def stepper(self) -> Callable[[Tensor], None]:
        """`step`, in the device's fastest form. It holds until the next `keep`."""
        return GraphedStep(self.step) if self.rows.device == "cuda" else self.step


class GraphedStep:
    """A step replayed as a CUDA graph: its many small kernels are slower to launch than to run."""

    def __init__(self, step: Callable[[Tensor], None]) -> None:
        self.step = step
        self.graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}  # by the batch's length

    def __call__(self, batch: Tensor) -> None:
        if len(batch) in self.graphs:
            graph, recorded_batch = self.graphs[len(batch)]
            recorded_batch.copy_(batch)
            graph.replay()
            return
        # Capture runs nothing, but needs a warm-up on a side stream. That is this batch's step.
        graph, recorded_batch, side = torch.cuda.CUDAGraph(), batch.clone(), side_stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self.step(recorded_batch)
        torch.cuda.current_stream().wait_stream(side)
        with torch.cuda.graph(graph, stream=side):
            self.step(recorded_batch)
        self.graphs[len(batch)] = graph, recorded_batch


@cache
def side_stream() -> torch.cuda.Stream:
    """One for the process, since each stream holds GPU memory of its own."""
    return torch.cuda.Stream()


@torch.inference_mode()
def train(
    architecture: Architecture,
    recipes: list[Recipe],
    training: tuple[Rows, Tensor],
    validation: tuple[Rows, Tensor],
    batch_size: int,
    seed: int,
) -> tuple[Networks, list[int]]:
    """Each recipe's network as it was after its best epoch, and that epoch, counted from 1.

    A network that never had a finite validation loss comes back as NaN.
    """
    rows, y = training
    generators = [np.random.default_rng([seed, recipe.member]) for recipe in recipes]
    initial = [part.to(y) for part in architecture.initial(generators)]
    stack = Stack(Networks(architecture, *initial), recipes, rows, y)
    best = Networks(architecture, *(torch.full_like(part, torch.nan) for part in initial))
    best_loss, best_epoch = [np.inf] * len(recipes), [0] * len(recipes)

    shuffler = torch.Generator().manual_seed(seed)
    active, epoch, step = list(range(len(recipes))), 0, stack.stepper()
    while active:
        epoch += 1
        order = torch.randperm(rows.count, generator=shuffler).to(rows.device)
        for batch in order.tensor_split(-(-rows.count // batch_size)):
            step(batch)
        losses, going_on = stack.networks.mse(*validation).tolist(), []
        for place, (network, loss) in enumerate(zip(active, losses, strict=True)):
            if loss < best_loss[network]:
                best_loss[network], best_epoch[network] = loss, epoch
                best.parameters[network] = stack.networks.parameters[place]
                best.statistics[network] = stack.networks.statistics[place]
            if epoch < min(
                recipes[network].epochs, best_epoch[network] + recipes[network].patience
            ):
                going_on.append(place)
        if len(going_on) < len(active):
            stack.keep(going_on)
            active, step = [active[place] for place in going_on], stack.stepper()
    return best, best_epoch
