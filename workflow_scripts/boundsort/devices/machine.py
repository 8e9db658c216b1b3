"""The cores and memory that we may use: those of the allocation or the container, not the host."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import loky
import psutil

MB = 2**20


@cache
def cores() -> int:
    """loky heeds the affinity mask and a container's quota."""
    return min(loky.cpu_count(), _from_slurm("CPUS_ON_NODE") or loky.cpu_count())


@cache
def memory_mb(root: Path = Path("/")) -> int:
    allocated = _from_slurm("MEM_PER_NODE") or _from_slurm("MEM_PER_CPU") * _from_slurm(
        "CPUS_ON_NODE"
    )
    limits = [psutil.virtual_memory().total // MB, allocated, *_group_limits_mb(root)]
    return min(filter(None, limits))


def _from_slurm(name: str) -> int:
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdigit() else 0


def _group_limits_mb(root: Path) -> Iterator[int]:
    """Those of this process's control group, of either version, and of every group above it."""
    lines = []
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # it may be absent, or say "max"
                    yield (
                        int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())
                        // MB
                    )
