"""Least squares on a stock-month panel, with errors clustered by stock and by month.

The numbers are statsmodels' (`cov_type="cluster"` with two groups). Working from the Gram matrix
and from sums of scores takes a fraction of its time and memory on millions of rows.
"""

import numpy as np

from boundsort.analyses.tools.statistics import ROUNDING

# A term with less than this share of its sum of squares left by earlier terms is redundant.
COLLINEAR = 1e-10


def clustered_regression(
    outcome: np.ndarray, terms: np.ndarray, stock: np.ndarray, month: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's coefficient and t. `terms`, terms by distinct stock-months, is overwritten."""
    coefficients, t_stats = np.full((2, len(terms)), np.nan)
    gram = terms @ terms.T
    kept = _independent(gram)
    rows = len(outcome)
    if rows <= len(kept):
        return coefficients, t_stats
    inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
    coefficients[kept] = inverse @ (terms @ outcome)[kept]

    scores = np.multiply(terms, outcome - np.nan_to_num(coefficients) @ terms, out=terms)
    by_both = scores @ scores.T * rows / (rows - 1)
    middle = _between(scores, stock) + _between(scores, month) - by_both
    variances = (
        np.diag(inverse @ middle[np.ix_(kept, kept)] @ inverse) * (rows - 1) / (rows - len(kept))
    )
    # The subtraction can leave a variance negative.
    errors = np.sqrt(np.where(variances > ROUNDING**2, variances, np.nan))
    t_stats[kept] = coefficients[kept] / errors
    return coefficients, t_stats


def _independent(gram: np.ndarray) -> list[int]:
    """The terms that are neither zero nor a combination of those before them."""
    kept: list[int] = []
    for term, total in enumerate(np.diag(gram)):
        shared = gram[kept, term]
        explained = shared @ np.linalg.solve(gram[np.ix_(kept, kept)], shared)
        if total - explained > COLLINEAR * total + ROUNDING:
            kept.append(term)
    return kept


def _between(scores: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """The cross-products of the clusters' summed scores. NaN with a single cluster."""
    codes = (cluster - cluster.min()).astype(np.intp)
    clusters = np.count_nonzero(np.bincount(codes))
    sums = np.array([np.bincount(codes, score) for score in scores])
    return sums @ sums.T * (clusters / (clusters - 1) if clusters > 1 else np.nan)
