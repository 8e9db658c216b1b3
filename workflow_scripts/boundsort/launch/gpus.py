"""Which fits go to a GPU, and to which. No more share one than its memory holds."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from boundsort.devices.driver import Card, NoGpuError, visible_cards
from boundsort.devices.trial import try_out
from boundsort.errors import InputError
from boundsort.launch.workers import Workers, in_own_worker
from boundsort.study.models import family_of


@dataclass
class Gpu:
    card: Card
    # Its workers are its own. There are never more than `places`, as an idle one keeps some memory.
    workers: Workers
    places: int = 0
    busy: int = 0
    serves: set[str] = field(default_factory=set)  # modules that passed their trial on it


class Gpus:
    def __init__(self, setting: str) -> None:
        self.setting = setting
        self.all: list[Gpu] = []
        self.lines: list[str] | None = None  # what was settled, for the user
        self._turn = threading.Condition()

    def settle(self, needs_mb: Mapping[str, float]) -> list[str]:
        """Try each library that these models use on each card, once. Stop if `cuda` must fail."""
        with self._turn:
            if self.lines is None:
                self.lines = (
                    list(self._settle(needs_mb)) if needs_mb and self.setting != "cpu" else []
                )
            return self.lines

    def _settle(self, needs_mb: Mapping[str, float]) -> Iterator[str]:
        try:
            cards = in_own_worker(visible_cards)
        except (NoGpuError, BrokenExecutor) as error:
            yield self._on_cpu(list(needs_mb), _cause(error))
            return
        self.all = [Gpu(card, Workers(threads=1, gpu=card.address)) for card in cards]
        families: dict[str, list[str]] = {}
        for model in needs_mb:
            families.setdefault(family_of(model).module, []).append(model)
        for models in families.values():
            need = max(map(needs_mb.__getitem__, models))
            causes = [self._try(gpu, models[-1], need) for gpu in self.all]
            if all(causes):
                yield self._on_cpu(models, causes[0])
                continue
            for gpu, cause in zip(self.all, causes, strict=True):
                where = f"GPU {gpu.card.address} ({gpu.card.name})"
                yield f"{', '.join(models)}: " + (
                    f"not on {where}, as {cause}."
                    if cause
                    else f"on {where}, which agrees with the CPU."
                )
        for gpu in self.all:
            if gpu.places:
                yield f"GPU {gpu.card.address} has memory for {gpu.places} at a time."

    def _try(self, gpu: Gpu, model: str, need_mb: float) -> str:
        """Why this card cannot serve the model, if it cannot."""
        try:
            free_mb = in_own_worker(try_out, model, gpu.card, gpu=gpu.card.address)
        except (NoGpuError, BrokenExecutor) as error:
            return _cause(error)
        if not (places := int(free_mb // need_mb)):
            return (
                f"a fit needs about {need_mb / 1024:.1f} GB, and the {gpu.card.name} has "
                f"{free_mb / 1024:.1f} GB free. Free some, or use a larger card"
            )
        gpu.places = min(places, gpu.places or places)
        gpu.serves.add(family_of(model).module)
        return ""

    def _on_cpu(self, models: list[str], cause: str) -> str:
        if self.setting == "cuda":
            raise InputError(f"device is cuda, but {cause}. Or set `device: cpu`.")
        return f"{', '.join(models)}: on the CPU, as {cause.rpartition('. ')[0]}."

    @contextmanager
    def place(self, model: str) -> Iterator[Workers | None]:
        """Wait for room on the emptiest GPU that serves this model. None stands for the CPU."""
        able = [gpu for gpu in self.all if family_of(model).module in gpu.serves]
        if not able:
            yield None
            return
        with self._turn:
            self._turn.wait_for(lambda: any(gpu.busy < gpu.places for gpu in able))
            gpu = min((gpu for gpu in able if gpu.busy < gpu.places), key=lambda gpu: gpu.busy)
            gpu.busy += 1
        try:
            yield gpu.workers
        finally:
            with self._turn:
                gpu.busy -= 1
                self._turn.notify_all()

    def stop(self) -> None:
        for gpu in self.all:
            gpu.workers.stop()


def _cause(error: Exception) -> str:
    crashed = "a trial of the GPU crashed its process. Run nvidia-smi to check the driver"
    return crashed if isinstance(error, BrokenExecutor) else str(error)
