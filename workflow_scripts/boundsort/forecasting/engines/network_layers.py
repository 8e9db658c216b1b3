"""The arithmetic of many networks of one shape at once: forecasts, and the loss's gradient.

A network is one row of `parameters` and one row of batch-norm `statistics`. Activations are laid
out as networks by units by rows, so that the first layer of all networks is one matrix product
and batch norm runs over contiguous memory. Hidden layers have no bias: batch norm would remove it.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

WIDTHS = (32, 16, 8, 4, 2)
VARIANCE_FLOOR = 1e-5  # `eps` in torch.nn.BatchNorm1d
HAS_ONEDNN = hasattr(torch.ops.mkldnn, "_linear_pointwise")


class Parts(NamedTuple):
    """Views of `parameters`, each with the networks along its first axis."""

    weights: list[Tensor]  # outputs by inputs, for each hidden layer and then the output
    gains: list[Tensor]  # batch norm's, for each hidden layer
    shifts: list[Tensor]
    intercept: Tensor


class Architecture:
    """The shape that a stack's networks share."""

    def __init__(self, features: int, depth: int) -> None:
        self.widths = WIDTHS[:depth]
        self.shapes = [(out, into) for into, out in pairwise([features, *self.widths, 1])]
        self.weight_sizes = [out * into for out, into in self.shapes]
        self.sizes = [*self.weight_sizes, *self.widths, *self.widths, 1]

    def parts(self, parameters: Tensor) -> Parts:
        pieces = iter(parameters.split_with_sizes(self.sizes, dim=1))
        return Parts(
            weights=[next(pieces).view(-1, *shape) for shape in self.shapes],
            gains=[next(pieces) for _ in self.widths],
            shifts=[next(pieces) for _ in self.widths],
            intercept=next(pieces),
        )

    def initial(self, generators: list[np.random.Generator]) -> tuple[Tensor, Tensor]:
        """The parameters and statistics of one new network for each generator, as in torch.nn."""
        parameters = torch.zeros(len(generators), sum(self.sizes))
        parts = self.parts(parameters)
        fan_ins = [*(into for _, into in self.shapes), self.widths[-1]]
        for part, fan_in in zip([*parts.weights, parts.intercept], fan_ins, strict=True):
            draws = np.array([rng.uniform(-1, 1, part.shape[1:]) for rng in generators])
            part.copy_(torch.from_numpy(draws / fan_in**0.5))
        for gain in parts.gains:
            gain.fill_(1)
        statistics = torch.zeros(len(generators), 2, sum(self.widths))  # means, then variances
        statistics[:, 1] = 1
        return parameters, statistics

    def forecasts(
        self, parameters: Tensor, statistics: Tensor, chunks: Iterable[Tensor]
    ) -> Iterator[Tensor]:
        """For each chunk of rows by features, the networks' forecasts as networks by rows."""
        weights, gains, shifts, intercept = self.parts(parameters)
        # With its statistics fixed, batch norm is linear, and folds into the layer before it.
        layers = []
        for layer, moments in enumerate(statistics.split_with_sizes(self.widths, dim=2)):
            mean, variance = moments.unbind(1)
            scale = gains[layer] * (variance + VARIANCE_FLOOR).rsqrt()
            bias = shifts[layer] - scale * mean
            layers.append((weights[layer] * scale[:, :, None], bias[:, :, None]))
        for activation in chunks:
            for weight, bias in layers:
                activation = linear(weight, activation).add_(bias).relu_()
            yield linear(weights[-1], activation)[:, 0].add_(intercept)

    def gradient(self, parameters: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """The gradient of each network's MSE on one batch, and that batch's statistics."""
        weights, gains, shifts, intercept = self.parts(parameters)
        networks, rows = len(parameters), len(y)

        activations, norms = [x], []
        for weight, gain, shift in zip(weights, gains, shifts, strict=False):
            norms.append(BatchNorm(linear(weight, activations[-1]), gain))
            activations.append(norms[-1].forward(shift).relu_())
        forecast = linear(weights[-1], activations[-1]).add_(intercept[:, None])

        # `slope` is the loss's derivative by the values at hand, from the forecast back to x.
        slope = forecast.sub_(y).mul_(2 / rows)
        by_intercept = slope.sum(2)
        by_weights: list[Tensor] = []
        by_gains: list[Tensor] = []
        by_shifts: list[Tensor] = []
        for layer in reversed(range(len(norms))):
            weight, activation = weights[layer + 1], activations.pop()
            by_weights.insert(0, torch.bmm(slope, activation.mT))
            # From the single output this is an outer product, which `*` does faster than `@`.
            slope = weight.mT * slope if weight is weights[-1] else torch.bmm(weight.mT, slope)
            # Zero the slope where the ReLU was off.
            torch.ops.aten.threshold_backward.grad_input(slope, activation, 0, grad_input=slope)
            slope, by_gain, by_shift = norms[layer].backward(slope)
            by_gains.insert(0, by_gain)
            by_shifts.insert(0, by_shift)
        by_weights.insert(0, product(slope.view(-1, rows), x.T))

        pieces = [*by_weights, *by_gains, *by_shifts, by_intercept]
        means = torch.cat([norm.mean.view(networks, -1) for norm in norms], 1)
        variances = torch.cat([norm.variance.view(networks, -1) for norm in norms], 1)
        unbiased = variances * (rows / max(rows - 1, 1))  # as torch.nn keeps them
        gradient = torch.cat([piece.view(networks, -1) for piece in pieces], 1)
        return gradient, torch.stack([means, unbiased], 1)


class BatchNorm:
    """One layer's batch norm on one batch, with each unit of each network as its own channel.

    It uses torch's own kernels, except to find the statistics, at which they are slow on a CPU.
    """

    def __init__(self, values: Tensor, gain: Tensor) -> None:
        self.shape, rows = values.shape, values.shape[2]
        self.gain = gain.reshape(-1).contiguous()
        self.mean = values.mean(2, keepdim=True)
        self.centred = values.sub_(self.mean).view(1, -1, rows)
        self.variance = torch.linalg.vector_norm(self.centred, dim=(0, 2)).square_().div_(rows)
        self.zero = torch.zeros_like(self.variance)

    def forward(self, shift: Tensor) -> Tensor:
        shift = shift.reshape(-1).contiguous()
        normalised, _, _ = torch.native_batch_norm(
            self.centred, self.gain, shift, self.zero, self.variance, False, 0.0, VARIANCE_FLOOR
        )
        return normalised.view(self.shape)

    def backward(self, slope: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The loss's derivatives by the values, the gains and the shifts."""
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
        return by_values.view(self.shape), by_gain, by_shift


def linear(weight: Tensor, inputs: Tensor) -> Tensor:
    """Each network's weights times its own activations, or times the shared rows by features."""
    if inputs.dim() == 3:
        return torch.bmm(weight, inputs)
    return product(weight.flatten(0, 1), inputs).view(*weight.shape[:2], -1)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`. On AMD processors oneDNN is twice as fast as the MKL behind `@`."""
    if HAS_ONEDNN and left.is_cpu and left.dtype == torch.float32:
        return torch.ops.mkldnn._linear_pointwise.default(left, right, None, "none", [], "")
    return left @ right.T
