"""The table in docs/rebuilds.md. Each rebuilt study must equal the same study run from nothing."""

import os
import time

import pandas as pd
import pytest
import yaml

from tests.workflow.project import assert_same_results, factors, fit_names, fits, stocks

EXHIBITS = ("analyses/", "tables/", "figures/", "report.html")
slow = pytest.mark.slow


def rebuild(project):
    ran = project.rerun()
    fresh = project.copy(project.folder.parent / "fresh", results=False)
    fresh.run()
    assert_same_results(project, fresh)
    return ran


def before_exhibits(jobs):
    return {job for job in jobs if not job.startswith(EXHIBITS)}


def test_nothing_that_matters_changed(project):
    later = time.time() + 60
    for name in ("stocks.parquet", "factors.csv", "study.yaml"):
        os.utime(project.folder / name, (later, later))
    file = project.folder / "study.yaml"
    settings = dict(reversed(yaml.safe_load(file.read_text()).items()))
    file.write_text("# a comment\nmin_pool: 1\n" + yaml.safe_dump(settings, sort_keys=False))
    project.edit_code("forecasting/models/enet.py", '# a comment\n"""and a docstring"""')
    assert project.rerun("--config", "device=auto") == set()
    assert "Nothing to be done" in project.run()


def test_add_a_level(project):
    project.set(levels=[0.025, 0.05, 0.1])
    ran = rebuild(project)
    bounds = {f"bounds/{m}/{y}/q2.5.parquet" for m in ("enet", "xgb") for y in (2003, 2004)}
    assert before_exhibits(ran) == bounds | {
        f"portfolios/{m}/q2.5.parquet" for m in ("enet", "xgb")
    }
    assert "report.html" in ran


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"portfolio__cost_bps": 50}, id="costs"),
        pytest.param({"portfolio__bins": 5}, id="bins", marks=slow),
        pytest.param({"newey_west_lags": 2}, id="lags", marks=slow),
        pytest.param({"benchmark": {"path": "index.csv", "column": "r"}}, id="index", marks=slow),
    ],
)
def test_later_settings_rerun_no_fit_pool_or_bound(project, change):
    months = pd.period_range("2000-01", "2004-11", freq="M")
    pd.DataFrame({"date": months, "r": 0.004}).to_csv(project.folder / "index.csv", index=False)
    before = project.read("tables/performance.csv")
    project.set(**change)
    assert all(job.startswith("portfolios/") for job in before_exhibits(rebuild(project)))
    assert not project.read("tables/performance.csv").equals(before)


@slow
def test_one_models_grid(project):
    project.set(grids__xgb__max_depth=1)
    ran = rebuild(project)
    assert fits(ran) == fit_names(models=["xgb"])
    assert not [job for job in ran if "enet" in job]


@slow
def test_one_models_code(project):
    before = project.read("forecasts/enet/2003.parquet")
    doubled = (
        "def candidates(task, plain=candidates):\n"
        "    for each in plain(task):\n"
        "        yield each._replace(predict=lambda block, f=each.predict: 2 * f(block))"
    )
    project.edit_code("forecasting/models/enet.py", doubled)
    ran = rebuild(project)
    assert fits(ran) == fit_names(models=["enet"])
    assert not [job for job in ran if "xgb" in job]
    assert project.read("forecasts/enet/2003.parquet").forecast.equals(2 * before.forecast)


@slow
def test_add_a_model(project):
    project.set(models=["enet", "pls", "xgb"])
    assert fits(rebuild(project)) == fit_names(models=["pls"])


@slow
def test_add_a_test_year(project):
    project = project.copy(project.folder.parent / "shorter", results=False)
    project.set(window__last_test_year=2003)
    project.run("performance")
    project.set(window__last_test_year=2004)
    assert fits(rebuild(project)) == fit_names(years=[2004])


def test_remove_a_model_a_level_and_a_year(project):
    (project.results / "tables" / "mine.txt").write_text("not boundsort's")
    project.set(models=["enet"], levels=[0.05], window__first_test_year=2004)
    assert not fits(project.rerun())
    (project.results / "tables" / "mine.txt").unlink()
    rebuild(project)
    for file in (project.results / "tables").iterdir():
        assert not {"xgb", "q10"} & set(file.read_text().replace(",", " ").split()), file
    assert set(project.read("tables/performance.csv").months) == {11}
    assert "Everything is up to date" in project.run("check")
    project.set(models=["enet", "xgb"], window__first_test_year=2003)
    assert not project.rerun("fits")


@slow
@pytest.mark.parametrize(
    ("change", "touched"),
    [
        ({"window__folds": 4}, fit_names(folds=[1, 2, 3, 4])),
        ({"window__train_years": 1, "window__validation_years": 2}, fit_names(folds=[0])),
        ({"window__train_years": 1, "window__first_test_year": 2003}, fit_names()),
        ({"seed": 1}, fit_names()),
        ({"panel__features": ["value", "size", "rest"]}, fit_names()),
    ],
    ids=["folds", "split", "window", "seed", "features"],
)
def test_settings_of_the_fits(project, change, touched):
    project.set(**change)
    assert fits(rebuild(project)) == touched


@slow
def test_a_value_in_the_data(project):
    file, table = project.folder / "stocks.parquet", stocks()
    status = file.stat()
    table.loc[table.index[table.date == "2003-06-30"][0], "ret"] += 0.01
    table.to_parquet(file)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fits(rebuild(project)) == fit_names(years=[2003], folds=[0]) | fit_names(years=[2004])


def test_append_months(project):
    stocks("2005-03").to_parquet(project.folder / "stocks.parquet")
    (project.folder / "factors.csv").write_text(factors("2005-03"))
    assert set(stocks("2005-03").id) > set(stocks().id)
    assert fits(rebuild(project)) == fit_names(years=[2004], folds=[0]) | fit_names(years=[2005])


@slow
def test_the_code_of_a_table_and_a_figure(project):
    project.edit_code("report/figures.py", "EDITED = 1")
    project.edit_code("analyses/tradability.py", "EDITED = 1")
    ran = rebuild(project)
    assert {"figures/wealth.pdf", "tables/break_even.csv", "report.html"} <= ran
    assert not before_exhibits(ran)
    assert "tables/performance.csv" not in ran


def test_new_fits_reach_the_tables_whatever_the_files_dates(project):
    """As when fits are redone on a cluster, and the folder is then copied to a laptop."""
    project.set(grids__enet__alpha=0.003)
    for name in project.rerun("fits"):
        os.utime(project.results / name, (0, 0))
    assert "tables/performance.csv" in project.rerun("performance")


def test_a_file_target_is_never_stale(project):
    project.set(portfolio__cost_bps=50, models=["enet"])
    assert "tables/performance.csv" in project.rerun(project.results / "tables/performance.csv")
    kept = "results/study/forecasts/xgb/2003.parquet"
    assert (project.folder / kept).exists()
    assert "neither a result of this study" in project.run(kept, succeeds=False)


def test_a_dry_run_lists_the_jobs_and_changes_nothing(project):
    project.set(seed=5)
    before = project.stamps()
    assert project.run("-n").count("rule fold_fit:") == len(fit_names(folds=[1, 2, 3]))
    project.set(seed=0)
    assert project.rerun() == set()
    assert project.stamps() == before
