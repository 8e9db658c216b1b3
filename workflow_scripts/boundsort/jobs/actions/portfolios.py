"""One sort of one model: its positions and its monthly series."""

from pathlib import Path

from boundsort.analyses.tools.sorts import run_sort
from boundsort.errors import InputError
from boundsort.jobs import parquet
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, sort: str, levels: list[float]) -> None:
    backtest = load_backtest(run, model, levels)
    if not backtest.held_months:
        raise InputError(
            f"No stock has twelve errors of `{model}` within the test years, so none gets a "
            "bound. Set an earlier window.first_test_year."
        )
    positions, series = run_sort(backtest, run.study.portfolio, run.study.sorts[sort])
    parquet.write(outputs[0], series, backtest.panel.ids)
    parquet.write(outputs[1], positions, backtest.panel.ids)
