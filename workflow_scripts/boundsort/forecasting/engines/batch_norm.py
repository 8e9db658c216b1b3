"""Batch norm and then ReLU on one batch, forward and back. Each unit of each network is a channel.

Values are networks by units by rows, and are overwritten. A GPU uses torch's own kernels. On a CPU
those take longer than the layer's products, so there it is compiled loops.
"""

from typing import Any

import numpy as np
import torch
from numba import types
from numba.extending import overload
from torch import Tensor

from boundsort.forecasting.engines.compiled import regrouped
from boundsort.forecasting.engines.network_inputs import as_array

VARIANCE_FLOOR = 1e-5  # `eps` in torch.nn.BatchNorm1d


class OnGpu:
    def __init__(self, values: Tensor, gain: Tensor, shift: Tensor) -> None:
        self.gain = gain.reshape(-1).contiguous()
        self.mean = values.mean(2, keepdim=True)
        self.centred = values.sub_(self.mean).view(1, -1, values.shape[2])
        self.variance = torch.linalg.vector_norm(self.centred, dim=(0, 2)).square_()
        self.variance.div_(values.shape[2])
        self.zero, shift = torch.zeros_like(self.variance), shift.reshape(-1).contiguous()
        normalised, _, _ = torch.native_batch_norm(
            self.centred, self.gain, shift, self.zero, self.variance, False, 0.0, VARIANCE_FLOOR
        )
        self.activation = normalised.view(values.shape).relu_()

    def backward(self, slope: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The loss's derivatives by the values, the gains and the shifts."""
        # Zero the slope where the ReLU was off.
        torch.ops.aten.threshold_backward.grad_input(slope, self.activation, 0, grad_input=slope)
        by_values, by_gain, by_shift = torch.ops.aten.native_batch_norm_backward.default(
            slope.view_as(self.centred),
            self.centred,
            self.gain,
            running_mean=None,
            running_var=None,
            save_mean=self.zero,
            save_invstd=(self.variance + VARIANCE_FLOOR).rsqrt_(),
            train=True,
            eps=VARIANCE_FLOOR,
            output_mask=[True, True, True],
        )
        return by_values.view(slope.shape), by_gain, by_shift


class OnCpu:
    def __init__(self, values: Tensor, gain: Tensor, shift: Tensor) -> None:
        self.activation, self.values = torch.empty_like(values), _channels(values)
        self.numbers = np.empty((4, gain.numel()), gain.numpy().dtype)
        self.numbers[:2] = gain.numpy().ravel(), shift.numpy().ravel()
        _forward(self.values, self.numbers, _channels(self.activation))
        self.mean, self.variance = torch.from_numpy(self.numbers[2:])

    def backward(self, slope: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        sums = np.empty_like(self.numbers[:2])
        _backward(self.values, self.numbers, _channels(slope), sums)
        by_gain, by_shift = torch.from_numpy(sums)
        return slope, by_gain, by_shift


def rectified(values: Tensor, bias: Tensor) -> Tensor:
    """The same with fixed statistics, which the weights and this bias have taken in."""
    if not values.is_cpu:
        return values.add_(bias[:, :, None]).relu_()
    _rectify(_channels(values), bias.numpy().ravel())
    return values


def _channels(values: Tensor) -> np.ndarray:
    return as_array(values).reshape(-1, values.shape[2])


def _read(value: Any) -> Any:
    """In compiled code: a stored number. bfloat16 is the upper half of a float32."""


def _stored(value: Any, array: np.ndarray) -> Any:
    """In compiled code: a number as this array holds it."""


@overload(_read, strict=False)
def _read_as(value: Any) -> Any:
    if value == types.uint16:
        return lambda value: np.uint32(np.uint32(value) << 16).view(np.float32)
    return lambda value: value


@overload(_stored, strict=False)
def _stored_as(value: Any, array: Any) -> Any:
    if array.dtype == types.uint16:
        return lambda value, array: np.uint16(
            np.uint32(np.float32(value).view(np.uint32) + 0x8000) >> 16
        )
    return lambda value, array: value


@regrouped
def _forward(values: np.ndarray, numbers: np.ndarray, activation: np.ndarray) -> None:
    """`numbers` has each channel's gain and shift, and gets its mean and variance."""
    real, rows = numbers.dtype.type, values.shape[1]
    for channel in range(len(values)):
        own, out = values[channel], activation[channel]
        # Sums round one of the values keep their digits, however far the mean is from 0.
        first, total, squares = _read(own[0]), real(0), real(0)
        for row in range(rows):
            offset = _read(own[row]) - first
            total += offset
            squares += offset * offset
        mean, variance = real(first + total / rows), real(squares / rows - (total / rows) ** 2)
        numbers[2, channel], numbers[3, channel] = mean, variance
        scale = real(numbers[0, channel] / np.sqrt(variance + VARIANCE_FLOOR))
        shift = numbers[1, channel]
        for row in range(rows):
            value = (_read(own[row]) - mean) * scale + shift
            out[row] = _stored(real(0) if value < 0 else value, out)


@regrouped
def _backward(
    values: np.ndarray, numbers: np.ndarray, slopes: np.ndarray, sums: np.ndarray
) -> None:
    real, rows = numbers.dtype.type, values.shape[1]
    for channel in range(len(values)):
        own, slope = values[channel], slopes[channel]
        gain, shift, mean, variance = numbers[:, channel]
        inverse = real(1 / np.sqrt(variance + VARIANCE_FLOOR))
        scale, by_shift, by_centred = gain * inverse, real(0), real(0)
        for row in range(rows):
            centred = _read(own[row]) - mean
            passed = _read(slope[row]) * real(centred * scale + shift > 0)
            by_shift += passed
            by_centred += passed * centred
        sums[0, channel], sums[1, channel] = by_centred * inverse, by_shift
        level, tilt = real(by_shift / rows), real(by_centred * inverse * inverse / rows)
        for row in range(rows):
            centred = _read(own[row]) - mean
            passed = _read(slope[row]) * real(centred * scale + shift > 0)
            slope[row] = _stored(scale * (passed - level - tilt * centred), slope)


@regrouped
def _rectify(values: np.ndarray, bias: np.ndarray) -> None:
    zero = bias.dtype.type(0)
    for channel in range(len(values)):
        own, added = values[channel], bias[channel]
        for row in range(len(own)):
            value = _read(own[row]) + added
            own[row] = _stored(zero if value < 0 else value, own)
