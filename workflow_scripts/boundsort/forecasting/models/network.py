"""`nn1` to `nn5`: every seed of every grid point, trained at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.network_layers import Architecture
from boundsort.forecasting.engines.network_training import Networks, Recipe, Rows, train
from boundsort.forecasting.task import Candidate, Predictor, Sample, Task, grid_points


def has_cuda() -> bool:
    return torch.cuda.is_available()


def candidates(task: Task) -> Iterator[Candidate]:
    torch.set_num_threads(1)  # sums, and so results, would otherwise depend on the cores
    # Once it has freed a block this large, Linux's allocator reuses smaller ones (see mallopt's
    # manual). Until then each batch asks the system for new pages, which costs more than its sums.
    np.empty(31 * 2**20, np.uint8)
    yield from search(task)
    if task.device == "cuda":
        torch.cuda.empty_cache()  # leave the memory to the other jobs on this GPU


def search(task: Task) -> Iterator[Candidate]:
    architecture = Architecture(task.train.design.width, depth=int(task.name.removeprefix("nn")))
    training, validation = (load(sample, task.device) for sample in (task.train, task.validation))
    # The networks of a stack share their batches, so each batch size is a stack of its own.
    for batch_size in dict.fromkeys(task.grid["batch_size"]):
        points = [point for point in grid_points(task.grid) if point["batch_size"] == batch_size]
        recipes = list(dict.fromkeys(recipe for point in points for recipe in ensemble(point)))
        networks, epochs = train(architecture, recipes, training, validation, batch_size, task.seed)
        for point in points:
            members = [recipes.index(recipe) for recipe in ensemble(point)]
            chosen = networks.take(members)
            errors = mean_forecast(chosen, validation[0]) - task.validation.y
            details = {"best_epochs": [epochs[member] for member in members]}
            arrays = (part.cpu().numpy() for part in (chosen.parameters, chosen.statistics))
            fitted = Fitted(len(architecture.widths), *arrays)
            yield Candidate(point, float(np.mean(errors**2)), fitted, details)


def load(sample: Sample, device: str) -> tuple[Rows, Tensor]:
    return Rows(sample.block(), device), torch.tensor(sample.y, dtype=torch.float32, device=device)


def ensemble(point: dict[str, Any]) -> list[Recipe]:
    settings = point["l1"], point["learning_rate"], point["epochs"], point["patience"]
    return [Recipe(member, *settings) for member in range(point["seeds"])]


def mean_forecast(networks: Networks, rows: Rows) -> np.ndarray:
    means = [forecasts.mean(0, dtype=torch.float64) for _, forecasts in networks.forecasts(rows)]
    return torch.cat(means).cpu().numpy()


@dataclass(frozen=True)
class Fitted(Predictor):
    """An ensemble. It forecasts on the CPU, wherever it was trained."""

    depth: int
    parameters: np.ndarray
    statistics: np.ndarray

    def __call__(self, block: Block) -> np.ndarray:
        tensors = map(torch.tensor, (self.parameters, self.statistics))
        networks = Networks(Architecture(block.width, self.depth), *tensors)
        return mean_forecast(networks, Rows(block, "cpu"))
