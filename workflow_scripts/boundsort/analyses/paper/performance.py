"""The performance of every portfolio, and the two tables that are cut from it."""

import math
from typing import Any

import pandas as pd

from boundsort.analyses.declare import across_models
from boundsort.analyses.tools import statistics
from boundsort.analyses.tools.regression import regress
from boundsort.analyses.tools.series import COMPARED, STRATEGIES, each_sort
from boundsort.data.panel import Market
from boundsort.months import month_name
from boundsort.study.settings import POINT, Study

COSTS = {"gross": "", "net": "_net"}  # and the suffix of their columns
PANELS = {
    ("long_short", "gross"): "A",
    ("long_only", "gross"): "B",
    ("long_short", "net"): "C",
    ("long_only", "net"): "D",
}


def summarize(
    returns: pd.Series, lags: int, ff3: pd.DataFrame | None = None, ff5: pd.DataFrame | None = None
) -> dict[str, float]:
    """The statistics of one series of monthly returns. Factors are matched to it by index."""
    returns = returns.dropna().sort_index()
    summary = {
        "months": len(returns),
        "annual_return": statistics.annual_return(returns),
        "annual_volatility": statistics.annual_volatility(returns),
        "sharpe": statistics.sharpe(returns),
        "t_stat": statistics.t_stat(returns, lags),
    }
    for name, factors in {"ff3": ff3, "ff5": ff5}.items():
        fit = None if factors is None else regress(returns, factors, lags)
        summary[f"{name}_alpha"] = fit.alpha if fit else math.nan
        summary[f"{name}_t"] = fit.t_stat if fit else math.nan
    return summary | {"max_drawdown": statistics.max_drawdown(returns)}


@across_models("series", "market", settings=[*COMPARED, "newey_west_lags"])
def performance(series: pd.DataFrame, market: Market, study: Study) -> pd.DataFrame:
    """One row for each model, sort, strategy and costs."""
    return pd.DataFrame(
        {"model": model, "sort": sort, "strategy": strategy, "costs": costs}
        | _describe(rows, strategy, costs, market, study.newey_west_lags)
        for model, sort, rows in each_sort(series, study)
        for strategy in STRATEGIES
        for costs in COSTS
    )


@across_models("series", "market", settings=[*COMPARED, "newey_west_lags"])
def baseline(series: pd.DataFrame, market: Market, study: Study) -> pd.DataFrame:
    """The point sorts, in the paper's four panels."""
    table = performance(series, market, study)
    table = table[table["sort"] == POINT]
    table.insert(0, "panel", [PANELS[key] for key in zip(table.strategy, table.costs, strict=True)])
    return table.sort_values("panel", kind="stable", ignore_index=True)


@across_models("series", "market", settings=[*COMPARED, "newey_west_lags"])
def levels(series: pd.DataFrame, market: Market, study: Study) -> pd.DataFrame:
    """The long-short point sort beside each level."""
    table = performance(series, market, study)
    columns = ["annual_return", "annual_volatility", "sharpe", "t_stat", "traded", "overlap"]
    table = table.loc[table.strategy == "long_short", ["model", "sort", "costs", *columns]]
    return table.reset_index(drop=True)


def _describe(
    rows: pd.DataFrame, strategy: str, costs: str, market: Market, lags: int
) -> dict[str, Any]:
    column, hedged = strategy + COSTS[costs], strategy == "long_short"
    rows = rows[rows[column].notna()]  # long-only returns end with the benchmark
    factors = {"ff3": market.ff3, "ff5": market.ff5} if hedged else {"ff3": None, "ff5": None}
    missing = int(rows.missing_returns.sum())
    description = {
        **summarize(rows[column], lags, **factors),
        "benchmark": None if hedged else market.benchmark_name,
        **span(rows.index),
        "traded": statistics.mean(rows[STRATEGIES[strategy]]),
        "overlap": statistics.mean(rows.overlap) if hedged else math.nan,
        "missing_returns": missing,
        "missing_share": statistics.ratio(missing, rows.held.sum()),
    }
    for name, frame in factors.items():
        covered = rows.index[:0] if frame is None else rows.index.intersection(frame.index)
        description |= span(covered, prefix=f"{name}_")
    return description


def span(months: pd.Index, prefix: str = "") -> dict[str, str | None]:
    return {
        f"{prefix}first_month": month_name(months.min()) if len(months) else None,
        f"{prefix}last_month": month_name(months.max()) if len(months) else None,
    }
