"""The arithmetic of many networks of one shape at once: forecasts, and the loss's gradient.

A network is one row of `parameters` and one row of batch-norm `statistics`. Activations are laid
out as networks by units by rows, so that the first layer of all networks is one matrix product
and batch norm runs over contiguous memory. Hidden layers have no bias: batch norm would remove it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from boundsort.forecasting.engines.batch_norm import VARIANCE_FLOOR, OnCpu, OnGpu, rectified
from boundsort.forecasting.engines.network_inputs import Batch

WIDTHS = (32, 16, 8, 4, 2)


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

    def frozen(self, parameters: Tensor, statistics: Tensor, dtype: torch.dtype) -> "Frozen":
        """With its statistics fixed, batch norm is linear, and folds into the layer before it."""
        weights, gains, shifts, intercept = self.parts(parameters)
        biases = []
        for layer, moments in enumerate(statistics.split_with_sizes(self.widths, dim=2)):
            mean, variance = moments.unbind(1)
            scale = gains[layer] * (variance + VARIANCE_FLOOR).rsqrt()
            weights[layer] = weights[layer] * scale[:, :, None]
            biases.append(shifts[layer] - scale * mean)
        return Frozen([weight.to(dtype) for weight in weights], biases, intercept)

    def gradient(self, parameters: Tensor, x: Batch, y: Tensor) -> tuple[Tensor, Tensor]:
        """The gradient of each network's MSE on one batch, and that batch's statistics."""
        weights, gains, shifts, intercept = self.parts(parameters)
        weights = [weight.to(x.dtype) for weight in weights]
        networks, rows = len(parameters), len(y)

        values, norms = first_layer(weights[0], x), []
        for weight, gain, shift in zip(weights[1:], gains, shifts, strict=True):
            norms.append((OnCpu if values.is_cpu else OnGpu)(values, gain, shift))
            values = torch.bmm(weight, norms[-1].activation)

        # `slope` is the loss's derivative by the values at hand, from the forecast back to x.
        slope = (values + intercept[:, None]).sub_(y).mul_(2 / rows)
        by_intercept, slope = slope.sum(2), slope.to(x.dtype)
        by_weights: list[Tensor] = []
        by_gains: list[Tensor] = []
        by_shifts: list[Tensor] = []
        for weight, norm in zip(weights[:0:-1], norms[::-1], strict=True):
            by_weights.insert(0, torch.bmm(slope, norm.activation.mT))
            slope, by_gain, by_shift = norm.backward(torch.bmm(weight.mT, slope))
            by_gains.insert(0, by_gain)
            by_shifts.insert(0, by_shift)
        by_weights.insert(0, x.gradient(slope.view(-1, rows)))

        pieces = [*by_weights, *by_gains, *by_shifts, by_intercept]
        means = torch.cat([norm.mean.view(networks, -1) for norm in norms], 1)
        variances = torch.cat([norm.variance.view(networks, -1) for norm in norms], 1)
        unbiased = variances * (rows / max(rows - 1, 1))  # as torch.nn keeps them
        gradient = torch.cat([piece.view(networks, -1).to(y.dtype) for piece in pieces], 1)
        return gradient, torch.stack([means, unbiased], 1)


class Frozen(NamedTuple):
    """Networks that only forecast."""

    weights: list[Tensor]
    biases: list[Tensor]
    intercept: Tensor

    def first(self, x: Batch) -> Tensor:
        return first_layer(self.weights[0], x)

    def rest(self, values: Tensor) -> Tensor:
        """From the first layer's products, which it overwrites, to networks by rows."""
        for bias, weight in zip(self.biases, self.weights[1:], strict=True):
            values = torch.bmm(weight, rectified(values, bias))
        return values[:, 0] + self.intercept


def first_layer(weight: Tensor, x: Batch) -> Tensor:
    """One product for all the networks, since they share their rows."""
    return x.times(weight.flatten(0, 1)).view(*weight.shape[:2], -1)
