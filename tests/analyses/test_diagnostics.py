from dataclasses import replace

import numpy as np
import pytest

from boundsort.analyses.diagnostics import machinery
from boundsort.months import january
from tests.analyses.builders import make_backtest, make_panel, make_study


def fit(model, year=2006, fold=0, features=12, constant=False, **chosen):
    record = {"chosen": chosen, "features": features, "constant": constant}
    return {"model": model, "year": year, "fold": fold, **record}


def test_bands_cover_about_their_level():
    levels = (0.05, 0.5)
    backtest = make_backtest(make_panel(stocks=300), levels=levels)
    table = machinery.coverage(backtest, make_study(levels=levels))
    assert list(table["sort"]) == ["q5", "q50"]
    assert list(table.coverage) == pytest.approx(levels, abs=0.02)


def test_coverage_counts_only_months_with_a_band_and_stocks_with_a_return():
    backtest = make_backtest(outside=True)
    banded = backtest.month >= january(2007)
    widths = {0.05: np.where(banded, np.nan_to_num(abs(backtest.realized - backtest.forecast)), 0)}
    result = machinery.coverage(replace(backtest, half_widths=widths), make_study(levels=[0.05]))
    assert result.coverage[0] == 1  # and a return on the bound is inside it
    counted = banded & ~np.isnan(backtest.realized)
    assert result.mean_half_width[0] == pytest.approx(widths[0.05][counted].mean())


def test_pool_sizes_by_year():
    backtest = make_backtest()
    sizes = np.full(len(backtest.rows), 72)
    rows = np.flatnonzero(backtest.month // 12 == january(2007) // 12)
    sizes[rows[:100]] = np.repeat([0, 20, 21], [10, 80, 10])
    table = machinery.pool_sizes(replace(backtest, pool_size=sizes), make_study())
    expected = [[year, 72, 72, 72, 0, 0] for year in range(2006, 2010)]
    expected[1] = [2007, 72, 20, 72, 10 / len(rows), 90 / len(rows)]
    np.testing.assert_allclose(table, expected)


@pytest.mark.parametrize(
    ("record", "at_edge"),
    [
        (fit("enet", alpha=1e-5), True),
        (fit("enet", alpha=1e-3), False),
        (fit("enet", alpha=0.1), True),
        (fit("enet", l1_ratio=0.5), False),  # fixed
        (fit("xgb", max_depth=2), True),  # either of two values is an edge
        (fit("pls", n_components=20, features=94), True),
        (fit("pls", n_components=20, features=12), False),
        (fit("own", n_components=20), True),
        (fit("own", solver="svd"), False),
        (fit("own", positive=True), False),
        (fit("own", max_depth=None), False),
    ],
)
def test_edges(record, at_edge):
    grid = {
        "n_components": [20, 5],
        "solver": ["lsqr", "svd"],
        "positive": [False, True],
        "max_depth": [2, None],
    }
    study = make_study(custom_models={"own": {"estimator": "a.B", "grid": grid}})
    assert list(machinery.hyperparameters([record], study).at_edge) == [at_edge]


def test_hyperparameters_are_in_order_and_as_written():
    fits = [fit("xgb", 2007, max_depth=2), fit("xgb", max_depth=1, subsample=0.8)]
    assert machinery.hyperparameters(fits, make_study()).to_csv(index=False).split()[1:] == [
        "xgb,2006,0,max_depth,1,True,True",
        "xgb,2006,0,subsample,0.8,False,False",
        "xgb,2007,0,max_depth,2,True,True",
    ]
    assert machinery.hyperparameters([], make_study()).shape == (0, 7)


def test_constant_fits():
    fits = [
        fit("enet", 2008, constant=True),
        fit("enet", 2006, constant=True),
        fit("enet", 2007, fold=2, constant=True),
        fit("enet", 2007),
        fit("pcr"),
    ]
    table = machinery.constant_fits(fits, make_study(models=["enet", "pcr"]))
    assert table.to_numpy().tolist() == [["enet", 4, 3, 2, "2006, 2008"], ["pcr", 1, 0, 0, ""]]
