"""What the first layer of a stack of networks is given, and its products with the weights."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.compiled import exact

HAS_ONEDNN = hasattr(torch.ops.mkldnn, "_linear_pointwise")
TILE_SIZES = np.array([8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024])
TILE_COST = 16  # of forming one tile's weights, counted in rows


class Rows:
    """A block of the design matrix on a device, expanded only a batch at a time."""

    def __init__(self, block: Block, device: str, dtype: torch.dtype | None = None) -> None:
        self.device, self.count, self.width = device, len(block.industry), block.width
        self.characteristics = torch.as_tensor(block.characteristics).to(device, dtype)
        self.multipliers = torch.as_tensor(block.multipliers).to(device, dtype)
        self.industry = torch.as_tensor(block.industry, device=device)
        self.dummies = torch.arange(block.dummies, device=device)
        self.by_month = (
            device == "cpu"
            and min(block.characteristics.shape[1], block.multipliers.shape[1] - 1) > 0
        )

    @cached_property
    def month(self) -> np.ndarray:
        """Numbers each run of rows that have the same multipliers."""
        changes = (self.multipliers[1:] != self.multipliers[:-1]).any(1)
        return np.append(0, changes.numpy().cumsum())

    def batch(self, rows: Tensor | slice) -> "Batch":
        """On a CPU, the rows must ascend."""

        def take(values: Tensor) -> Tensor:
            return values[rows] if isinstance(rows, slice) else values.index_select(0, rows)

        x = take(self.characteristics)
        if x.shape[1] == self.width:
            return Dense(x)
        multipliers, dummies = take(self.multipliers), take(self.industry)[:, None] == self.dummies
        if self.by_month:
            month = take(torch.from_numpy(self.month)).numpy()
            return Monthly(x, multipliers, month, dummies.to(x.dtype))
        products = (multipliers[:, :, None] * x[:, None]).flatten(1)
        return Dense(torch.cat([products, dummies.to(x.dtype)], 1))


class Dense:
    def __init__(self, x: Tensor) -> None:
        self.x, self.dtype = x, x.dtype

    def times(self, weights: Tensor) -> Tensor:
        """From units by columns to units by rows."""
        return product(weights, self.x)

    def gradient(self, slope: Tensor) -> Tensor:
        """From units by rows to units by columns."""
        return product(slope, self.x.T)


class Monthly:
    """`Dense` for macro products, which it never forms.

    A month's stocks have the same multipliers, so their weights on a characteristic and on its
    products add up to one. Each month's rows are cut into tiles of one size, padded with zeros.
    """

    def __init__(self, x: Tensor, multipliers: Tensor, month: np.ndarray, dummies: Tensor) -> None:
        firsts = np.flatnonzero(np.diff(month, prepend=-1))
        sizes = np.diff(firsts, append=len(month))
        tiles = -(-sizes // TILE_SIZES[:, None])
        size = TILE_SIZES[(tiles.sum(axis=1) * (TILE_SIZES + TILE_COST)).argmin()]
        place = np.arange(len(month)) - firsts.repeat(sizes)
        self.starts = np.append(np.flatnonzero(place % size == 0), len(month))
        tile = np.cumsum(place % size == 0) - 1

        padded = x.new_zeros((len(self.starts) - 1) * size, x.shape[1])
        padded.index_copy_(0, torch.from_numpy(tile * size + place % size), x)
        self.tiles, self.dtype = padded.view(-1, size, x.shape[1]), x.dtype
        self.multipliers, self.dummies = multipliers[self.starts[:-1]], dummies

    def times(self, weights: Tensor) -> Tensor:
        units, series, count = len(weights), self.multipliers.shape[1], self.tiles.shape[2]
        by_series = weights[:, : series * count].view(units, series, count).transpose(0, 1)
        summed = (self.multipliers @ by_series.flatten(1)).view(-1, units, count)
        rows = weights.new_empty(units, len(self.dummies))
        _from_tiles(as_array(torch.bmm(summed, self.tiles.mT)), self.starts, as_array(rows))
        return rows.addmm_(weights[:, series * count :], self.dummies.T)

    def gradient(self, slope: Tensor) -> Tensor:
        units, (tiles, size, count) = len(slope), self.tiles.shape
        tiled = slope.new_zeros(tiles, units, size)
        _to_tiles(as_array(slope), self.starts, as_array(tiled))
        by_series = self.multipliers.T @ torch.bmm(tiled, self.tiles).flatten(1)
        by_column = by_series.view(-1, units, count).transpose(0, 1).flatten(1)
        return torch.cat([by_column, Dense(self.dummies).gradient(slope)], 1)


Batch = Dense | Monthly


def as_array(tensor: Tensor) -> np.ndarray:
    """The same memory. NumPy has no bfloat16, so that comes as its bits."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


@exact
def _from_tiles(tiled: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> None:
    for unit in range(len(rows)):
        for tile in range(len(tiled)):
            source, target = tiled[tile, unit], rows[unit, starts[tile] : starts[tile + 1]]
            for place in range(len(target)):
                target[place] = source[place]


@exact
def _to_tiles(rows: np.ndarray, starts: np.ndarray, tiled: np.ndarray) -> None:
    for unit in range(len(rows)):
        for tile in range(len(tiled)):
            source, target = rows[unit, starts[tile] : starts[tile + 1]], tiled[tile, unit]
            for place in range(len(source)):
                target[place] = source[place]


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`. On AMD processors oneDNN is twice as fast as the MKL behind `@`."""
    if HAS_ONEDNN and left.is_cpu and left.dtype == torch.float32 and right.numel():
        return torch.ops.mkldnn._linear_pointwise.default(left, right, None, "none", [], "")
    return left @ right.T
