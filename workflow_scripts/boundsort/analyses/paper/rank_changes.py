"""Which stocks does the bound move toward each leg, and in which markets?"""

import numpy as np
import pandas as pd

from boundsort.analyses.declare import per_model
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.clustered import clustered_regression
from boundsort.analyses.tools.sorts import sort_legs
from boundsort.analyses.tools.statistics import ratio
from boundsort.portfolios.legs import dense_weights
from boundsort.portfolios.sorts import (
    PAPER_SORT,
)
from boundsort.portfolios.universe import Universe, make_universe
from boundsort.study.settings import RankChanges, Study

COLUMNS = ["leg", "sample", "term", "coefficient", "t_stat", "observations"]


@per_model(settings=["portfolio", "headline_level"])
def rank_changes(backtest: Backtest, study: Study) -> pd.DataFrame:
    """Regress each leg's change in rank on characteristics, the volatility index and products."""
    universe = make_universe(backtest.panel, backtest.rows, study.portfolio, backtest.held_months)
    half_width = backtest.half_widths[study.headline_level]
    long, short = sort_legs(backtest, universe, PAPER_SORT, half_width)
    forecast, width = backtest.forecast[universe.kept], half_width[universe.kept]
    names, terms = _terms(backtest, universe)
    complete = ~np.isnan(terms).any(axis=0)  # the index may cover only some of the months
    # Rank changes and characteristics both average zero over a month's stocks.
    zero_over_all = np.isin(names, ["const", "index"])

    table = []
    for name, leg, score in [("long", long, forecast), ("short", short, -forecast)]:
        change = _rank(score + width, universe) - _rank(score, universe)
        held = dense_weights(universe, leg) > 0
        for sample, rows in {"held": complete & held, "all": complete}.items():
            coefficients, t_stats = clustered_regression(
                change[rows],
                terms.compress(rows, axis=1),
                universe.stock[rows],
                universe.period[rows],
            )
            if sample == "all":
                coefficients[zero_over_all & ~np.isnan(coefficients)] = 0
                t_stats[zero_over_all] = np.nan
            table += [
                (name, sample, *estimate, np.count_nonzero(rows))
                for estimate in zip(names, coefficients, t_stats, strict=True)
            ]
    return pd.DataFrame(table, columns=COLUMNS)


def _rank(score: np.ndarray, universe: Universe) -> np.ndarray:
    """From 0 to 1 within each month, ties averaged. A stock alone in its month is at 0.5."""
    months = np.split(score, np.flatnonzero(np.diff(universe.period)) + 1)
    ranks = [
        (pd.Series(m).rank().to_numpy() - (len(m) + 1) / 2) / max(len(m) - 1, 1) for m in months
    ]
    return np.concatenate(ranks) + 0.5


def _terms(backtest: Backtest, universe: Universe) -> tuple[list[str], np.ndarray]:
    """The regression's terms by stock-months, with their names."""
    rows, regressors = backtest.rows[universe.kept], backtest.panel.regressors
    # Ranked characteristics are centred already, unless a screen has narrowed the stocks.
    characteristics = {
        name: _centred(regressors[name][rows], universe)
        for name in RankChanges.model_fields
        if name in regressors
    }
    terms = {"const": np.ones(len(rows)), **characteristics}
    if backtest.market.volatility_index is not None:
        known = backtest.market.volatility_index.reindex(universe.months - 1)
        # An index that never moves becomes 0, and so a redundant term.
        standardised = (known - known.mean()) * np.nan_to_num(ratio(1, known.std()))
        terms["index"] = index = standardised.to_numpy(float)[universe.period]
        terms |= {f"{name}:index": values * index for name, values in characteristics.items()}
    return list(terms), np.array(list(terms.values()))


def _centred(values: np.ndarray, universe: Universe) -> np.ndarray:
    means = np.bincount(universe.period, values) / np.bincount(universe.period).clip(min=1)
    return values - means[universe.period]
