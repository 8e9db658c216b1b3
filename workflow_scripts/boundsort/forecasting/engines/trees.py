"""Trees as arrays, and what they forecast. The forest and boosting share these."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boundsort.forecasting.design import Block
from boundsort.forecasting.engines.compiled import exact

ROWS_AT_ONCE = 64  # they stay in the processor's cache while every tree is applied


class Trees(NamedTuple):
    """The nodes of many trees, end to end. Unsigned places spare the compiled loops a test."""

    roots: np.ndarray  # uint32
    feature: np.ndarray  # uint32
    threshold: np.ndarray  # float32
    children: np.ndarray  # uint32, nodes by (below the threshold, or not); a leaf's are itself
    value: np.ndarray  # what a tree that ended at this node would add


def joined(parts: Iterable[Trees]) -> Trees:
    shifted, start = [], 0
    for part in parts:
        shifted.append(part._replace(roots=part.roots + start, children=part.children + start))
        start += len(part.value)
    return Trees(*map(np.concatenate, zip(*shifted, strict=True)))


@exact
def _step_down(trees: Trees, x: np.ndarray, nodes: np.ndarray) -> None:
    feature, threshold, children = trees.feature, trees.threshold, trees.children
    for row in range(len(x)):
        node = nodes[row]
        nodes[row] = children[node, np.uint32(x[row, feature[node]] >= threshold[node])]


@exact
def sums_by_depth(trees: Trees, x: np.ndarray, first: int, last: int) -> np.ndarray:
    """Each row's sum over the trees, were they cut at each depth from `first` to `last`."""
    sums, nodes = np.zeros((last - first + 1, len(x))), np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = x[start : start + ROWS_AT_ONCE]
        for root in trees.roots:
            nodes[:] = root
            for depth in range(1, last + 1):
                _step_down(trees, rows, nodes)
                if depth >= first:
                    own = sums[depth - first, start:]
                    for row in range(len(rows)):
                        own[row] += trees.value[nodes[row]]
    return sums


@exact
def running_losses(trees: Trees, x: np.ndarray, depth: int, errors: np.ndarray) -> np.ndarray:
    """Take each tree in turn from the `errors`, and give their sum of squares after it."""
    losses, nodes = np.zeros(len(trees.roots)), np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows, own = x[start : start + ROWS_AT_ONCE], errors[start:]
        for tree, root in enumerate(trees.roots):
            nodes[:] = root
            for _ in range(depth):
                _step_down(trees, rows, nodes)
            total = 0.0
            for row in range(len(rows)):
                own[row] -= trees.value[nodes[row]]
                total += own[row] ** 2
            losses[tree] += total
    return losses


def changes_in_sum(trees: Trees, block: Block, depth: int) -> np.ndarray:
    """Characteristics by rows: how the trees' sum moves if that one's rank is set to 0."""
    count, columns = block.characteristics.shape[1], np.arange(block.width, dtype=np.uint32)
    owner = np.where(columns < block.width - block.dummies, columns % max(count, 1), count)
    return _changes(trees, block.dense(), depth, owner.astype(np.uint32), count).T[:count]


@exact
def _changes(trees: Trees, x: np.ndarray, depth: int, owner: np.ndarray, count: int) -> np.ndarray:
    """Only a characteristic on a row's path can move it, and only where a 0 turns the other way.

    Dummies have the `owner` `count`, whose changes are worked out and not used.
    """
    feature, threshold, children = trees.feature, trees.threshold, trees.children
    changes, path = np.zeros((len(x), count + 1)), np.empty((depth + 1, ROWS_AT_ONCE), np.uint32)
    turned, nodes = np.empty(ROWS_AT_ONCE, np.uint32), np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows, own = x[start : start + ROWS_AT_ONCE], changes[start:]
        for root in trees.roots:
            path[0] = root
            for level in range(depth):
                path[level + 1] = path[level]
                _step_down(trees, rows, path[level + 1])
            for level in range(depth):
                found = 0
                for row in range(len(rows)):
                    node = path[level, row]
                    turned[found], nodes[found] = (
                        row,
                        children[node, np.uint32(threshold[node] <= 0)],
                    )
                    found += nodes[found] != path[level + 1, row]
                for _ in range(level + 1, depth):
                    for at in range(found):
                        row, node = turned[at], nodes[at]
                        zeroed = owner[feature[node]] == owner[feature[path[level, row]]]
                        value = rows[row, feature[node]] * np.float32(not zeroed)
                        nodes[at] = children[node, np.uint32(value >= threshold[node])]
                for at in range(found):
                    row, counts = turned[at], True
                    whose = owner[feature[path[level, row]]]
                    for above in range(level):  # unless the same 0 had already left the path
                        node = path[above, row]
                        left = (
                            children[node, np.uint32(threshold[node] <= 0)] != path[above + 1, row]
                        )
                        counts &= not (left & (owner[feature[node]] == whose))
                    moved = trees.value[nodes[at]] - trees.value[path[depth, row]]
                    own[row, whose] += counts * moved
    return changes
