"""Each forecast's uncertainty: across fold fits, across models, and as a calibrated interval."""

import numpy as np

from boundsort.bounds import intervals
from boundsort.bounds.dispersion import dispersion
from boundsort.bounds.volatility import trailing_volatility, volatility_groups
from boundsort.data.panel import Panel
from boundsort.forecasting.target import with_target
from boundsort.jobs import models, parquet
from boundsort.jobs.backtests import load_backtest, read_column
from boundsort.jobs.job import Job


def scales(job: Job) -> None:
    """For every row of the panel, and the same for every model."""
    panel = job.params.data.panel()
    volatility = trailing_volatility(panel, np.arange(len(panel.month)))
    columns = {
        "scale": intervals.stock_scales(panel, with_target(panel, job.params.target).realized),
        "volatility": volatility,
        "fifth": volatility_groups(volatility, panel.month).astype(np.int8),
    }
    parquet.write(job.output.scales, columns, panel.ids)


def across_folds(job: Job) -> None:
    panel = job.params.data.panel()
    forecasts: dict[int, list[np.ndarray]] = {}
    for members in models.members(job.input.models, panel):
        each = (saved.test_forecasts(panel) for saved in members)
        forecasts.setdefault(members[0].fold, []).append(models.mean(each))
    _write_dispersion(job, panel, list(map(np.concatenate, forecasts.values())))


def across_models(job: Job) -> None:
    panel, count = job.params.data.panel(), len(job.params.years)
    starts = range(0, len(job.input.forecasts), count)
    each = [read_column(job.input.forecasts[at : at + count], "forecast") for at in starts]
    _write_dispersion(job, panel, each)


def _write_dispersion(job: Job, panel: Panel, forecasts: list[np.ndarray]) -> None:
    rows = panel.rows_of_years(job.params.years[0], job.params.years[-1])
    country = None if panel.country is None else panel.country[rows]
    values = dispersion(forecasts, panel.month[rows], country)
    parquet.write(job.output.dispersion, {"dispersion": values}, panel.ids)


def of_one_model(job: Job) -> None:
    backtest = load_backtest(job)
    panel, rows = backtest.panel, backtest.rows
    shared = parquet.read(job.input.scales, panel.ids)
    errors = intervals.errors_with_history(backtest.outcomes, rows, backtest.forecast, panel.month)
    width = intervals.calibrated_half_widths(
        panel, errors, shared["scale"], shared["fifth"], job.params.coverage
    )
    tested = rows - panel.rows_of_years(job.params.years[0], job.params.years[-1]).start
    columns = {"stock": backtest.stock, "month": backtest.month}
    for name, files in {
        "fold_dispersion": job.input.folds,
        "model_dispersion": job.input.models,
    }.items():
        columns[name] = read_column(files, "dispersion")[tested] if files else rows * np.nan
    columns |= {"interval_half_width": width[rows], "volatility": shared["volatility"][rows]}
    parquet.write(job.output.uncertainty, columns | {"forecast": backtest.forecast}, panel.ids)
