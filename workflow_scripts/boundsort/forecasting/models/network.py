"""`nn1` to `nn5`: every seed of every grid point, trained at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.network_inputs import Rows
from boundsort.forecasting.engines.network_layers import Architecture
from boundsort.forecasting.engines.network_training import Networks, Recipe, train
from boundsort.forecasting.task import Candidate, CudaBuild, Predictor, Sample, Task, grid_points

CACHED = 20_000  # networks times rows
# For comparing a GPU with the CPU. Its networks stop apart, and its batches have two lengths.
TRIAL_MODEL = "nn2"
TRIAL = {"l1": 1e-5, "learning_rate": 0.01, "seeds": 2, "epochs": [2, 3], "batch_size": 350}


def cuda_build() -> CudaBuild:
    version = int(torch.version.cuda.partition(".")[0]) if torch.version.cuda else None
    cards = (int(re.sub(r"\D", "", name)) for name in torch.cuda.get_arch_list())
    return CudaBuild(f"PyTorch {torch.__version__}", version, divmod(min(cards, default=0), 10))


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
    dtype = training_type(task.device)
    training, validation = (
        load(each, task.device, dtype) for each in (task.train, task.validation)
    )
    scored = Rows(task.validation.block(), task.device)  # as the saved model will forecast
    # The networks of a stack share their batches, so each batch size is a stack of its own.
    for batch_size in dict.fromkeys(task.grid["batch_size"]):
        points = [point for point in grid_points(task.grid) if point["batch_size"] == batch_size]
        recipes = list(dict.fromkeys(recipe for point in points for recipe in ensemble(point)))
        networks, epochs = train(architecture, recipes, training, validation, batch_size, task.seed)
        for point in points:
            members = [recipes.index(recipe) for recipe in ensemble(point)]
            chosen = networks.take(members)
            errors = mean_forecast(chosen, scored) - task.validation.y
            details = {"best_epochs": [epochs[member] for member in members]}
            arrays = (part.cpu().numpy() for part in (chosen.parameters, chosen.statistics))
            fitted = Fitted(len(architecture.widths), *arrays)
            yield Candidate(point, float(np.mean(errors**2)), fitted, details)


def training_type(device: str) -> torch.dtype:
    """Products take half the time in bfloat16, on a CPU that has it. Weights stay in float32."""
    native = (
        torch.cpu.get_capabilities().get("avx512_bf16") and torch.backends.mkldnn.is_available()
    )
    return torch.bfloat16 if device == "cpu" and native else torch.float32


def load(sample: Sample, device: str, dtype: torch.dtype) -> tuple[Rows, Tensor]:
    y = torch.tensor(sample.y, dtype=torch.float32, device=device)
    return Rows(sample.block(), device, dtype), y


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

    def _networks(self, block: Block) -> Networks:
        tensors = map(torch.from_numpy, (self.parameters, self.statistics))
        return Networks(Architecture(block.width, self.depth), *tensors)

    def __call__(self, block: Block) -> np.ndarray:
        return mean_forecast(self._networks(block), Rows(block, "cpu"))

    @torch.inference_mode()
    def changes(self, block: Block) -> np.ndarray:
        """The first layer is worked out once, and each characteristic's part is taken from it."""
        architecture, parameters, statistics = self._networks(block)
        frozen, rows = (
            architecture.frozen(parameters, statistics, torch.float32),
            Rows(block, "cpu"),
        )
        multipliers, x = rows.multipliers[0], rows.characteristics.T.contiguous()
        weights = frozen.weights[0][:, :, : len(multipliers) * len(x)].unflatten(
            2, (len(multipliers), len(x))
        )
        summed = torch.einsum("nusc,s->cnu", weights, multipliers).contiguous()[..., None]
        changes, step = torch.empty(x.shape), max(64, CACHED // len(self.parameters))
        for start in range(0, rows.count, step):
            first = frozen.first(rows.batch(place := slice(start, start + step)))
            whole = frozen.rest(first.clone())
            for weight, ranks, change in zip(summed, x, changes, strict=True):
                without = frozen.rest(torch.addcmul(first, weight, ranks[place], value=-1))
                change[place] = without.sub_(whole).mean(0)
        return changes.numpy()
