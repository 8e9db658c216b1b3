"""Ask NVIDIA's driver what it shows. This needs neither torch nor XGBoost."""

import ctypes
import os
from typing import Any, NamedTuple

NO_DEVICE = 100  # of the driver's error codes
MAJOR, MINOR = 75, 76  # its names for the two parts of a compute capability
NONE_VISIBLE = "no NVIDIA GPU is visible here. Run on a machine, or in an allocation, that has one"


class Card(NamedTuple):
    address: str  # as CUDA_VISIBLE_DEVICES names it
    name: str
    capability: tuple[int, int]
    cuda: int  # the latest major version of CUDA that its driver runs


class NoGpuError(Exception):
    """Its text is a cause and a remedy."""


def _call(function: str, *arguments: Any) -> None:
    try:
        status = getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments)
    except OSError:
        raise NoGpuError("this machine has no NVIDIA driver. Run on one with a GPU") from None
    except AttributeError:
        raise NoGpuError(f"the NVIDIA driver lacks {function}. Update it") from None
    if status == NO_DEVICE:
        raise NoGpuError(NONE_VISIBLE)
    if status:
        raise NoGpuError(
            f"the NVIDIA driver fails in {function}, with error {status}. Run nvidia-smi to see why"
        )


def _number(function: str, *arguments: Any) -> int:
    value = ctypes.c_int()
    _call(function, ctypes.byref(value), *arguments)
    return value.value


def visible_cards() -> list[Card]:
    _call("cuInit", 0)
    if not (count := _number("cuDeviceGetCount")):
        raise NoGpuError(NONE_VISIBLE)
    listed = os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(count)))
    cards, cuda = [], _number("cuDriverGetVersion") // 1000
    for place, address in enumerate(listed.split(",")[:count]):
        device, name = _number("cuDeviceGet", place), ctypes.create_string_buffer(100)
        _call("cuDeviceGetName", name, len(name), device)
        major, minor = (_number("cuDeviceGetAttribute", part, device) for part in (MAJOR, MINOR))
        cards.append(Card(address.strip(), name.value.decode(), (major, minor), cuda))
    return cards


def free_mb() -> int:
    """Of the first visible card. Asking takes some of it, so ask in a process that then ends."""
    _call("cuInit", 0)
    context, free, total = ctypes.c_void_p(), ctypes.c_size_t(), ctypes.c_size_t()
    _call("cuDevicePrimaryCtxRetain", ctypes.byref(context), _number("cuDeviceGet", 0))
    _call("cuCtxSetCurrent", context)
    _call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    return free.value // 2**20
