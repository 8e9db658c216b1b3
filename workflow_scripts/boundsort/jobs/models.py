"""The saved models among a job's inputs, and what they forecast."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boundsort.data.panel import Panel
from boundsort.forecasting.models import custom
from boundsort.forecasting.predict import forecast, target_rows
from boundsort.forecasting.saved import Fit, load_fit
from boundsort.forecasting.target import with_target
from boundsort.forecasting.task import Sample
from boundsort.forecasting.windows import fit_label, split
from boundsort.study.settings import Window


class Saved(NamedTuple):
    """A fit, with what its file's path says of it."""

    fit: Fit
    file: Path
    model: str
    year: int
    fold: int  # 0 is the point fit

    def forecast(self, panel: Panel, rows: np.ndarray) -> np.ndarray:
        return forecast(self.fit, panel, rows, fit_label(self.model, self.year, self.fold))

    def test_rows(self, panel: Panel) -> np.ndarray:
        span = panel.rows_of_years(self.year, self.year)
        return np.arange(span.start, span.stop)

    def test_forecasts(self, panel: Panel) -> np.ndarray:
        # The features have no more digits than these, and the bounds then take half the disk.
        return self.forecast(panel, self.test_rows(panel)).astype(np.float32).astype(float)

    def calibration(self, panel: Panel, window: Window) -> tuple[np.ndarray, ...]:
        """The rows that a fold fit left out, its forecasts of them, and its residuals."""
        rows = target_rows(panel, split(self.year, self.fold, window).target, self.fold)
        values, target = self.forecast(panel, rows), with_target(panel, self.fit.target).realized
        return rows, values, (target[rows] - values).astype(np.float32)


def load(file: Path, panel: Panel) -> Saved:
    """A custom model that could not be pickled is trained again."""
    fit = load_fit(file)
    if isinstance(fit.predict, custom.Fitted) and fit.predict.model is None:
        design = fit.columns.on(with_target(panel, fit.target))
        train = Sample(design, np.array(fit.train_months), moments=np.empty(0))
        fit = fit._replace(predict=fit.predict.trained(train.block().dense(), train.y))
    part = file.name.partition("-")[0]
    fold = 0 if part == "point" else int(part.removeprefix("fold"))
    return Saved(fit, file, file.parts[-3], int(file.parts[-2]), fold)


def members(files: Iterable[Path], panel: Panel) -> Iterable[list[Saved]]:
    """For each year and fold in turn, the fits that a model is the mean of: one, or its members."""
    groups: dict[tuple[str, str], list[Path]] = {}
    for file in files:
        groups.setdefault((file.parent.name, file.name.partition("-")[0]), []).append(file)
    return ([load(file, panel) for file in group] for group in groups.values())


def mean(parts: Iterable[np.ndarray]) -> np.ndarray:
    """Row by row, in the precision of the parts. Rows that tie in all of them still tie."""
    first, *others = parts
    return (sum(others, first.astype(float)) / (1 + len(others))).astype(first.dtype)
