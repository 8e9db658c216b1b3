"""Users' own regressors, through whole runs."""

import pytest

from boundsort import api
from boundsort.errors import InputError
from tests.workflow.project import (
    Project,
    assert_same_results,
    fit_names,
    fits,
    from_nothing,
    rebuild,
    stocks,
)

slow = pytest.mark.slow
ALL_FITS = fit_names(["mine"], [2004])
SIGNED = """
from pathlib import Path

class Mine:
    def __init__(self, weights=None):
        self.weights = weights

    def fit(self, x, y):
        self.slope = 0.01 * (float(Path(self.weights).read_text()) if self.weights else 1)

    def predict(self, x):
        return self.slope * x[:, 2]
"""


def study_of(folder, estimator="mine.Mine", **grid):
    model = {"mine": {"estimator": estimator, "grid": grid}}
    project = Project.new(folder / "study", models=["mine"], custom_models=model, levels=[0.05])
    project.set(window__first_test_year=2004)
    return project


def sharpe(project):
    return project.read("tables/performance.csv").sharpe[0]


@pytest.mark.parametrize(
    "place", ["editable", pytest.param("clone", marks=slow), pytest.param("weights", marks=slow)]
)
def test_an_edit_is_seen_wherever_the_model_lies(tmp_path, place):
    project = study_of(tmp_path, **{"weights": "w.txt"} if place == "weights" else {})
    file, options = project.folder / "mine.py", {}
    if place == "editable":  # all that `pip install -e` does is to put a folder on the path
        file, options = tmp_path / "mine.py", {"env": {"PYTHONPATH": str(tmp_path)}}
    elif place == "clone":
        file = project.source("cli.py").parents[1] / "mine.py"
    file.write_text(SIGNED)
    project.write("w.txt", "1")
    project.run("performance", **options)
    before = sharpe(project)
    if place == "weights":
        project.write("w.txt", "-1")
    else:
        file.write_text(SIGNED.replace("0.01", "-0.01"))
    assert fits(rebuild(project, "performance", **options)) == ALL_FITS
    assert f"{'w.txt' if place == 'weights' else 'mine.py'} changed" in project.output
    assert sharpe(project) == pytest.approx(-before)


def test_an_unrelated_file_beside_the_model_changes_nothing(tmp_path):
    project = study_of(tmp_path, "scripts.mine.Mine")
    project.write("scripts/mine.py", SIGNED)
    project.run("performance")
    project.write("scripts/plot.py", "import matplotlib")
    assert not project.rerun("performance")


TORCH = """
class Mine:
    def fit(self, x, y):
        from torch import nn
        self.net = nn.Sequential(nn.Linear(3, 4), nn.Dropout(), nn.Linear(4, 1))

    def predict(self, x):
        import torch
        return 0.01 * self.net(torch.tensor(x)).detach().numpy()
"""


@slow
def test_a_pytorch_model_gives_the_same_twice(tmp_path):
    project = study_of(tmp_path)
    project.write("mine.py", TORCH)
    project.run("performance")
    assert_same_results(project, from_nothing(project, "performance", cores=2))


@slow
def test_a_model_that_cannot_be_pickled_still_runs(tmp_path):
    project = study_of(tmp_path)
    ridge = "import threading\nfrom sklearn.linear_model import Ridge\nclass Mine(Ridge):\n"
    project.write("mine.py", ridge + " pass")
    project.run("performance")
    expected = project.read("tables/performance.csv")
    locked = " def fit(self, x, y):\n  self.lock = threading.Lock()\n  return super().fit(x, y)"
    project.write("mine.py", ridge + locked)
    assert fits(project.rerun("performance")) == ALL_FITS
    assert project.read("tables/performance.csv").equals(expected)
    frame = stocks().rename(columns={"date": "month"}).query("month > '2004'")
    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(InputError, match="cannot be pickled"),
    ):
        patch.syspath_prepend(project.folder)
        api.load(project.results).predict("mine", frame)


@slow
def test_grids_of_words_lists_and_switches_reach_the_report(tmp_path):
    ridge = {"solver": "svd", "alpha": [1, 10.5], "fit_intercept": [True, False], "max_iter": None}
    network = {"hidden_layer_sizes": [[32, 16], [4]], "max_iter": 2}
    project = study_of(tmp_path, "sklearn.linear_model.Ridge", **ridge)
    project.set(
        custom_models__net={"estimator": "sklearn.neural_network.MLPRegressor", "grid": network},
        models=["mine", "net", "enet"],
    )
    project.run()
    chosen = set(project.read("tables/hyperparameters.csv").value)
    assert "svd" in chosen
    assert chosen & {"[32, 16]", "[4]"}
    assert "hidden_layer_sizes" in (project.results / "report.html").read_text()


@pytest.mark.parametrize(
    ("where", "action", "message"),
    [
        ("fit", "sys.exit()", "custom_models.mine calls sys.exit"),
        ("fit", "ctypes.string_at(0)", "The model mine crashed its worker with SIGSEGV"),
        pytest.param("fit", "os._exit(3)", "The model mine crashed", marks=slow),
        pytest.param("predict", "sys.exit(2)", "custom_models.mine calls sys.exit(2)", marks=slow),
        pytest.param("__init__", "os.abort()", "custom_models.mine crashed", marks=slow),
    ],
)
def test_a_model_that_ends_its_process_is_named(tmp_path, where, action, message):
    project = study_of(tmp_path)
    ending = f"    def {where}(self, *_):\n        import ctypes, os, sys; {action}\n"
    project.write("mine.py", SIGNED + ending)
    output = project.run("performance", succeeds=False)
    assert message in output
    assert "memory" not in output
