"""Warm worker processes, one for each running job.

Starting Python and its libraries takes longer than most jobs, so a worker serves many. It is a
process and not a thread so that jobs share no random state, and a crash fails one job alone.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from boundsort.devices import machine


def _set_up(parent: int) -> None:
    """End this worker with its parent, even one that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(10_000)  # loading a library otherwise starts many searches for garbage
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _safe_path() -> Iterator[None]:
    """A Python started in this block takes no file in the working folder for one of its modules."""
    added = "PYTHONSAFEPATH" not in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if added:
            del os.environ["PYTHONSAFEPATH"]


def in_own_worker(function: Callable[..., Any], *arguments: Any, gpu: str | None = None) -> Any:
    """Call it in a process whose memory and imports end with the call."""
    workers = Workers(machine.cores(), gpu)
    try:
        return workers.call(function, *arguments)
    finally:
        workers.stop()


class Workers:
    def __init__(self, threads: int, gpu: str | None = None) -> None:
        self.environment = {"OMP_NUM_THREADS": str(threads)}
        # A month's matrices are small, and threads that wait for the next keep their cores busy.
        self.environment |= {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
        # loky would take a loaded library or a mapped panel for a leak, and restart the worker.
        self.environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
        # So that a custom model's sets have one order in every run.
        self.environment["PYTHONHASHSEED"] = "0"
        # Large pages, where Linux's allocator has them, make a network's fit faster.
        self.environment["GLIBC_TUNABLES"] = os.getenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
        if gpu is not None:
            self.environment["CUDA_VISIBLE_DEVICES"] = gpu
        self.all: list[ProcessPoolExecutor] = []
        self.idle: list[ProcessPoolExecutor] = []
        self.lock = threading.RLock()
        self.stopped = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self.lock:
            if self.stopped:
                raise BrokenProcessPool("The run is stopping.")
            if self.idle:
                future = (worker := self.idle.pop()).submit(function, *arguments)
            else:
                with _safe_path():
                    future = (worker := self._start()).submit(function, *arguments)
        if not isinstance(future.exception(), BrokenProcessPool):
            self.idle.append(worker)
        return future.result()

    def _start(self) -> ProcessPoolExecutor:
        set_up = {"initializer": _set_up, "initargs": (os.getpid(),)}
        self.all.append(ProcessPoolExecutor(1, env=self.environment, **set_up))
        return self.all[-1]

    def stop(self) -> None:
        """End every worker at once, busy or not."""
        with self.lock:
            self.stopped = True
            for worker in self.all:
                worker.shutdown(kill_workers=True)
