"""The variants of `sensitivity`: no more of each than its gap needs."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from boundsort.analyses.referee.sensitivity import variant_gap
from boundsort.errors import InputError
from boundsort.jobs import models
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.bounds import write_pools
from boundsort.jobs.credibility import measure_skill
from boundsort.jobs.forecasts import write_forecasts
from boundsort.jobs.job import Job
from boundsort.study.variants import refusal


def forecasts_and_pools(job: Job) -> None:
    """The residuals are not kept: they would be most of a variant's disk."""
    panel, window = job.params.data.panel(), job.params.settings.window
    (point,) = models.members(job.input.point_fits, panel)
    rows = point[0].test_rows(panel)
    write_forecasts(job, panel, rows, models.mean(fit.test_forecasts(panel) for fit in point))

    stocks, residuals = [], []
    for members in models.members(job.input.fold_fits, panel):
        blocks, _, errors = zip(*(fit.calibration(panel, window) for fit in members), strict=True)
        stocks.append(panel.stock[blocks[0]])
        residuals.append(models.mean(errors))
    write_pools(
        job, np.concatenate(stocks), np.concatenate(residuals), panel.stock[rows], panel.ids
    )


def gaps(job: Job) -> None:
    backtest, variants = load_backtest(job), job.params.variants
    fitted = job.params.checked and backtest.pools is not None
    if fitted and (
        how := measure_skill(backtest.panel, job.params.years, backtest.forecast).too_good
    ):
        cause = (
            f"The forecasts of {backtest.model} are too good to be true: {how}. Run it as a study "
            "of its own, which names the features behind them."
        )
        raise refusal(next(iter(variants.values()))["choices"], InputError(cause))

    levels = sorted({variant["study"].headline_level for variant in variants.values()})
    quantiles, size = backtest.own_quantiles(levels)
    backtest, rows = replace(backtest, pool_size=size), []
    for place, variant in variants.items():
        study = variant["study"]
        width = backtest.filled(quantiles[levels.index(study.headline_level)], study.min_pool)
        names = {"place": place, "choices": json.dumps(variant["choices"]), "model": backtest.model}
        rows.append(names | variant_gap(backtest, width, study))
    pd.DataFrame(rows).to_parquet(job.output.rows, index=False)
