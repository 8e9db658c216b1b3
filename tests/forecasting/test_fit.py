import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor

from boundsort.errors import InputError
from boundsort.forecasting.fit import fit_model, job_seed
from boundsort.forecasting.models import pls
from boundsort.forecasting.moments import monthly_moments
from boundsort.forecasting.predict import forecast, predict_rows
from boundsort.forecasting.task import Candidate, grid_points
from boundsort.months import january
from tests.forecasting.builders import YEAR, fit, make_panel, make_study, make_task

FAMILIES = ["enet", "pcr", "pls", "rf", "xgb", "nn2", "extra"]
SMALL = {
    "grids": {
        "enet": {"alpha": [0.001, 0.003]},
        "rf": {"max_depth": [2, 4], "max_features": 3, "n_estimators": 10},
        "xgb": {"max_depth": 2, "learning_rate": 0.2, "n_estimators": 20},
        "nn": {"l1": 1e-5, "learning_rate": 0.01, "seeds": 2, "epochs": 2, "batch_size": 500},
    },
    "custom_models": {
        "extra": {
            "estimator": "sklearn.ensemble.ExtraTreesRegressor",
            "grid": {"n_estimators": 3, "max_depth": 4},
        }
    },
}
BY_ROW = ["stock", "month", "realized", "features", "industry"]


def rich_panel(seed=0):
    return make_panel(stocks=37, features=9, macro=2, industries=3, seed=seed)


def keep_rows(panel, rows):
    return replace(panel, **{name: getattr(panel, name)[rows] for name in BY_ROW})


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.parametrize(("fold", "target"), [(0, "excess"), (4, "excess"), (0, "demeaned")])
def test_nothing_dated_from_january_on_changes_a_bit(model, fold, target):
    panel, scrambled, other = rich_panel(), rich_panel(), rich_panel(seed=1)
    later, unearned = panel.month > january(YEAR), panel.month >= january(YEAR)
    scrambled.realized[unearned] = other.realized[unearned]
    scrambled.features[later] = other.features[later]
    scrambled.macro[-11:] = other.macro[-11:]
    # A column, and an industry with the first code, that appear only later.
    scrambled.industry[:] = np.where(later, other.industry, panel.industry + 1)
    new_column = np.insert(scrambled.features, 2, later * other.features[:, 0], axis=1)
    scrambled = replace(scrambled, features=new_column)
    if model == "extra":  # a custom model gets every column of the file, blank or not
        panel = replace(panel, features=np.insert(panel.features, 2, 0, axis=1))
    deleted = replace(keep_rows(panel, ~later), macro=panel.macro[:-11])
    deleted.realized[-37:] = np.nan

    whole = fit(panel, model, fold, target=target, **SMALL)
    early = ~later[whole.rows]
    assert np.ptp(whole.prediction[early]) > 0
    for changed in scrambled, deleted:
        result = fit(changed, model, fold, target=target, **SMALL)
        assert_array_equal(result.prediction[: early.sum()], whole.prediction[early])
        assert result.record["grid"] == whole.record["grid"]


@pytest.mark.parametrize("model", ["enet", "pcr", "pls", "rf", "xgb", "extra"])
def test_a_demeaned_target_is_a_panel_demeaned_beforehand(model):
    panel = rich_panel()
    panel.realized[:] += 0.05 * np.sin(panel.month)
    returns = pd.Series(panel.realized)
    by_hand = replace(
        panel, realized=(returns - returns.groupby(panel.month).transform("mean")).to_numpy()
    )
    ours, theirs = fit(panel, model, target="demeaned", **SMALL), fit(by_hand, model, **SMALL)
    np.testing.assert_allclose(ours.prediction, theirs.prediction, atol=1e-7)
    scores = [[point["validation_mse"] for point in each.record["grid"]] for each in (ours, theirs)]
    np.testing.assert_allclose(*scores, rtol=1e-6)


@pytest.mark.parametrize("names", [["X03", "x00", "x08"], [f"x{n:02d}" for n in range(9)][::-1]])
def test_a_model_on_named_features_gets_those_alone_in_their_order(names):
    panel = rich_panel()
    panel.features[panel.month < january(YEAR), 8] = 0  # kept, although it does not vary
    grid = {"n_estimators": 1, "max_depth": 4, "max_features": 1, "random_state": 0}
    model = {"estimator": SMALL["custom_models"]["extra"]["estimator"], "grid": grid}
    result = fit(panel, "few", custom_models={"few": model | {"features": names}})
    x = panel.features[:, [int(name[1:]) for name in names]]
    train = (panel.month < january(YEAR - 1)) & np.isfinite(panel.realized)
    expected = ExtraTreesRegressor(**grid).fit(x[train], panel.realized[train])
    assert_array_equal(result.prediction, expected.predict(x[result.rows]))


@pytest.mark.parametrize("model", FAMILIES)
def test_the_changes_without_a_characteristic_are_those_of_a_zeroed_one(model):
    panel, study = rich_panel(), make_study(**SMALL)
    panel = replace(panel, industry_labels=list("abc"))
    found = fit_model(panel, monthly_moments(panel), study.model(model), study, YEAR, 0)
    rows = np.flatnonzero(panel.month == january(YEAR))
    whole = forecast(found, panel, rows, model)
    changes = found.predict.changes(found.columns.on(panel).block(rows))
    assert np.abs(changes).max() > 1e-3
    for column, change in enumerate(changes):
        zeroed = replace(panel, features=panel.features * (np.arange(9) != column))
        np.testing.assert_allclose(change, forecast(found, zeroed, rows, model) - whole, atol=1e-6)


@pytest.mark.parametrize("model", FAMILIES)
def test_equal_features_get_equal_forecasts(model):
    panel = rich_panel()
    twins = np.flatnonzero((panel.stock % 3 == 0) & (panel.month >= january(YEAR)))
    panel.features[twins], panel.industry[twins] = panel.features[0], 1
    result = fit(panel, model, **SMALL)
    by_month = result.prediction[np.isin(result.rows, twins)].reshape(12, -1)
    assert not np.ptp(by_month, axis=1).any()
    assert not result.record["constant"]


def test_ties_hold_even_for_a_predictor_that_depends_on_position():
    panel = make_panel(stocks=4, industries=2)
    panel.features[:4], panel.industry[:4] = 0.0, [0, 0, 1, 0]
    panel.features[1, 0], panel.features[3, 0] = -0.0, 0.5
    design = make_task(panel, "pls").train.design
    a, b, c, d = predict_rows(lambda block: np.arange(len(block.industry)), design, np.arange(4))
    assert a == b
    assert len({a, c, d}) == 3


def test_folds_predict_each_return_of_the_window_once_and_the_point_fit_every_row():
    panel = make_panel()
    rows = np.concatenate([fit(panel, "pcr", fold).rows for fold in range(1, 6)])
    past = panel.month < january(YEAR)
    assert sorted(rows) == np.flatnonzero(past & ~np.isnan(panel.realized)).tolist()
    assert_array_equal(fit(panel, "pcr").rows, np.flatnonzero(~past))


@pytest.mark.parametrize("model", FAMILIES)
def test_the_record_is_json_and_names_the_best_grid_point(model):
    panel = rich_panel()
    record = json.loads(json.dumps(fit(panel, model, **SMALL).record, allow_nan=False))
    points = grid_points(make_study(**SMALL).grid(model))
    assert [entry["params"] for entry in record["grid"]] == points
    best = min(record["grid"], key=lambda entry: entry["validation_mse"])
    assert record["chosen"] == best["params"]
    assert record["train_rows"] == np.isfinite(panel.realized[: 48 * 37]).sum()
    assert (record["features"], record["device"]) == (9 * 3 + 3, "cpu")


@pytest.mark.parametrize("alphas", [[5, 9], [9, 5]])
def test_the_first_of_equals_wins_and_a_constant_fit_is_recorded(alphas):
    record = fit(make_panel(), "enet", grids={"enet": {"alpha": alphas}}).record
    assert record["chosen"]["alpha"] == alphas[0]
    assert record["constant"]


@pytest.mark.parametrize("model", FAMILIES)
def test_with_no_varying_feature_the_forecast_is_the_training_mean(model):
    panel = make_panel()
    panel.features[panel.month < january(YEAR - 1)] = 0
    result = fit(panel, model, **SMALL)
    assert result.prediction == pytest.approx(np.nanmean(panel.realized[: 48 * 40]))


@pytest.mark.parametrize("model", FAMILIES)
def test_industries_alone_can_carry_a_fit(model):
    panel = make_panel(macro=1, industries=2)
    panel.features[:] = 0
    panel.realized[:] += 0.1 * panel.industry
    result = fit(panel, model, **SMALL)
    assert result.record["features"] == (12 if model == "extra" else 2)
    assert len(set(result.prediction)) == 2


def test_a_window_may_open_a_month_before_the_first_holding_month():
    panel = rich_panel()
    short = replace(keep_rows(panel, slice(37, None)), macro=panel.macro[1:])
    assert fit(short, "pls", fold=5).rows[0] == np.flatnonzero(~np.isnan(short.realized))[0]
    assert fit(short, "pls").record["train_rows"] == np.isfinite(short.realized[: 47 * 37]).sum()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (slice(0, 48 * 40), "no return to train on in 2000-01 to 2003-12"),
        (slice(48 * 40, 60 * 40), "no return to validate on in 2004-01 to 2004-12"),
    ],
)
def test_a_split_with_no_returns_is_refused(rows, message):
    panel = make_panel()
    panel.realized[rows] = np.nan
    with pytest.raises(InputError, match=message):
        fit(panel, "pls")


def test_missing_macro_months_are_refused():
    panel = rich_panel()
    panel.macro[-2:] = np.nan
    with pytest.raises(InputError, match="2005-11 to 2005-12"):
        fit(panel, "rf", **SMALL)


def fit_with_scores(monkeypatch, scores, level=0.0):
    def candidates(task):
        for point, mse in zip(grid_points(task.grid), scores, strict=True):
            yield Candidate(point, mse, pls.Fitted(level, np.zeros(5)))

    monkeypatch.setattr(pls, "candidates", candidates)
    return fit(make_panel(), "pls", grids={"pls": {"n_components": [1, 2]}})


def test_a_diverged_grid_point_never_wins(monkeypatch):
    record = fit_with_scores(monkeypatch, [np.nan, 3.0]).record
    assert record["chosen"] == {"n_components": 2}
    assert [entry["validation_mse"] for entry in record["grid"]] == [None, 3.0]


def test_forecasts_that_are_not_finite_are_refused(monkeypatch):
    with pytest.raises(InputError, match="no grid point gave finite forecasts"):
        fit_with_scores(monkeypatch, [np.nan, np.inf])
    with pytest.raises(InputError, match="some forecasts are not finite"):
        fit_with_scores(monkeypatch, [1.0, 2.0], level=np.inf)


def test_the_seed_depends_on_the_study_the_model_the_year_and_the_fold():
    grid = {"seed": [0, 1], "model": ["nn1", "nn2"], "year": [2000, 2001], "fold": [0, 1]}
    assert len({job_seed(**point) for point in grid_points(grid)}) == 16


@pytest.mark.parametrize("model", ["rf", "xgb", "extra"])
def test_the_studys_seed_reaches_the_model(model):
    first, second = (fit(make_panel(), model, seed=seed, **SMALL).prediction for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_a_grid_too_large_to_search_is_refused():
    many = list(range(1, 100))
    with pytest.raises(ValueError, match="9,801 points"):
        make_study(grids={"enet": {"alpha": many, "l1_ratio": [1 / value for value in many]}})


def test_a_linear_fit_loads_no_other_engine():
    script = (
        "import sys; from tests.forecasting.builders import fit, make_panel;"
        "fit(make_panel(), 'pls', device='auto');"
        "print(*{'torch', 'xgboost', 'sklearn', 'numba'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).split() == []
