"""Grow one regression tree on binned columns. A node reads only its rows and its drawn columns."""

import numpy as np

from boundsort.forecasting.engines.bins import BINS
from boundsort.forecasting.engines.compiled import exact
from boundsort.forecasting.engines.trees import Trees

LEAST_GAIN = 1e-6  # in the sum of squared errors
LANES = 4  # columns counted in one pass over a node's rows


class Grower:
    """Each row's target and a count of one share an integer, so one addition keeps both sums."""

    def __init__(self, bins: np.ndarray, edges: np.ndarray, y: np.ndarray) -> None:
        self.bins, self.edges, self.count_bits = bins, edges, len(y).bit_length()
        self.unit = (np.abs(y).sum() or 1) / 2 ** (61 - self.count_bits)
        self.packed = (np.rint(y / self.unit).astype(np.int64) << self.count_bits) + 1
        self.sample(np.arange(0))

    def sample(self, rows: np.ndarray) -> None:
        """Take these rows for the next trees, which share what is counted at their root."""
        self.rows, self.values = rows.astype(np.uint32), self.packed[rows]
        self.root = np.zeros((len(self.bins), BINS), np.int64)
        self.in_root = np.zeros(len(self.bins), np.bool_)

    def grow(self, drawn: int, depth: int, generator: np.random.Generator) -> Trees:
        feature, cut, children, value = _grow(
            self.bins,
            self.rows.copy(),
            self.values.copy(),
            self.root,
            self.in_root,
            self.count_bits,
            LEAST_GAIN / self.unit**2,
            drawn,
            depth,
            generator,
        )
        threshold = self.edges[cut, feature]
        return Trees(np.zeros(1, np.uint32), feature, threshold, children, value * self.unit)


@exact
def _grow(
    bins: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    root: np.ndarray,
    in_root: np.ndarray,
    count_bits: int,
    least_gain: float,
    drawn: int,
    depth: int,
    generator: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each node's column, first bin on the right, children and mean. Its rows lie side by side."""
    most = min(2 ** (depth + 1), 2 * len(rows) + 1)
    feature, cut = np.zeros(most, np.uint32), np.zeros(most, np.int64)
    children, value = np.empty((most, 2), np.uint32), np.empty(most)
    columns, spare = np.arange(len(bins)), (np.empty_like(rows), np.empty_like(values))
    waiting, nodes = [(0, 0, len(rows), values.sum(), 0)], 1
    while waiting:
        node, start, stop, total, level = waiting.pop()
        children[node], value[node] = node, (total >> count_bits) / max(stop - start, 1)
        if level == depth or stop - start < 2:
            continue
        for at in range(drawn):
            other = at + int(generator.random() * (len(columns) - at))
            columns[at], columns[other] = columns[other], columns[at]
        chosen = np.sort(columns[:drawn])
        counted = _histograms(bins, rows, values, start, stop, chosen, root, in_root)
        gain, best, first_right, left = _best_split(counted, total, count_bits)
        if gain < least_gain:
            continue
        feature[node], cut[node] = chosen[best], first_right
        middle = start + (left & (1 << count_bits) - 1)
        if level + 1 < depth:
            _partition(
                bins[chosen[best]], first_right, rows[start:stop], values[start:stop], *spare
            )
        children[node, 0], children[node, 1] = nodes, nodes + 1
        waiting.append((nodes, start, middle, left, level + 1))
        waiting.append((nodes + 1, middle, stop, total - left, level + 1))
        nodes += 2
    return feature[:nodes], cut[:nodes], children[:nodes], value[:nodes]


@exact
def _histograms(
    bins: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    start: int,
    stop: int,
    chosen: np.ndarray,
    root: np.ndarray,
    in_root: np.ndarray,
) -> np.ndarray:
    """A node with most of the rows is the root less the others, where the root's are known."""
    counted = np.empty((len(chosen), BINS), np.int64)
    by_others = in_root[chosen] & (2 * (stop - start) > len(rows))
    own, others = np.flatnonzero(~by_others), np.flatnonzero(by_others)
    counted[own] = _count(bins, chosen[own], rows[start:stop], values[start:stop])
    counted[others] = (
        root[chosen[others]]
        - _count(bins, chosen[others], rows[:start], values[:start])
        - _count(bins, chosen[others], rows[stop:], values[stop:])
    )
    if 4 * (stop - start) > 3 * len(rows):  # little more counting gives the root's for next time
        root[chosen[own]] = (
            counted[own]
            + _count(bins, chosen[own], rows[:start], values[:start])
            + _count(bins, chosen[own], rows[stop:], values[stop:])
        )
        in_root[chosen[own]] = True
    return counted


@exact
def _count(
    bins: np.ndarray, chosen: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> np.ndarray:
    counted, last = np.zeros((len(chosen) + LANES, BINS), np.int64), len(chosen) - 1
    for at in range(0, len(chosen), LANES):
        a, b = bins[chosen[at]], bins[chosen[min(at + 1, last)]]
        c, d = bins[chosen[min(at + 2, last)]], bins[chosen[min(at + 3, last)]]
        sums = counted[at : at + LANES]
        for place in range(len(rows)):
            row, value = rows[place], values[place]
            sums[0, a[row]] += value
            sums[1, b[row]] += value
            sums[2, c[row]] += value
            sums[3, d[row]] += value
    return counted[: len(chosen)]


@exact
def _best_split(counted: np.ndarray, total: int, count_bits: int) -> tuple[float, int, int, int]:
    """The greatest fall in squared error, its column and first bin on the right, and the left."""
    mask = (1 << count_bits) - 1
    count, whole = total & mask, float(total >> count_bits)
    best = 0.0, 0, 0, 0
    for at in range(len(counted)):
        left = 0
        for first_right in range(1, BINS):
            left += counted[at, first_right - 1]
            size = left & mask
            if 0 < size < count:
                excess = (left >> count_bits) - whole * size / count
                gain = excess**2 * count / (size * (count - size))
                if gain > best[0]:
                    best = gain, at, first_right, left
    return best


@exact
def _partition(
    column: np.ndarray,
    first_right: int,
    rows: np.ndarray,
    values: np.ndarray,
    spare_rows: np.ndarray,
    spare_values: np.ndarray,
) -> None:
    """Put the left child's rows first, in order. Writing both ways is faster than choosing."""
    left = right = np.uint64(0)
    for place in range(len(rows)):
        row, value = rows[place], values[place]
        rows[left], values[left], spare_rows[right], spare_values[right] = row, value, row, value
        goes_right = np.uint64(column[row] >= first_right)
        left, right = left + np.uint64(1) - goes_right, right + goes_right
    for place in range(right):
        rows[left + np.uint64(place)] = spare_rows[place]
        values[left + np.uint64(place)] = spare_values[place]
