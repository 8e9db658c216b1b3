"""Sum up what was read, and warn of what is allowed but may mislead."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from boundsort.data.assemble import Assembled
from boundsort.data.panel import Market, Panel
from boundsort.data.summary import Summary
from boundsort.months import month_name
from boundsort.study.settings import Study

FEW_EXITS = 0.01  # of stocks a year; in a real market 5% to 10% leave
# Each series, and what has to stop where it does.
USES = {
    "rf": ("The risk-free rate", "the returns that need it"),
    "benchmark": ("The benchmark", "long-only statistics"),
    "ff3": ("The three-factor file", "its alphas"),
    "ff5": ("The five-factor file", "its alphas"),
    "volatility_index": ("The volatility index", "the rank-change regressions"),
}


def summarise(
    assembled: Assembled,
    market: Market,
    macro: pd.DataFrame | None,
    last_read_return: int,
    notes: list[str],
    study: Study,
) -> Summary:
    panel = assembled.panel
    first, last = int(panel.month[0]), int(panel.month[-1])
    last_return = int(panel.month[np.isfinite(panel.realized)][-1])
    series = {name: getattr(market, name) for name in USES}
    spans = {name: _span(values.index) for name, values in series.items() if values is not None}
    early_ends = list(_early_ends(spans, min(last, last_read_return)))
    if macro is not None:
        spans["macro"] = _span(macro.dropna().index + 1)
    warnings = [] if study.panel.holds == "no real stocks" else list(_survivorship(panel))
    empty_months = _empty_months(panel)
    return Summary(
        layout=study.panel.layout,
        rows=len(panel.month),
        stocks=len(panel.ids),
        first_month=first,
        last_month=last,
        last_return_month=last_return,
        stocks_by_month=np.bincount(panel.month - first).tolist(),
        missing_returns=int(np.isnan(panel.realized[panel.rows(first, last_return)]).sum()),
        missing_by_feature=assembled.missing_by_feature,
        macro_series=[] if macro is None else list(macro.columns),
        industries=len(panel.industry_labels),
        attributes=list(empty_months),
        regressors=assembled.regressors,
        ignored=assembled.ignored,
        dropped=assembled.dropped,
        spans=spans,
        outside_spans={n: _span(panel.month[np.isfinite(v)]) for n, v in panel.outside.items()},
        benchmark_name=market.benchmark_name,
        example=assembled.example,
        notes=notes,
        warnings=warnings,
        early_ends=[*filter(None, [market.rf_stand_in]), *early_ends],
        rf_stand_in=market.rf_stand_in,
        empty_months=empty_months,
        countries=assembled.countries,
        size_groups=panel.size_group is not None,
        factor_models={n: (list(f), *_span(f.index)) for n, f in market.factor_models.items()},
    )


def _span(months: pd.Index | np.ndarray) -> tuple[int, int]:
    return int(months[0]), int(months[-1])


def _early_ends(spans: dict[str, tuple[int, int]], last_return: int) -> Iterator[tuple[int, str]]:
    for name, (_, end) in spans.items():
        served = end + (name == "volatility_index")  # it is used with a month's lag
        if served < last_return:
            series, use = USES[name]
            warning = (
                f"{series} ends in {month_name(end)}, and the panel's returns in "
                f"{month_name(last_return)}. Forecasts and holdings go on, but {use} stop there."
            )
            yield served + 1, warning


def _survivorship(panel: Panel) -> Iterator[str]:
    first, last = int(panel.month[0]), int(panel.month[-1])
    # The last year is left out: a stock that is absent there may only be late to report.
    left = len(panel.ids) - len(np.unique(panel.stock[panel.rows(last - 11, last)]))
    stock_years = panel.rows(first, last - 12).stop / 12
    if last - first >= 36 and left < FEW_EXITS * stock_years:
        yield (
            f"Survivorship: {left:,} of {len(panel.ids):,} stocks leave the panel before its "
            "last year, where a real market loses 5% to 10% a year. Unless these are portfolios, "
            "the failures are missing, and the returns are too high."
        )


def _empty_months(panel: Panel) -> dict[str, list[int]]:
    """Each attribute that some stock has, and the months in which none has."""
    months = range(panel.month[0], panel.month[-1] + 1)
    names = ("market_cap", "price", "nyse", "spread")
    empty = {name: panel.months_without(name, slice(None), months) for name in names}
    return {name: lacking for name, lacking in empty.items() if len(lacking) < len(months)}
