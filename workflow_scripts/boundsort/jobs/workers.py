"""Warm worker processes, one for each running job.

Starting Python and its libraries takes longer than most jobs, so a worker serves many. It is a
process and not a thread so that jobs share no random state, and a crash fails one job alone.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

THREAD_LIMITS = ["OMP", "OPENBLAS", "MKL"]


def _set_up(parent: int) -> None:
    """End this worker with its parent, even one that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()


class Workers:
    def __init__(self, threads: int) -> None:
        self.environment = {f"{library}_NUM_THREADS": str(threads) for library in THREAD_LIMITS}
        # loky would take a loaded library or a mapped panel for a leak, and restart the worker.
        self.environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
        self.all: list[ProcessPoolExecutor] = []
        self.idle: list[ProcessPoolExecutor] = []
        self.lock = threading.RLock()
        self.stopped = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self.lock:
            if self.stopped:
                raise BrokenProcessPool("The run is stopping.")
            worker = self.idle.pop() if self.idle else self._start()
            future = worker.submit(function, *arguments)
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
