"""One analysis of one model."""

from pathlib import Path
from pkgutil import resolve_name

from boundsort.jobs.backtests import load_backtest
from boundsort.jobs.run import Run
from boundsort.months import month_name


def make(run: Run, outputs: list[Path], model: str, function: str, levels: list[float]) -> None:
    backtest = load_backtest(run, model, levels)
    frame = resolve_name(function)(backtest, run.study)
    frame.insert(0, "model", model)
    if "stock" in frame:
        frame["stock"] = backtest.panel.ids[frame.stock.to_numpy(int)]
        frame["month"] = frame.month.map(month_name)
    frame.rename(columns={"stock": "id"}).to_parquet(outputs[0], index=False)
