"""Does the gain survive other weights, breakpoints and screens?"""

from functools import cache
from typing import Any

import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.inference import gap_test
from boundsort.analyses.tools.sorts import evaluated_universe, sort_legs
from boundsort.analyses.tools.statistics import sharpe
from boundsort.portfolios import returns
from boundsort.portfolios.sorts import (
    POINT_SORT,
    bound_sort,
)
from boundsort.study.settings import Portfolio, Study

# Each variant's changes to the study's own settings.
VARIANTS: dict[str, dict[str, Any]] = {
    "equal_weights": {"weighting": "equal"},
    "value_weights": {"weighting": "value"},
    "capped_value_weights": {"weighting": "capped_value"},
    "nyse_breakpoints": {"breakpoints": "nyse"},
    "nyse_value_weights": {"breakpoints": "nyse", "weighting": "value"},
    "min_price_5": {"min_price": 5},
    "no_microcaps": {"min_cap_percentile": 20},
}
ABROAD = {"jkp": {"breakpoints": "non_micro", "weighting": "capped_value"}}


def variants(backtest: Backtest, own: Portfolio) -> dict[str, Portfolio]:
    """The study's settings, then each different variant that every test month allows."""
    panel, months, found = backtest.panel, backtest.evaluated_months, {"study": own}
    lacks = cache(lambda column: panel.months_without(column, backtest.rows, months))
    for name, changes in (VARIANTS | ({} if panel.size_group is None else ABROAD)).items():
        settings = own.model_copy(update=changes)
        possible = not any(map(lacks, settings.needs.values()))
        if possible and settings not in found.values():
            found[name] = settings
    return found


@per_model(settings=["portfolio", "headline_level", "bootstrap", "seed"])
def robustness(backtest: Backtest, study: Study) -> pd.DataFrame:
    """The headline level against the point sort, under each variant."""
    rows = []
    for name, settings in variants(backtest, study.portfolio).items():
        universe = evaluated_universe(backtest, settings)
        point, bound = (
            returns.series(
                universe, *sort_legs(backtest, universe, sort), backtest.market, settings.cost_bps
            )
            for sort in (POINT_SORT, bound_sort(study.headline_level))
        )
        gap = gap_test(bound["long_short"], point["long_short"], study.bootstrap, study.seed)
        rows.append(
            {
                "variant": name,
                "point_sharpe": sharpe(point["long_short"]),
                "sharpe": sharpe(bound["long_short"]),
                **gap._asdict(),
                "net_point_sharpe": sharpe(point["long_short_net"]),
                "net_sharpe": sharpe(bound["long_short_net"]),
                "excluded": bound["excluded"].sum(),
            }
        )
    return pd.DataFrame(rows)
