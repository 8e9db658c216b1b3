"""The table in docs/rebuilds.md. Each rebuilt study must equal the same study run from nothing."""

import os
import re
import shutil
import time

import pandas as pd
import pytest
import yaml

from tests.workflow.project import (
    SAVED,
    assert_same_results,
    factors,
    fit_names,
    fits,
    rebuild,
    stocks,
)

EXHIBITS = ("analyses/", "tables/", "figures/", "panel/", "variants/", "report.html", "replication")
slow = pytest.mark.slow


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


@pytest.mark.slow
def test_add_a_level(project):
    project.set(levels=[0.025, 0.05, 0.1])
    ran = rebuild(project)
    bounds = {f"bounds/{m}/{y}/q2.5.parquet" for m in ("enet", "xgb") for y in (2003, 2004)}
    assert before_exhibits(ran) == bounds | {
        f"portfolios/{m}/q2.5.parquet" for m in ("enet", "xgb")
    }
    assert "report.html" in ran


@slow
@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"portfolio__cost_bps": 50}, id="costs"),
        pytest.param({"portfolio__bins": 5}, id="bins"),
        pytest.param({"newey_west_lags": 2}, id="lags"),
        pytest.param({"benchmark": {"path": "index.csv", "column": "r"}}, id="index"),
    ],
)
def test_later_settings_rerun_no_fit_pool_or_bound(project, change):
    months = pd.period_range("2000-01", "2004-11", freq="M")
    pd.DataFrame({"date": months, "r": 0.004}).to_csv(project.folder / "index.csv", index=False)
    before = project.read("tables/performance.csv")
    project.set(**change)
    later = ("portfolios/", "uncertainty/")
    assert all(job.startswith(later) for job in before_exhibits(rebuild(project)))
    assert not project.read("tables/performance.csv").equals(before)


@slow
def test_one_models_grid(project):
    project.set(grids__xgb__max_depth=1)
    ran = rebuild(project)
    assert fits(ran) == fit_names(models=["xgb"])
    assert not [job for job in ran if re.search(r"enet/\d{4}", job)]


@slow
def test_one_models_code(project):
    before = project.read("forecasts/enet/2003.parquet")
    doubled = (
        "def candidates(task, plain=candidates):\n"
        "    for each in plain(task):\n"
        "        yield each._replace(predict=Fitted(*(2 * a for a in vars(each.predict).values())))"
    )
    project.edit_code("forecasting/models/enet.py", doubled)
    ran = rebuild(project)
    assert fits(ran) == fit_names(models=["enet"])
    assert not [job for job in ran if re.search(r"xgb/\d{4}", job)]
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


@slow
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
    assert not fits(project.rerun("fits"))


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
    assert fits(rebuild(project)) == fit_names(years=[2004])


@slow
def test_append_months(project):
    stocks("2005-03").to_parquet(project.folder / "stocks.parquet")
    (project.folder / "factors.csv").write_text(factors("2005-03"))
    assert set(stocks("2005-03").id) > set(stocks().id)
    assert fits(rebuild(project)) == fit_names(years=[2005])


@slow
def test_the_code_of_a_table_and_a_figure(project):
    project.edit_code("report/formats/figures.py", "EDITED = 1")
    project.edit_code("analyses/referee/tradability.py", "EDITED = 1")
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


@pytest.mark.oldest
def test_a_file_target_is_never_stale(project):
    project.set(portfolio__cost_bps=50, models=["enet"])
    removed = "results/study/forecasts/xgb/2003.parquet"
    assert (project.folder / removed).exists()
    assert "no result of this one" in project.run(removed, succeeds=False)
    assert "tables/performance.csv" in project.rerun(project.results / "tables/performance.csv")
    assert not (project.folder / removed).exists()


def test_a_dry_run_lists_the_jobs_and_changes_nothing(project):
    project.set(seed=5)
    before = project.stamps()
    assert project.run("-n").count("rule fold_fit:") == len(fit_names(folds=[1, 2, 3]))
    project.set(seed=0)
    assert project.rerun() == set()
    assert project.stamps() == before


def test_a_new_month_within_a_test_year_costs_no_fit(small):
    stocks("2004-06").to_parquet(small.folder / "stocks.parquet")
    assert not fits(small.rerun("performance"))
    assert small.read("forecasts/pls/2004.parquet").month.max() == pd.Timestamp("2004-07-31")
    stocks().to_parquet(small.folder / "stocks.parquet")
    ran = rebuild(small, "performance")
    assert {job for job in ran if "/2003" in job or job.startswith(("saved", "resid"))} == set()


def test_a_copy_without_dates_or_hidden_files_costs_no_fit(small, tmp_path):
    copy = small.copy(tmp_path / "copy", results=False)
    hidden = shutil.ignore_patterns(".*")
    shutil.copytree(small.results, copy.results, copy_function=shutil.copyfile, ignore=hidden)
    assert not fits(copy.rerun("performance"))
    assert_same_results(copy, small)


@pytest.mark.parametrize(
    ("change", "rule", "reason"),
    [
        pytest.param(
            {"portfolio__bins": 5}, "portfolio", "portfolio.bins_changed", marks=pytest.mark.oldest
        ),
        ({"seed": 4}, "fold_fit", "seed_changed"),
        pytest.param({"min_pool": 3}, "bounds", "min_pool_changed", marks=slow),
        pytest.param({"grids__pls__n_components": 1}, "point_fit", "n_components", marks=slow),
        ("data", "point_fit", "stocks.parquet_changed"),
        pytest.param("code", "pools", "pools.py_changed", marks=slow),
    ],
)
def test_a_dry_run_names_what_changed(small, change, rule, reason):
    if change == "data":
        stocks().eval("ret = ret * 1.1").to_parquet(small.folder / "stocks.parquet")
    elif change == "code":
        small.edit_code("bounds/pools.py", "EDITED = 1")
    else:
        small.set(**change)
    output = small.run("performance", "-n")
    reasons = re.findall(rf"rule {rule}:.*?reason: (.*?)\n", output, re.DOTALL)
    assert reasons
    assert all(reason in each for each in reasons), reasons
    assert len(set(re.findall(r"why-\w+/([\w.-]+)", output))) == 1  # and nothing that did not


@slow
def test_a_forced_refit_reaches_what_follows_it(small):
    ran = small.rerun("performance", "--forcerun", "point_fit")
    assert fits(ran) == fit_names(["pls"], folds=[0])
    assert "tables/performance.csv" in ran


@slow
def test_unused_fits_are_shown_and_removed_only_when_asked(small):
    used = set(small.results.glob(SAVED))
    small.run("fits", "--config", "seed=1")
    mine = small.results / "saved_models/pls/2003/mine.npz"
    mine.write_text("not boundsort's")
    assert "8 fits" in small.run(cli="prune", cores=None)
    assert len(list(small.results.glob(SAVED))) == 17
    assert "Removed 8 fits" in small.run("--delete", cli="prune", cores=None)
    assert set(small.results.glob(SAVED)) == {*used, mine}
