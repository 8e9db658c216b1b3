"""What the models learn: the excess return, or that less its month's mean."""

from dataclasses import replace

import numpy as np

from boundsort.data.panel import Panel
from boundsort.forecasting.moments import ONE, RETURN
from boundsort.study.settings import Target


def demeaned(values: np.ndarray, month: np.ndarray) -> np.ndarray:
    """Each value less the mean of its month's known ones."""
    period, known = month - month[0], ~np.isnan(values)
    sums = np.bincount(period, np.where(known, values, 0))
    return values - (sums / np.bincount(period, known).clip(min=1))[period]


def with_target(panel: Panel, target: Target) -> Panel:
    """The panel as a model sees it, with the target in place of `realized`."""
    if target == "excess":
        return panel
    return replace(panel, realized=demeaned(panel.realized, panel.month))


def target_moments(moments: np.ndarray, target: Target) -> np.ndarray:
    """The `monthly_moments` of that panel, from those of the excess returns."""
    if target == "excess":
        return moments
    mean = moments[:, ONE, RETURN, None] / moments[:, ONE, ONE, None].clip(min=1)
    moments = np.array(moments)
    moments[:, :, RETURN] -= mean * moments[:, :, ONE]
    moments[:, RETURN] -= mean * moments[:, ONE]
    return moments
