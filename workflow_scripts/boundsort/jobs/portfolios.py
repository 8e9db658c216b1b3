"""One sort of one model: its positions and its monthly series."""

from boundsort.analyses.tools.sorts import run_sort
from boundsort.errors import InputError
from boundsort.jobs import parquet
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.job import Job


def make(job: Job) -> None:
    backtest = load_backtest(job)
    if not backtest.held_months:
        raise InputError(
            f"No stock has twelve errors of `{backtest.model}` within the test years, so none gets "
            "a bound. Set an earlier window.first_test_year."
        )
    positions, series = run_sort(backtest, job.params.portfolio, job.params.sort)
    parquet.write(job.output.series, series, backtest.panel.ids)
    parquet.write(job.output.positions, positions, backtest.panel.ids)
