"""The months that each fit trains on, validates on and predicts."""

from typing import NamedTuple

import numpy as np

from boundsort.months import january
from boundsort.study.settings import Window


class Split(NamedTuple):
    """Ascending integer months. A fold's `target` is its calibration block."""

    train: np.ndarray
    validation: np.ndarray
    target: np.ndarray


def split(year: int, fold: int, window: Window) -> Split:
    """Cut the window before a test year. Fold 0 is the point fit, which predicts that year."""
    past = np.arange(january(year - window.years), january(year))
    if fold == 0:
        cut = 12 * window.train_years
        return Split(past[:cut], past[cut:], np.arange(january(year), january(year + 1)))
    blocks = np.array_split(past, window.folds)
    validation, calibration = blocks[fold - 1], blocks[fold % window.folds]
    train = past[~np.isin(past, np.concatenate([validation, calibration]))]
    return Split(train, validation, calibration)


def fit_label(model: str, year: int, fold: int) -> str:
    return f"{model}, {year}, " + (f"fold {fold}" if fold else "the point fit")
