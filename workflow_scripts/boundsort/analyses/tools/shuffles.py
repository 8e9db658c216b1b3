"""Random permutations within groups, many draws at a time."""

from collections.abc import Iterator

import numpy as np

VALUES_AT_ONCE = 1_000_000


def shuffled(
    values: np.ndarray, group: np.ndarray, draws: int, generator: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield batches (draws by values) in which each group has its own values in a new order."""
    batch = min(draws, max(1, VALUES_AT_ONCE // max(len(values), 1)))
    size = np.bincount(group)[group]
    order = np.lexsort((group, size))
    back = np.argsort(order)
    deck = np.tile(values[order], (batch, 1))

    # Groups of one size now lie side by side, so a single call shuffles all of them.
    sizes, starts, counts = np.unique(size[order], return_index=True, return_counts=True)
    blocks = [
        deck[:, start : start + count].reshape((batch, -1, length), copy=False)
        for length, start, count in zip(sizes, starts, counts, strict=True)
    ]
    for done in range(0, draws, batch):
        for block in blocks:
            generator.permuted(block, axis=-1, out=block)
        yield deck[: draws - done].take(back, axis=1)
