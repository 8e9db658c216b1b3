"""One sort of one model: its positions, its monthly series and its last orders."""

import numpy as np

from boundsort.analyses.tools.sorts import run_sort
from boundsort.errors import InputError
from boundsort.jobs import parquet
from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.job import Job
from boundsort.portfolios.own_rules import OwnRule


def make(job: Job) -> None:
    backtest = load_backtest(job)
    if not backtest.held_months:
        raise InputError(
            f"No stock has twelve errors of `{backtest.model}` within the test years, so none gets "
            "a bound. Set an earlier window.first_test_year."
        )
    sort = job.params.sort
    needed = [] if isinstance(sort.scores, OwnRule) else sort.reads
    if lacking := [name for name in needed if np.isnan(backtest.measures.get(name, 0)).all()]:
        raise InputError(
            f"`{sort.name}` needs {lacking[0]}, which {backtest.model} lacks. Only fitted models "
            "have fold fits, and dispersion across models needs two of them."
        )
    for name, frame in run_sort(backtest, job.params.portfolio, sort)._asdict().items():
        parquet.write(getattr(job.output, name), frame, backtest.panel.ids)
