"""One sort of one model: its positions and its monthly series."""

from pathlib import Path

from boundsort.analyses.sorts import run_sort
from boundsort.jobs import parquet
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.run import Run


def make(run: Run, outputs: list[Path], model: str, sort: str, levels: list[float]) -> None:
    backtest = load_backtest(run, model, levels)
    positions, series = run_sort(backtest, run.study.portfolio, run.study.sorts[sort])
    parquet.write(outputs[0], series, backtest.panel.ids)
    parquet.write(outputs[1], positions, backtest.panel.ids)
