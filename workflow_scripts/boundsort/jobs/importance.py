"""Which characteristics matter: what the saved point fits lose without each."""

import numpy as np
import pandas as pd

from boundsort.analyses.tools.statistics import ratio
from boundsort.data.panel import Panel
from boundsort.forecasting.saved import Fit
from boundsort.forecasting.target import with_target
from boundsort.jobs import models, parquet
from boundsort.jobs.job import Job


def make(job: Job) -> None:
    panel = job.params.data.panel()
    target = with_target(panel, job.params.target).realized
    added, total = np.zeros(len(panel.feature_names)), 0.0
    years = zip(job.input.forecasts, models.members(job.input.models, panel), strict=True)
    for file, members in years:
        rows = members[0].test_rows(panel)
        errors = target[rows] - parquet.read(file, panel.ids, "forecast")["forecast"]
        known = np.flatnonzero(~np.isnan(errors))
        for month in np.split(known, np.flatnonzero(np.diff(panel.month[rows[known]])) + 1):
            if len(month):
                change = models.mean(_changes(saved.fit, panel, rows[month]) for saved in members)
                added += np.einsum("cr,cr->c", change, change - 2 * errors[month])
        total += np.square(target[rows[known]]).sum()
    columns = {"feature": panel.feature_names, "importance": added * ratio(1, total)}
    table = pd.DataFrame({"model": job.wildcards.model} | columns)
    table.to_parquet(job.output.rows, index=False)


def _changes(fit: Fit, panel: Panel, rows: np.ndarray) -> np.ndarray:
    """For each of the panel's characteristics, whether or not the fit has it."""
    design, changes = fit.columns.on(panel), np.zeros((len(panel.feature_names), len(rows)))
    changes[design.characteristics] = fit.predict.changes(design.block(rows))
    return changes
