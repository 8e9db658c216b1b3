"""The wall time and peak memory of a command, with all the processes that it starts."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    peak_gb: float  # of all the processes together
    largest_gb: float  # resident in any one of them


def snakemake(study: Path, *arguments: Any, cores: int = 2, root: Path = ROOT) -> list[Any]:
    command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", root / "Snakefile"]
    return [*command, "--cores", str(cores), "--configfile", study]


def measure(
    command: list[Any], log: Path, environment: dict[str, str] | None = None, fails: bool = False
) -> Cost:
    peak, largest, finished = 0, 0, threading.Event()

    def watch() -> None:
        nonlocal peak, largest
        pause = 0.25
        while not finished.wait(pause):
            began = time.thread_time()
            with suppress(psutil.Error):  # a process may end while it is being read
                tree = [process, *process.children(recursive=True)]
                sizes = [member.memory_full_info() for member in tree]
                # The proportional size, where there is one, counts shared pages once.
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
                largest = max(largest, *(size.rss for size in sizes))
            # Reading the sizes is work too, and more of it for the larger side of a comparison.
            pause = max(0.25, 50 * (time.thread_time() - began))

    started = time.perf_counter()
    with log.open("w") as output:
        process = psutil.Popen(command, env=environment, stdout=output, stderr=subprocess.STDOUT)
        threading.Thread(target=watch, daemon=True).start()
        status = process.wait()
    finished.set()
    if bool(status) != fails:
        sys.exit(f"{' '.join(map(str, command))} gave {status}:\n{log.read_text()[-3000:]}")
    return Cost(time.perf_counter() - started, peak / 1e9, largest / 1e9)
