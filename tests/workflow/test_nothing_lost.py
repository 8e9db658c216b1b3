"""No file of the user's is changed, no fit is lost, and no old result passes for a new one."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from tests.workflow.project import (
    SAVED,
    Project,
    assert_nothing_foreign,
    assert_same_results,
    documented,
    fit_names,
    fits,
    from_nothing,
    rebuild,
    stocks,
)

slow = pytest.mark.slow


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        pytest.param("tables/baseline.tex", marks=slow),
        pytest.param("logs/report.html.log", marks=slow),
        pytest.param("boundsort.json", marks=slow),
        pytest.param(".receipts/lunch.json", marks=slow),
    ],
)
def test_a_folder_with_a_file_that_would_be_replaced_is_refused(tmp_path, name):
    project = Project.new(tmp_path, results=".")
    project.write(name, '{"mine": 1}')
    before = contents(tmp_path)
    assert "did not make and would replace" in project.run("fits", succeeds=False)
    assert before.items() <= contents(tmp_path).items()


def test_other_files_in_the_folder_are_left_as_they_are(tmp_path):
    project = Project.new(tmp_path, results=".", models=["pls"])
    names = [".cache/data/extract.csv", ".cache/scratch/a", "tables/mine.csv", "logs/check.log"]
    for name in [*names, "forecasts/mine/2003.parquet", "saved_models/mine.npz"]:
        project.write(name, "mine")
    before = contents(tmp_path)
    project.run("performance")
    project.run("performance", "--config", "models=[pcr]")
    assert before.items() <= contents(tmp_path).items()
    assert set(pd.read_csv(tmp_path / "tables/performance.csv").model) == {"pcr"}


def test_a_file_put_under_a_results_name_later_is_refused_too(small):
    (small.results / "report.html").write_text("mine")
    assert "report.html, which boundsort did not make" in small.run(succeeds=False)
    assert (small.results / "report.html").read_text() == "mine"


def test_two_study_files_of_one_name_do_not_share_a_folder(small, finished_small):
    small.write("japan/study.yaml", (small.folder / "study.yaml").read_text() + "seed: 1")
    output = small.run("performance", study="japan/study.yaml", succeeds=False)
    assert "holds the results of study.yaml" in output
    assert_same_results(small, finished_small)
    (small.folder / "study.yaml").unlink()  # so it was only moved
    small.run("performance", study="japan/study.yaml")


@pytest.mark.oldest
def test_an_edit_undone_costs_no_fit(small, finished_small):
    small.set(window__train_years=1, window__first_test_year=2003)
    assert fits(small.rerun("performance")) == fit_names(["pls"])
    assert "8 new fits to make. The 8 made earlier are kept." in small.output
    assert "6 of pls: window.years changed" in small.output
    small.set(window__train_years=2)
    assert not fits(small.rerun("performance"))
    assert "new fit" not in small.output
    assert_same_results(small, finished_small)


def test_an_upgrade_that_changes_no_number_costs_no_fit(small):
    small.replace_code("forecasting/fit.py", "no grid point gave finite", "nothing gave finite")
    assert not small.rerun("performance")
    small.replace_code("forecasting/fit.py", "best_rank", "rank_of_best")
    assert "8 of pls: boundsort's pls code changed" in small.run("performance", "-n")
    record = [sys.executable, "-m", "boundsort.tracking.fit_code", "same"]
    subprocess.run(record, cwd=small.code / "workflow_scripts", check=True)
    assert not fits(small.rerun("performance"))


def test_a_result_that_was_altered_is_made_again_and_the_edit_is_kept(small, finished_small):
    file = small.results / "forecasts/pls/2003.parquet"
    status = file.stat()
    pd.read_parquet(file).sort_values("forecast").to_parquet(file)
    edited = file.read_bytes()
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not fits(small.rerun("performance"))
    assert_same_results(small, finished_small)
    assert list(contents(small.results / ".set_aside").values()) == [edited]


@slow
def test_whatever_is_cut_short_or_deleted_is_made_again(project, finished):
    fit = next(project.results.glob("saved_models/xgb/2004/fold2-*"))
    names = ["report.html", "tables/levels.tex", "tables/coverage.csv", "fits/enet/2003/point.json"]
    receipt = project.results / ".receipts/figures/wealth.pdf.json"
    for file in [fit, receipt, *(project.results / name for name in names)]:
        file.write_bytes(file.read_bytes()[:100])
    (project.results / "positions/enet/q5.parquet").unlink()
    assert fits(project.rerun()) == fit_names(["xgb"], [2004], [2])
    assert_same_results(project, finished)
    assert not project.rerun()


@slow
@pytest.mark.parametrize("change", ["data", "costs"])
def test_a_narrow_target_leaves_nothing_of_the_earlier_study(project, change):
    if change == "data":
        stocks().eval("ret = -ret").to_parquet(project.folder / "stocks.parquet")
        project.run("performance")
        assert "tables/performance.csv" in documented(project.results)
    else:
        project.set(portfolio__cost_bps=5)
        assert not project.rerun("fits")
    assert "report.html" not in documented(project.results)
    assert_nothing_foreign(project, from_nothing(project))


@slow
def test_folds_models_and_years_that_are_removed_leave_only_their_fits(small):
    small.set(window__folds=5, models=["pls", "pcr"])
    small.run("performance")
    saved = set(small.results.glob(SAVED))
    small.set(window__folds=3, models=["pls"], window__first_test_year=2004)
    fifth = "results/study/residuals/pls/2004/fold5.parquet"
    assert "no result of this one" in small.run(fifth, succeeds=False)
    assert not fits(rebuild(small, "performance"))
    assert set(small.results.glob(SAVED)) == saved
    assert not (small.results / "forecasts/pcr").exists()


@pytest.mark.oldest
def test_touch_cannot_pass_old_results_for_new(small, finished_small):
    small.set(seed=1)
    output = small.run("performance", "--touch", succeeds=False)
    assert "cannot vouch" in output
    assert "Sharpe" not in output
    assert_same_results(small, finished_small)


@slow
def test_outside_forecasts_reordered(small):
    for name, sign in (("a", 1), ("b", -1)):
        given = pd.concat(small.read(f"forecasts/pls/{year}.parquet") for year in (2003, 2004))
        given = given.assign(date=given.month, forecast=sign * given.forecast)
        given.to_parquet(small.folder / f"{name}.parquet")
    study = (small.folder / "study.yaml").read_text() + "outside_forecasts:\n"
    for order in ("ab", "ba"):
        lines = [f"  {n}: {{path: {n}.parquet, dated_by: holding_month}}\n" for n in order]
        small.write("study.yaml", study + "".join(lines))
        rebuild(small)
        assert list(small.read("tables/coverage.csv").model) == ["pls", *order]


@slow
def test_results_dated_ahead(small):
    for file in small.results.rglob("*"):
        os.utime(file, (time.time() + 8 * 3600,) * 2)
    small.set(portfolio__bins=4)
    assert "portfolio.bins_changed" in small.run("performance", "-n")
    before = set(small.results.glob(SAVED))
    rebuild(small, "performance")
    assert set(small.results.glob(SAVED)) == before


@pytest.mark.parametrize("purged", ["*", pytest.param("*.npy", marks=slow)])
def test_a_purged_cache_is_read_again(small, purged):
    for file in filter(Path.is_file, (small.results / ".cache").rglob(purged)):
        file.unlink()
    small.set(min_pool=5)
    assert not fits(rebuild(small, "performance"))
    assert "Reading the data" in small.output
