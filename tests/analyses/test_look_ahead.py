"""No tradable variant may use anything that was unknown when its month began."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from boundsort.analyses.referee.controls import make_controls
from boundsort.analyses.tools.sorts import sort_legs
from boundsort.months import january
from boundsort.portfolios.returns import positions
from boundsort.portfolios.sorts import POINT_SORT, RIVALS, own_sort
from boundsort.portfolios.universe import make_universe
from boundsort.study.settings import Portfolio
from tests.analyses.builders import make_backtest, make_panel, make_study

PANEL = make_panel()
KNOWN = ["features", "market_cap", "price", "nyse", "spread"]
SETTINGS = [
    Portfolio(bins=5, weighting=weighting, breakpoints=breakpoints, **screen)
    for weighting, breakpoints, screen in product(
        ["equal", "value", "capped_value"],
        ["all", "nyse"],
        [{}, {"min_price": 5, "hold_bins": 2}, {"min_cap_percentile": 20}],
    )
]


def scrambled(month):
    """Permute that month's returns and all later ones, and all that later months know."""
    rng = np.random.default_rng(0)

    def scramble(name, first):
        values = getattr(PANEL, name).copy()
        values[PANEL.month >= first] = rng.permutation(values[PANEL.month >= first])
        return values

    later = {name: scramble(name, month + 1) for name in KNOWN}
    return replace(PANEL, realized=scramble("realized", month), **later)


def deleted(month):
    keep = PANEL.month <= month
    realized = np.where(PANEL.month < month, PANEL.realized, np.nan)[keep]
    kept = {name: getattr(PANEL, name)[keep] for name in ["stock", "month", *KNOWN]}
    return replace(PANEL, realized=realized, **kept)


def by_everything(frame):
    score = frame.drop(columns="id").rank().fillna(0) @ np.sqrt(np.arange(frame.shape[1] - 1) + 2)
    return score, score


def decisions(panel, month, outside):
    """That month's half-widths and measures, and its positions under every rule and setting."""
    backtest, found = make_backtest(panel, outside=outside), {}
    controls = make_controls(backtest, make_study())
    rules = {"point": (POINT_SORT, None)}
    for name, control in controls.items():
        found[name] = control.half_width[backtest.month == month].tolist()
        rules[name] = control.sort, control.half_width
    for name, values in backtest.measures.items():
        if not np.isnan(values).all():
            found[name] = np.nan_to_num(values[backtest.month == month]).tolist()
    for rival in RIVALS:
        if set(rival.reads) <= set(found):
            rules[rival.name] = rival, None
    rules["own"] = own_sort("own", by_everything).at(0.05), None
    for settings in SETTINGS:
        universe = make_universe(panel, backtest.rows, settings, backtest.held_months)
        for name, rule in rules.items():
            held = positions(universe, *sort_legs(backtest, universe, *rule)).to_numpy()
            found[name, settings] = held[held[:, 1] == month].tolist()
    return found


@pytest.mark.parametrize(
    ("month", "outside"),
    [(january(2006), False), (january(2007) + 6, False), (january(2007), True)],
)
def test_the_future_changes_nothing(month, outside):
    expected = decisions(PANEL, month, outside)
    assert all(expected.values())
    assert decisions(scrambled(month), month, outside) == expected
    assert decisions(deleted(month), month, outside) == expected


def test_the_past_changes_everything():
    month = january(2008)
    before, after = decisions(PANEL, month, False), decisions(scrambled(month - 12), month, False)
    assert [key for key in before if before[key] == after[key]] == []
