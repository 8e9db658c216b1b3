"""However a run ends, finished fits are kept, no worker is left, and the study can go on."""

import os
import signal
import time

import psutil
import pytest

from boundsort.forecasting.saved import is_whole_archive
from tests.workflow.project import (
    SAVED,
    Project,
    assert_nothing_foreign,
    assert_same_results,
    finish,
    fits,
    from_nothing,
    stocks,
)

# While the file `trap` exists, the third fit waits for it to go, and then does what it said.
TRAPPED_MODEL = """
import os, resource, time
from pathlib import Path
from sklearn.linear_model import Ridge

fitted = []

class Trapped(Ridge):
    def fit(self, x, y):
        fitted.append(1)
        if len(fitted) == 3 and Path("trap").exists():
            order = Path("trap").read_text()
            Path("caught.tmp").write_text(str(os.getpid()))
            Path("caught.tmp").rename("caught")
            while Path("trap").exists():
                time.sleep(0.05)
            if order == "fill the disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        return super().fit(x, y)
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    model = {"mine": {"estimator": "trapped.Trapped"}}
    project = Project.new(tmp_path_factory.mktemp("unbroken"), models=["mine"], custom_models=model)
    (project.folder / "trapped.py").write_text(TRAPPED_MODEL)
    project.run("performance")
    return project


@pytest.fixture
def project(unbroken, tmp_path):
    return unbroken.copy(tmp_path / "broken", results=False)


def start_and_catch(project, order=""):
    """Start a run, and return it with its worker once that is in the middle of a fit."""
    (project.folder / "trap").write_text(order)
    run, deadline = project.start("performance"), time.monotonic() + 120
    while not (project.folder / "caught").exists():
        assert run.poll() is None, run.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return run, psutil.Process(int((project.folder / "caught").read_text()))


def running(processes):
    alive = psutil.wait_procs(processes, timeout=10)[1]
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("crash", "message"),
    [
        ("ctrl-c", "Run the same command again"),
        pytest.param("kill -9", "", marks=pytest.mark.oldest),
        pytest.param("kill the worker", "ran out of memory", marks=pytest.mark.slow),
        pytest.param("fill the disk", "The disk is full", marks=pytest.mark.slow),
    ],
)
def test_a_crashed_study_resumes(project, unbroken, crash, message):
    run, worker = start_and_catch(project, crash)
    family = psutil.Process(run.pid).children(recursive=True)
    match crash:
        case "ctrl-c":
            os.killpg(run.pid, signal.SIGINT)
        case "kill -9":
            run.kill()
        case "kill the worker":
            worker.kill()
        case "fill the disk":
            (project.folder / "trap").unlink()
    assert message in finish(run, succeeds=False)
    assert not running(family)
    kept = project.stamps()
    assert len(fits(kept)) == 2
    assert all(is_whole_archive(str(file)) for file in project.results.glob(SAVED))

    (project.folder / "trap").unlink(missing_ok=True)
    assert "The last run did not finish" in project.run("performance")
    assert kept.items() <= project.stamps().items()
    assert_same_results(project, unbroken)


@pytest.mark.slow
def test_a_second_run_is_refused_and_another_study_is_not(project, unbroken):
    run, _ = start_and_catch(project)
    assert "Another run is writing" in project.run("performance", succeeds=False)
    project.run("-n")
    (project.folder / "other.yaml").write_text((project.folder / "study.yaml").read_text())
    project.run("performance", "--config", "models=[pcr]", study="other.yaml")
    assert (project.folder / "results/other/tables/performance.csv").exists()
    (project.folder / "trap").unlink()
    finish(run)
    assert_same_results(project, unbroken)


def test_an_edit_of_a_custom_model_refits_it(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "edited")
    (project.folder / "trapped.py").write_text(TRAPPED_MODEL + "# a comment")
    assert not project.rerun("fits")
    (project.folder / "trapped.py").write_text(TRAPPED_MODEL.replace("fit(x, y)", "fit(x, -y)"))
    assert fits(project.rerun("fits")) == fits(unbroken.stamps())


@pytest.mark.slow
def test_code_that_is_edited_during_a_run_and_put_back_leaves_no_trace(project, unbroken):
    run, _ = start_and_catch(project)
    project.write("trapped.py", TRAPPED_MODEL.replace("fit(x, y)", "fit(x, -y)"))
    project.write("trapped.py", TRAPPED_MODEL)
    (project.folder / "trap").unlink()
    assert "trapped.py was changed during the run" in finish(run, succeeds=False)
    assert len(fits(project.stamps())) == 2
    project.run("performance")
    assert_same_results(project, unbroken)


@pytest.mark.slow
def test_an_interrupted_run_leaves_nothing_of_the_earlier_study(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "interrupted")
    stocks().eval("ret = -ret").to_parquet(project.folder / "stocks.parquet")
    run, _ = start_and_catch(project)
    os.killpg(run.pid, signal.SIGINT)
    finish(run, succeeds=False)
    (project.folder / "trap").unlink()
    assert_nothing_foreign(project, from_nothing(project, "performance"))
