import re
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from boundsort.errors import InputError
from boundsort.forecasting.models.custom import check_custom
from boundsort.months import january
from boundsort.study.models import CustomModel, ModelSettings
from tests.forecasting.builders import YEAR, fit, make_panel

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


def fit_custom(estimator, seed=0, **grid):
    models = {"mine": {"estimator": estimator, "grid": grid}}
    return fit(make_panel(), "mine", seed=seed, custom_models=models)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return tmp_path


def test_ridge_is_searched_and_equals_ridge_on_the_training_rows():
    panel = make_panel()
    result = fit_custom("sklearn.linear_model.Ridge", alpha=[1e6, "1e-2"])
    assert result.record["chosen"] == {"alpha": 0.01}
    rows = (panel.month < january(YEAR - 1)) & ~np.isnan(panel.realized)
    ridge = Ridge(0.01).fit(panel.features[rows], panel.realized[rows])
    assert_allclose(result.prediction, ridge.predict(panel.features[result.rows]), atol=1e-7)


@pytest.mark.parametrize("estimator", ["sklearn.tree.ExtraTreeRegressor", "xgboost.XGBRegressor"])
def test_random_state_follows_the_seed_unless_the_grid_sets_it(estimator):
    grid = {"subsample": 0.5, "n_estimators": 2} if "xgboost" in estimator else {}
    free = [fit_custom(estimator, seed, **grid).prediction for seed in (0, 0, 1)]
    fixed = [fit_custom(estimator, seed, **grid, random_state=7).prediction for seed in (0, 1)]
    assert_array_equal(free[0], free[1])
    assert not np.array_equal(free[0], free[2])
    assert_array_equal(*fixed)


def test_one_and_one_point_zero_are_different_grid_points():
    grid = {"max_features": [1, 1.0], "max_depth": 3}
    scores = fit_custom("sklearn.tree.DecisionTreeRegressor", **grid).record["grid"]
    assert scores[0]["validation_mse"] != scores[1]["validation_mse"]


@pytest.mark.parametrize(
    ("estimator", "grid", "message"),
    [
        ("sklearn.linear_model.Rigde", {}, "cannot import sklearn.linear_model.Rigde"),
        ("no_such_module.Model", {}, "cannot import no_such_module.Model"),
        ("sklearn.preprocessing.StandardScaler", {}, "not a class with `fit` and `predict`"),
        ("sklearn.linear_model.Ridge", {"alpah": 1}, "unexpected keyword argument 'alpah'"),
        ("sklearn.linear_model.Ridge", {"alpha": [1, -1]}, "'alpha' parameter of Ridge must be"),
        ("sklearn.ensemble.VotingRegressor", {}, "required positional argument"),
    ],
)
def test_a_bad_path_or_argument_is_refused_before_any_fit(estimator, grid, message):
    with pytest.raises(InputError, match=f"custom_models.mine.*{re.escape(message)}"):
        check_custom(
            ModelSettings("mine", CustomModel(estimator=estimator, grid=grid).grid, estimator)
        )


def test_an_estimator_that_refuses_the_data_gives_a_plain_error():
    with pytest.raises(InputError, match=r"custom_models\.mine fails with"):
        fit_custom("sklearn.linear_model.LogisticRegression")


def test_an_estimator_that_draws_from_the_global_state_is_reproducible(folder):
    (folder / "lottery.py").write_text(
        "import numpy as np\n"
        "class Lottery:\n"
        "    def fit(self, x, y): self.slopes = np.random.rand(x.shape[1], 1)\n"
        "    def predict(self, x): return x @ self.slopes\n"
    )
    assert_array_equal(*(fit_custom("lottery.Lottery").prediction for _ in range(2)))


def test_the_examples_in_the_docs_run(folder):
    section = PAGE.read_text().split("## Your own regressor")[1].split("\n## ")[0]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    (folder / "my_models.py").write_text(blocks["python"])
    settings = yaml.safe_load(blocks["yaml"])
    assert len(settings["custom_models"]) == 2
    for name, model in settings["custom_models"].items():
        check_custom(ModelSettings(name, CustomModel(**model).grid, model["estimator"]))
        assert not fit(make_panel(), name, **settings).record["constant"]


class PicksByPosition:
    def fit(self, x, y):
        pass

    def predict(self, x):
        return x[:, 2] + x[:, 5 * 2 + 3]


def test_columns_keep_their_places_when_one_is_blank_in_training():
    panel = make_panel(macro=2, industries=3)
    panel.features[panel.month < january(YEAR), 0] = 0
    panel.macro[:60, 0] = 1
    result = fit(
        panel, "mine", custom_models={"mine": {"estimator": f"{__name__}.PicksByPosition"}}
    )
    series, x = panel.macro[:, 1], panel.features[result.rows]
    multiplier = ((series - series[:48].mean()) / series[:48].std())[60:].repeat(40)
    assert_allclose(result.prediction, x[:, 2] + x[:, 3] * multiplier, atol=1e-5)
