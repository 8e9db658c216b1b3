"""Uncertainty, rules and trading, from the command line."""

import numpy as np
import pandas as pd
import pytest
import yaml

from boundsort import api
from boundsort.forecasting.saved import load_fit
from tests.workflow.project import doc_blocks, fits, rebuild, stocks
from tests.workflow.test_designs import ranked_rows

RULES = "results/study/tables/rules.csv"


def spread_of(forecasts, month):
    forecasts = pd.DataFrame(dict(enumerate(map(np.asarray, forecasts))))
    return (forecasts - forecasts.groupby(month.to_numpy()).transform("mean")).std(axis=1)


def test_the_dispersions_are_of_the_saved_fold_fits_and_of_the_models(finished):
    ours = finished.read("uncertainty/enet.parquet").query("month >= '2004'")
    rows, folds = ranked_rows().query("month >= '2004'"), []
    for file in finished.results.glob("saved_models/enet/2004/fold*.npz"):
        fit = load_fit(file)
        folds.append(rows[fit.columns.characteristics] @ fit.predict.slopes)
    np.testing.assert_allclose(ours.fold_dispersion, spread_of(folds, rows.month), atol=1e-8)
    points = [finished.read(f"forecasts/{m}/2004.parquet").forecast for m in ("enet", "xgb")]
    np.testing.assert_allclose(ours.model_dispersion, spread_of(points, rows.month), atol=1e-12)


def test_the_api_gives_the_workflows_intervals_and_rules(finished):
    results = api.load(finished.results)
    held = results.stocks("xgb")
    history = ranked_rows().merge(held[["id", "month", "forecast"]], "left")
    widths = api.intervals(history, features=["size", "trend", "value"]).interval_half_width
    np.testing.assert_allclose(widths, held.interval_half_width, rtol=1e-6)
    table = results.table("rules").query("model == 'xgb' and costs == 'gross'").set_index("rule")
    assert list(table.index) == ["paper", "stable", "precise", "agreed", "risk_scaled"]
    for rule in table.index:
        returns = api.sort(held, rule).series.long_short
        assert (
            returns.tolist() == finished.read(f"portfolios/xgb/{rule}.parquet").long_short.tolist()
        )
        assert table.sharpe[rule] == pytest.approx(12**0.5 * returns.mean() / returns.std())


def test_the_orders_lead_to_the_holdings(finished):
    orders, held = (finished.read(f"tables/{name}.csv") for name in ("trades", "holdings"))
    both = orders.merge(held, "outer", ["model", "sort", "id"]).select_dtypes(float).fillna(0)
    np.testing.assert_allclose(both.net_weight_x, both.net_weight_y)
    assert ((both.net_weight_y == 0) & (both.trade != 0)).any()  # stocks that are closed out


def with_own_rule(project):
    (_, code), (_, settings) = doc_blocks("rules.md", "A rule of your own")
    project.write("my_rules.py", code)
    project.set(**yaml.safe_load(settings))
    return code


def test_a_rule_of_ones_own_joins_the_contest_and_follows_its_code(small):
    code = with_own_rule(small)
    assert not fits(small.rerun(RULES))
    assert set(small.read("tables/rules.csv").rule) == {
        *("paper", "stable", "precise", "risk_scaled", "calm")
    }
    before = small.read("portfolios/pls/calm.parquet")
    small.write("my_rules.py", code.replace("return score, score", "return -score, -score"))
    assert small.rerun(RULES) == {"portfolios/pls/calm.parquet", "tables/rules.csv"}
    np.testing.assert_allclose(
        small.read("portfolios/pls/calm.parquet").long_short, -before.long_short
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        ({"mine": "my_rules.scores"}, "x = 1", "sort_rules.mine: cannot import"),
        ({"mine": "my_rules.scores"}, "scores = 1", "is no function"),
        ({"mine": "my_rules.scores"}, "def scores(:", "my_rules.py, line 1"),
        ({"mine": "my_rules.py"}, "", "is no import path"),
        ({"Stable": "my_rules.scores"}, "", "built-in rule"),
        ({"q5": "my_rules.scores"}, "", "cannot name a rule"),
    ],
)
def test_a_rule_that_cannot_load_is_refused_before_any_fit(small, rules, code, words):
    small.write("my_rules.py", code)
    small.set(sort_rules=rules, seed=1)
    assert not small.rerun(succeeds=False)
    assert words in small.output


@pytest.mark.slow
def test_spreads_and_a_buffer_need_no_fit(small):
    table = stocks().assign(quote=0.01)
    table.to_parquet(small.folder / "stocks.parquet")
    small.set(panel__columns__spread="quote", portfolio={"costs": "spread", "hold_bins": 6})
    assert not fits(rebuild(small))
    series = small.read("portfolios/pls/precise.parquet")
    np.testing.assert_allclose(series.long_short - series.long_short_net, 0.005 * series.traded)
    assert "half of each stock" in (small.results / "report.html").read_text()
