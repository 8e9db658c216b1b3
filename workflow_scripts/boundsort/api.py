"""For a notebook: open a results folder, and bound, sort and test forecasts in data frames.

`month` is always the holding month: the one in which `realized` is earned. Returns are decimals.
Bad input raises `boundsort.errors.InputError`.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from boundsort import frames
from boundsort.analyses.paper.performance import COSTS, summarize
from boundsort.analyses.tools import inference
from boundsort.analyses.tools.series import STRATEGIES
from boundsort.bounds import forward
from boundsort.bounds.intervals import calibrated_half_widths, errors_with_history, stock_scales
from boundsort.bounds.pools import make_pools
from boundsort.bounds.volatility import trailing_volatility, volatility_groups
from boundsort.bounds.widths import pool_half_widths
from boundsort.data.checks.refusals import impossible_rate, usable_spreads
from boundsort.data.panel import Market, Panel
from boundsort.data.ranks import rank_by_month
from boundsort.errors import InputError
from boundsort.months import month_ends, month_name, name_months
from boundsort.portfolios import returns
from boundsort.portfolios.legs import form_legs
from boundsort.portfolios.sorts import RULES, own_sort
from boundsort.portfolios.stocks import MEASURES, Stocks
from boundsort.portfolios.universe import make_universe
from boundsort.results import Results, load
from boundsort.study.base import Count, Whole
from boundsort.study.settings import Bootstrap, Coverage, Level, Portfolio

__all__ = [
    "Results",
    "Sort",
    "forward_half_widths",
    "gap_test",
    "half_widths",
    "intervals",
    "load",
    "performance",
    "sort",
]

FF3 = ["Mkt-RF", "SMB", "HML"]
FF5 = [*FF3, "RMW", "CMA"]


class Sort(NamedTuple):
    """What a sort held each month, and what that earned."""

    positions: pd.DataFrame  # id, month, long_weight, short_weight
    series: pd.DataFrame  # one row a month, as in the workflow's portfolio files


def half_widths(
    forecasts: pd.DataFrame, residuals: pd.DataFrame, level: float = 0.05, min_pool: int = 1
) -> pd.DataFrame:
    """Bound `forecasts` (id, month, forecast) by earlier `residuals` (id, month, residual)."""
    level, min_pool = _level(level), frames.setting("min_pool", Count, min_pool)
    forecasts, ids, stock, month = frames.stock_months(forecasts, "forecasts", ["forecast"])
    residuals, pool_ids, owner, dated = frames.stock_months(
        residuals, "residuals", [], ["residual"]
    )
    if dated[-1] >= month[0]:
        raise InputError(
            f"The residuals run to {month_name(dated[-1])} and the forecasts start in "
            f"{month_name(month[0])}, so the bounds would look ahead. Give earlier residuals only, "
            "with one call for each test year, or use `forward_half_widths`."
        )
    owner = pd.Index(ids).get_indexer(pool_ids)[owner]
    pools = make_pools(owner[owner >= 0], residuals["residual"].to_numpy()[owner >= 0])
    if pools.empty:
        raise InputError("No stock in `forecasts` has a residual. Give both frames the same ids.")
    return _bounded(forecasts, *pool_half_widths(pools, stock, month, level, min_pool))


def forward_half_widths(forecasts: pd.DataFrame, level: float = 0.05) -> pd.DataFrame:
    """Bound `forecasts` (id, month, forecast, realized) by each stock's own earlier errors.

    The first months, in which no stock has twelve errors yet, are left out.
    """
    level = _level(level)
    table, _, stock, month = frames.stock_months(forecasts, "forecasts", ["forecast"], ["realized"])
    frames.refuse_percent(table["realized"], "forecasts.realized")
    errors = (table["realized"] - table["forecast"]).abs().to_numpy()
    width, size = forward.forward_half_widths(stock, month, errors, level)
    bounded = month >= forward.first_forward_month(month, size)
    if not bounded.any():
        raise InputError(
            f"No stock has {forward.MIN_ERRORS} earlier months with a forecast and a return, "
            "which forward half-widths need. Give a longer history."
        )
    return _bounded(table, width, size)[bounded].reset_index(drop=True)


def intervals(
    forecasts: pd.DataFrame, coverage: float = 0.9, features: Sequence[str] = ()
) -> pd.DataFrame:
    """Add `interval_half_width` to `forecasts` (id, month, forecast, realized).

    Rows with no forecast serve as history, and `features` name characteristics that may foretell
    a return's size. Only rows with a forecast and two earlier months of returns come back.
    """
    coverage = frames.setting("coverage", Coverage, coverage)
    table, ids, stock, month = frames.stock_months(
        forecasts, "forecasts", [], ["forecast", "realized"]
    )
    frames.refuse_holes(month, "forecasts")
    frames.refuse_percent(table["realized"], "forecasts.realized")
    realized, everyone = table["realized"].to_numpy(), np.arange(len(table))
    names = [features] if isinstance(features, str) else list(features)
    if "realized" in map(str.casefold, names):
        raise InputError("`features` must be known before the month, and `realized` is not.")
    ranks = np.empty((len(table), 0), np.float32)
    if names:
        country = frames.countries(table, "forecasts") if frames.WITHIN in table else None
        columns = frames.characteristics(table, "forecasts", names)
        ranks = rank_by_month(columns, everyone, month, realized, country).values
    panel, rows = (
        Panel(ids, stock, month, realized, ranks, names),
        everyone[table["forecast"].notna()],
    )
    width = np.full(len(table), np.nan)
    if len(rows):
        errors = errors_with_history(realized, rows, table["forecast"].to_numpy()[rows], month)
        fifth = volatility_groups(trailing_volatility(panel, everyone), month)
        width = calibrated_half_widths(
            panel, errors, stock_scales(panel, realized), fifth, coverage
        )
    if not len(rows := rows[~np.isnan(width[rows])]):
        raise InputError("No forecast has two earlier months of returns. Give a longer history.")
    return table.assign(interval_half_width=width).iloc[rows].reset_index(drop=True)


def sort(
    bounds: pd.DataFrame,
    rule: str | Callable[..., Any] = "paper",
    market: pd.DataFrame | None = None,
    **portfolio: Any,
) -> Sort:
    """Form portfolios from `bounds` (id, month, forecast, half_width, realized).

    `market` has month, rf and benchmark. `portfolio` takes the study file's portfolio settings.
    """
    settings, given = frames.setting("", Portfolio, portfolio), getattr(bounds, "columns", [])
    if callable(rule):
        way, complete = own_sort(getattr(rule, "__name__", "given"), rule), ["forecast"]
    else:
        way = RULES[frames.setting("rule", Literal[*RULES], rule)]
        complete = ["forecast", *way.reads]
    offered = [name for name in way.reads if name in given and name != "id"]
    percentiles = settings.weighting == "capped_value" or settings.min_cap_percentile is not None
    optional = list(dict.fromkeys(settings.needs.values()))
    if percentiles or settings.breakpoints == "non_micro":
        optional += [name for name in ("nyse", "size_group", "cap_limit") if name in given]
    partial = [
        name for name in dict.fromkeys(["realized", *optional, *offered]) if name not in complete
    ]
    table, ids, stock, month = frames.stock_months(bounds, "bounds", complete, partial)
    frames.refuse_holes(month, "bounds")
    frames.refuse_percent(table["realized"], "bounds.realized")
    for name in {"half_width", *MEASURES}.intersection(offered):
        if (table[name] < 0).any():
            raise InputError(f"`bounds.{name}` is negative in some rows. It must be 0 or more.")
    columns = {name: table[name].to_numpy() for name in optional}
    if "spread" in columns:
        columns["spread"] = usable_spreads(columns["spread"], "bounds.spread")
    if "nyse" in columns:
        if not table["nyse"].dropna().isin([0, 1]).all():
            raise InputError("`bounds.nyse` must be True or False, not an exchange code.")
        columns["nyse"] = columns["nyse"] == 1

    if frames.WITHIN in table:
        columns["country"] = frames.countries(table, "bounds")
    realized, no_features = table["realized"].to_numpy(), np.empty((len(table), 0))
    panel = Panel(ids, stock, month, realized, no_features, [], **columns)
    rows, months = np.arange(len(table)), range(month[0], month[-1] + 1)
    for key, column in settings.needs.items():
        if empty := panel.months_without(column, rows, months):
            raise InputError(
                f"`{key}` needs `bounds.{column}`, which no stock has in {name_months(empty)}. "
                "Fill it in, or drop those months."
            )
    universe = make_universe(panel, rows, settings, months)
    known = {name: table[name].to_numpy() for name in ["id", "forecast", *offered]}
    if "volatility" in way.reads and "volatility" not in known:
        known["volatility"] = trailing_volatility(panel, rows)
    long, short = way.score(Stocks(**known), month, panel.country)
    legs = form_legs(universe, (long[universe.kept], short[universe.kept]))

    evaluated = np.arange(month[0], month[~np.isnan(realized)].max(initial=month[0] - 1) + 1)
    if len(unearned := np.setdiff1d(evaluated, month[~np.isnan(realized)])):
        raise InputError(
            f"`bounds.realized` has no return at all for {name_months(unearned)}. "
            "Only the last months may lack them."
        )
    series = returns.series(universe, *legs, _market(market, panel, evaluated), settings.cost_bps)
    positions = returns.positions(universe, *legs).drop(columns="stock")
    positions.insert(0, "id", table["id"].array.take(universe.kept[positions.index]))
    return Sort(_dated(positions), _dated(series.head(len(evaluated))))


def performance(
    series: pd.DataFrame,
    lags: int = 6,
    ff3: pd.DataFrame | None = None,
    ff5: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The statistics of a sort's `series`, for each strategy, gross and net of costs.

    `ff3` and `ff5` have month and the factors, as decimals and under French's names.
    """
    lags = _natural("lags", lags)
    columns = [strategy + suffix for strategy in STRATEGIES for suffix in COSTS.values()]
    table = frames.monthly(series, "series", columns)
    factors = {}
    for name, frame, names in (("ff3", ff3, FF3), ("ff5", ff5, FF5)):
        if frame is not None:
            factors[name] = frames.monthly(frame, name, names).dropna()
            frames.refuse_percent(factors[name]["Mkt-RF"], f"{name}.Mkt-RF")
    return pd.DataFrame(
        {"strategy": strategy, "costs": costs}
        | summarize(table[strategy + suffix], lags, **factors if strategy == "long_short" else {})
        for strategy in STRATEGIES
        for costs, suffix in COSTS.items()
    )


def gap_test(
    series: pd.DataFrame,
    reference: pd.DataFrame,
    column: str = "long_short",
    seed: int = 0,
    **bootstrap: Any,
) -> inference.Gap:
    """Test the Sharpe ratio of `series` less that of `reference`, over the months both have.

    `bootstrap` takes the study file's bootstrap settings.
    """
    settings, seed = frames.setting("", Bootstrap, bootstrap), _natural("seed", seed)
    first = frames.monthly(series, "series", [column])[column]
    second = frames.monthly(reference, "reference", [column])[column]
    first, second = first.align(second, join="inner")
    if first.empty:
        raise InputError("`series` and `reference` have no month in common.")
    return inference.gap_test(first, second, settings, seed)


def _market(frame: pd.DataFrame | None, panel: Panel, evaluated: np.ndarray) -> Market:
    if frame is None:
        mean = pd.Series(panel.realized).groupby(panel.month).mean()
        return Market(pd.Series(0.0, mean.index), mean, "the cross-section's mean")
    table = frames.monthly(frame, "market", ["rf", "benchmark"])
    frames.refuse_percent(table["benchmark"], "market.benchmark")
    earned = table["benchmark"].mean() if table["benchmark"].count() else np.inf
    if causes := list(impossible_rate(table["rf"], "`market.rf`", earned)):
        raise InputError(*causes)
    uncovered = np.setdiff1d(evaluated, table["rf"].dropna().index)
    if len(uncovered):
        raise InputError(f"`market` has no rf for {name_months(uncovered)}, which have returns.")
    return Market(table["rf"], table["benchmark"], "the benchmark")


def _bounded(table: pd.DataFrame, width: np.ndarray, size: np.ndarray) -> pd.DataFrame:
    lower, upper = table["forecast"] - width, table["forecast"] + width
    return table.assign(half_width=width, lower=lower, upper=upper, pool_size=size)


def _dated(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(month=month_ends(table["month"].to_numpy())).reset_index(drop=True)


def _natural(name: str, value: Any) -> int:
    return frames.setting(name, Annotated[Whole, Field(ge=0)], value)


def _level(value: Any) -> float:
    level = frames.setting("level", Level, value)
    if level > 0.5:
        message = f"Levels are low quantiles of a stock's errors: the paper's is 0.05, not {level}."
        warnings.warn(message, stacklevel=3)
    return level
