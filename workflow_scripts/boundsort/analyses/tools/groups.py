"""Cut a ranking into equal groups, such that the order of tied stocks never matters."""

import numpy as np


def group_shares(values: np.ndarray, groups: int, weight: np.ndarray | None = None) -> np.ndarray:
    """Groups by stocks, lowest first: the share of each stock that lies in each.

    Stocks with one value cover one stretch of the ranking together. A positive `weight` is how
    much of a stock there is to rank.
    """
    tie = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(tie, weight)
    below = np.cumsum(counts) - counts
    cuts = np.arange(groups + 1)[:, None] * counts.sum() / groups
    return np.diff(np.clip((cuts - below) / counts, 0, 1), axis=0)[:, tie]
