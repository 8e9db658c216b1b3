"""Where trees and networks run. Deciding imports neither torch nor XGBoost."""

import ctypes
import os
from collections.abc import Callable
from functools import cache

from boundsort.errors import InputError


@cache
def gpu_is_visible() -> bool:
    """Ask NVIDIA's driver, which honours CUDA_VISIBLE_DEVICES."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0


def resolve_device(setting: str, library_has_cuda: Callable[[], bool] = lambda: True) -> str:
    """Turn the `device` setting into "cpu" or "cuda". Only `auto` may settle for the CPU."""
    if setting == "cpu":
        return "cpu"
    if not gpu_is_visible():
        problem = "no NVIDIA GPU is visible on this machine. Run on one that has one"
    elif not library_has_cuda():
        problem = "the installed XGBoost or PyTorch cannot use this GPU. Install their CUDA builds"
    else:
        return "cuda"
    if setting == "cuda":
        raise InputError(f"device is cuda, but {problem}, or set `device: cpu`.")
    return "cpu"
