"""Expanding windows, demeaned targets, combinations, importance, and the variants of a study."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import LinearRegression

from boundsort import api
from tests.workflow.project import Project, factors, fit_names, fits, rebuild, stocks

NAMES = ["value", "size", "trend"]
OLS = {"estimator": "sklearn.linear_model.LinearRegression", "features": ["value", "size"]}
DESIGN = {
    "models": ["pls", "xgb", "ols"],
    "custom_models": {"ols": OLS},
    "combinations": {"mix": ["pls", "xgb", "ols"]},
    "target": "demeaned",
    "window": {"train_years": 2, "validation_years": 1, "folds": 3, "expanding": True},
    "levels": [0.05],
}
TARGETS = [
    "performance",
    *(f"results/study/tables/{name}.csv" for name in ("importance", "forecast_quality", "rules")),
]
RULES = ["q5", "stable", "precise", "agreed", "risk_scaled"]
SENSITIVITY = "results/study/tables/sensitivity.csv"
GAP = ["point_sharpe", "sharpe", "gap", "p_value", "low", "high"]
together = pytest.mark.xdist_group("designed")


@pytest.fixture(scope="module")
def designed(tmp_path_factory):
    project = Project.new(tmp_path_factory.mktemp("designed"), **DESIGN)
    project.run(*TARGETS)
    return project


def ranked_rows():
    """The panel in plain pandas, with the demeaned return as `y`."""
    table = stocks().sort_values(["date", "id"])
    by_month = table.groupby("date")[NAMES]
    table[NAMES] = 2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1
    table["realized"] = table.groupby("id").ret.shift(-1) - 0.002
    table["y"] = table.realized - table.groupby("date").realized.transform("mean")
    return table.assign(month=table.date + pd.offsets.MonthEnd())


def ols_forecasts(table, zeroed=()):
    parts = []
    for year in (2003, 2004):
        train = table[table.month.dt.year < year - 1].dropna()  # from 2000 in both years
        model = LinearRegression().fit(train[OLS["features"]], train.y)
        test = table[table.month.dt.year == year].assign(**dict.fromkeys(zeroed, 0))
        parts.append(test.assign(forecast=model.predict(test[OLS["features"]])))
    return pd.concat(parts, ignore_index=True)


def r_squared(rows):
    return 1 - ((rows.y - rows.forecast) ** 2).sum() / (rows.y**2).sum()


@together
def test_forecasts_and_scores_follow_the_window_the_target_and_the_features(designed):
    expected = ols_forecasts(ranked_rows())
    ours = pd.concat(designed.read(f"forecasts/ols/{year}.parquet") for year in (2003, 2004))
    np.testing.assert_allclose(ours.forecast, expected.forecast, atol=1e-7)
    np.testing.assert_allclose(ours.realized, expected.realized)  # still the excess return
    quality = designed.read("tables/forecast_quality.csv").set_index("model")
    assert quality.r2_oos["ols"] == pytest.approx(r_squared(expected), abs=1e-6)
    known = expected.dropna()
    centred = known.forecast - known.groupby("month").forecast.transform("mean")
    assert quality.r2_demeaned["ols"] == pytest.approx(
        r_squared(known.assign(forecast=centred)), abs=1e-6
    )


@together
def test_the_folds_cut_all_of_an_expanding_window_and_residuals_are_of_the_target(designed):
    table = ranked_rows().dropna()
    block = (table.month.dt.year * 12 + table.month.dt.month - 1 - 2000 * 12) // 16
    model = LinearRegression().fit(table[block == 2][OLS["features"]], table.y[block == 2])
    left_out = table[block == 1].sort_values(["id", "month"])
    residuals = designed.read("residuals/ols/2004/fold1.parquet").sort_values(["id", "month"])
    expected = left_out.y - model.predict(left_out[OLS["features"]])
    np.testing.assert_allclose(residuals.residual, expected, atol=1e-7)


@together
def test_a_combination_is_the_mean_of_its_members_and_fits_nothing(designed):
    for file, column in {
        "forecasts/{}/2004": "forecast",
        "residuals/{}/2004/fold2": "residual",
    }.items():
        *members, mix = (
            designed.read(f"{file.format(m)}.parquet") for m in [*DESIGN["models"], "mix"]
        )
        np.testing.assert_allclose(mix[column], sum(m[column] for m in members) / 3, atol=1e-7)
        assert mix[["id", "month"]].equals(members[0][["id", "month"]])
    assert fits(designed.stamps()) == fit_names(DESIGN["models"])
    assert "mix" in set(designed.read("tables/performance.csv").model)


@together
def test_importance_is_the_fall_in_r2_with_a_rank_set_to_zero(designed):
    importance = designed.read("tables/importance.csv").set_index(["model", "feature"]).importance
    table = ranked_rows()
    for name in NAMES:
        fall = r_squared(ols_forecasts(table)) - r_squared(ols_forecasts(table, [name]))
        assert importance["ols", name] == pytest.approx(fall, abs=1e-6)

    results = api.load(designed.results)
    rows = table[table.month >= "2003"]
    stored = results.stocks("mix").forecast.to_numpy()
    np.testing.assert_array_equal(results.predict("mix", rows).forecast, stored)
    blank = results.predict("mix", rows.assign(value=np.nan))
    fall = r_squared(rows.assign(forecast=stored)) - r_squared(blank)
    assert importance["mix", "value"] == pytest.approx(fall, abs=1e-6)


@together
def test_january_owes_nothing_to_the_future_under_these_designs(designed, tmp_path):
    project, table = designed.copy(tmp_path / "scrambled", results=False), stocks()
    later, numbers = table.date >= "2004-01-01", [*NAMES, "ret"]
    table.loc[later, numbers] = np.random.default_rng(5).normal(0, 0.1, (later.sum(), 4))
    table.to_parquet(project.folder / "stocks.parquet")
    project.run("performance", TARGETS[-1])
    files = ["bounds/{}/2004/q5", "uncertainty/{}", *(f"positions/{{}}/{rule}" for rule in RULES)]
    for model in [*DESIGN["models"], "mix"]:
        for name in (f"{file.format(model)}.parquet" for file in files):
            ours, theirs = (each.read(name) for each in (project, designed))
            assert not ours.equals(theirs)
            known = [frame[frame.month <= "2004-01-31"] for frame in (ours, theirs)]
            pd.testing.assert_frame_equal(*known, check_exact=True)


def test_importance_finds_the_simulated_markets_true_characteristics(tmp_path):
    panel = {"layout": "simulated", "stocks": 1200, "characteristics": 12, "first_year": 2005}
    window = {"train_years": 5, "validation_years": 1, "last_test_year": 2016}
    grids = {"xgb": {"max_depth": 3, "learning_rate": 0.1, "n_estimators": 50}}
    project = Project.new(tmp_path, panel=panel, window=window, grids=grids, models=["xgb"])
    project.set(factors={}, target="demeaned")
    project.run("results/study/tables/importance.csv", cores=2)
    importance = project.read("tables/importance.csv").set_index("feature").importance
    assert set(importance.nlargest(6).index) == {"size", "beme", "op", "inv", "c05", "c06"}


def three_test_years(project):
    """Enough months for a p-value."""
    stocks("2005-11").to_parquet(project.folder / "stocks.parquet")
    (project.folder / "factors.csv").write_text(factors("2005-11"))
    return project


def assert_each_equals_its_own_run(project, places):
    table = project.read("tables/sensitivity.csv")
    keys = list(yaml.safe_load((project.folder / "study.yaml").read_text())["sensitivity"])
    assert list(table)[: len(keys) + 5] == [*keys, "model", *GAP[:4]]
    assert table.p_value.notna().any()
    variants = list(table.groupby(list(keys), sort=False))
    for place, settings in places.items():
        alone = project.copy(project.folder.parent / f"alone {place}", results=False)
        alone.set(**settings)
        alone.run("results/study/tables/sharpe_gaps.csv")
        level = f"q{100 * settings.get('headline_level', 0.05):g}"
        expected = alone.read("tables/sharpe_gaps.csv").query(f"sort == '{level}'")
        assert variants[place][1].model.tolist() == expected.model.tolist()
        np.testing.assert_array_equal(variants[place][1][GAP], expected[GAP])


@pytest.mark.slow
def test_variants_equal_the_studies_run_alone_and_share_their_fits(tmp_path):
    grid = {"target": ["excess", "demeaned"], "window.folds": [3, 4], "min_pool": [1, 30]}
    mix = {"mix": ["pls", "xgb"]}
    project = Project.new(tmp_path / "a", models=mix["mix"], combinations=mix, sensitivity=grid)
    check = three_test_years(project).run("check")
    # Each target has a point fit, three fold fits and four others, for two models and three years.
    assert "8 variants" in check
    assert "They add 72 fits to the study's own 24." in check
    ran = project.rerun(SENSITIVITY, cores=2)
    assert sum(job.startswith("saved_models/") for job in ran) == 96
    assert not [
        job for job in ran if job.startswith(("portfolios/", "bounds/", "analyses/placebo"))
    ]
    assert "uses every fit" in project.run("unused_fits")
    last = {"target": "demeaned", "window__folds": 4, "min_pool": 30}
    assert_each_equals_its_own_run(project, {4: {"min_pool": 30}, 7: last})

    project.set(**last)  # to adopt a variant costs no fit
    assert not fits(project.rerun("performance"))


@pytest.mark.slow
def test_any_setting_may_vary(tmp_path):
    grid = {
        "panel.features": [NAMES, ["value", "rest"]],
        "window.expanding": [False, True],
        "seed": [3],
        "headline_level": [0.1],
        "grids.xgb.max_depth": [1, 2],
        "portfolio.bins": [4],
    }
    outside = {"mine": {"path": "mine.parquet", "dated_by": "month_before"}}
    project = Project.new(tmp_path / "a", sensitivity=grid, outside_forecasts=outside)
    mine = stocks("2005-11").eval("forecast = value / 100")
    mine.to_parquet(three_test_years(project).folder / "mine.parquet")
    project.run(cores=2)
    fixed = {"seed": 3, "headline_level": 0.1, "portfolio__bins": 4}
    changed = {"panel__features": ["value", "rest"], "window__expanding": True}
    places = {0: fixed | {"grids__xgb__max_depth": 1}, 7: fixed | changed}
    assert_each_equals_its_own_run(project, places)
    assert "Nothing to be done" in project.run()

    project.set(sensitivity={"seed": [0, 3]})
    assert not fits(rebuild(project))
    project.set(sensitivity="none")
    rebuild(project)
    assert not (project.results / "variants").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sensitivity": {"window.train_years": [2, 9]}}, "variant with window.train_years: 9"),
        ({"sensitivity": {"portfolio.weighting": ["value"]}}, "panel.columns.market_cap"),
        ({"models": ["m"], "custom_models": {"m": OLS | {"features": ["sise"]}}}, "mean 'size'"),
    ],
)
def test_what_the_data_cannot_serve_is_refused_before_any_fit(small, change, words):
    small.set(seed=1, **change)
    assert not small.rerun(succeeds=False)
    assert words in small.output
