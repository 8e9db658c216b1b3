"""Whole studies, from the command line."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.workflow.project import ROOT, Project, assert_same_results, factors, stocks

FAMILIES = ["enet", "pcr", "pls", "rf", "xgb", "nn2"]
COLUMNS = {
    "forecasts/xgb/2003.parquet": "id month forecast realized",
    "residuals/xgb/2003/fold1.parquet": "id month residual",
    "pools/xgb/2003.parquet": "id abs_residual",
    "bounds/xgb/2003/q5.parquet": "id month forecast half_width lower upper pool_size",
    "positions/xgb/point.parquet": "id month long_weight short_weight",
    "portfolios/xgb/q10.parquet": "month long short long_short long_short_net long_only "
    "long_only_net traded traded_long overlap missing_returns",
    "tables/performance.csv": "model sort strategy costs months annual_return annual_volatility "
    "sharpe t_stat ff3_alpha ff3_t ff5_alpha ff5_t max_drawdown",
    "tables/placebo.csv": "model shuffle sharpe low high p_value",
    "tables/sharpe_gaps.csv": "model sort gap low high p_value adjusted_p_value",
    "tables/controls.csv": "model control sharpe",
}


@pytest.mark.parametrize("name", COLUMNS)
def test_result_files_start_with_their_documented_columns(finished, name):
    columns = COLUMNS[name].split()
    assert list(finished.read(name))[: len(columns)] == columns


def test_the_files_follow_from_each_other(finished):
    """From the input to the Sharpe ratio, in plain pandas."""
    forecasts = finished.read("forecasts/xgb/2003.parquet")
    earned = forecasts.merge(stocks(), left_on=["id", "month"], right_on=["id", "date"], how="left")
    np.testing.assert_allclose(forecasts.realized, earned.ret - 0.002)

    residuals = pd.concat(finished.read(f"residuals/xgb/2003/fold{k}.parquet") for k in (1, 2, 3))
    assert not residuals.duplicated(["id", "month"]).any()
    pools = residuals.residual.abs().groupby(residuals.id)
    widths = pools.agg(lambda pool: np.sort(pool)[-(-len(pool) // 10) - 1])
    bounds = finished.read("bounds/xgb/2003/q10.parquet")
    own = bounds.id.map(widths).astype(float)
    assert own.isna().any()
    expected = own.fillna(own.groupby(bounds.month).transform("median"))
    np.testing.assert_allclose(bounds.upper, forecasts.forecast + expected)

    held = finished.read("positions/xgb/q10.parquet").merge(forecasts).fillna(0)
    returns = ((held.long_weight - held.short_weight) * held.realized).groupby(held.month).sum()
    series = finished.read("portfolios/xgb/q10.parquet").long_short
    np.testing.assert_allclose(series[:12], returns)
    sharpe = 12**0.5 * series.mean() / series.std()
    assert re.search(rf"^xgb .* {sharpe:.2f}$", finished.output, re.MULTILINE)


def test_a_run_says_little(finished):
    assert len(finished.output.splitlines()) < 25
    assert "results/study/report.html" in finished.output


def january_2004(frame):
    return frame[frame.month == "2004-01-31"]


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    project = Project.new(tmp_path_factory.mktemp("families"), models=FAMILIES, levels=[0.05])
    project.set(window__first_test_year=2004)
    project.run("performance")
    return project


@pytest.mark.xdist_group("families")
def test_row_order_job_order_and_cores_change_nothing(families, tmp_path):
    project = families.copy(tmp_path / "shuffled", results=False)
    shuffled = stocks().sample(frac=1, random_state=0)
    shuffled[shuffled.columns[::-1]].to_parquet(project.folder / "stocks.parquet")
    project.run("results/study/residuals/nn2/2004/fold3.parquet")
    project.run("performance", cores=3)
    assert_same_results(project, families)


@pytest.mark.xdist_group("families")
@pytest.mark.parametrize("future", ["scrambled", "deleted"])
def test_january_owes_nothing_to_the_future(families, tmp_path, future):
    project = families.copy(tmp_path / future, results=False)
    table, rng = stocks(), np.random.default_rng(5)
    later = table.date >= "2004-01-01"
    lines = factors("2003-12")
    if future == "scrambled":
        numbers = ["value", "size", "trend", "ret"]
        table.loc[later, numbers] = rng.normal(0, 0.1, (later.sum(), len(numbers)))
        table.loc[later, "id"] = table.id[later].str.replace("S1", "A")
        lines += "".join(f"2004{month:02d},1.50,-2.00,3.00,0.45\n" for month in range(1, 12))
    else:
        table = table[~later]
    table.to_parquet(project.folder / "stocks.parquet")
    (project.folder / "factors.csv").write_text(lines)
    # In December, with no return to evaluate yet, the whole study must still go through.
    project.run("all" if future == "deleted" else "performance")

    files = ["forecasts/{}/2004", "bounds/{}/2004/q5", "positions/{}/q5", "positions/{}/point"]
    for name in (file.format(model) + ".parquet" for file in files for model in FAMILIES):
        ours, theirs = (
            january_2004(each.read(name)).drop(columns="realized", errors="ignore")
            for each in (project, families)
        )
        assert len(theirs)
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    if future == "deleted":
        assert set(project.read("tables/holdings.csv").month) == {"2004-01"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"portfolio__cost_bp": 5, "panel__path": "gone.csv"}, ["`cost_bps`", "no gone.csv"]),
        ({"panel__features": ["value", "sise"]}, ["sise", "size"]),
        ({"window__first_test_year": 2002}, ["1999-01", "2003 to 2004"]),
        ({"portfolio__weighting": "value"}, ["panel.columns.market_cap"]),
        ({"example_stock": "ZZ"}, ["'ZZ' is in no test year"]),
        ({"custom_models": {"m": {"estimator": "no.Such"}}, "models": ["m"]}, ["cannot import"]),
    ],
)
def test_bad_input_stops_the_run_and_leaves_the_results(project, change, words):
    before = project.stamps()
    project.set(**change)
    output = project.run(succeeds=False)
    assert all(word in output for word in words), output
    assert len(output.splitlines()) < 10
    assert project.stamps() == before
    assert all((project.results / name).exists() for name in before)


def test_check_fits_nothing(tmp_path):
    project = Project.new(tmp_path)
    output = project.run("check")
    assert "Possible: 2003 to 2004" in output
    assert "Memory: up to" in output
    assert not project.stamps()
    assert "Possible: 2003 to 2004" in project.run("check")


def test_check_ends_when_it_refuses(tmp_path):
    project = Project.new(tmp_path, custom_models={"m": {"estimator": "no.Such"}}, models=["m"])
    output = project.run("check", succeeds=False)
    assert "cannot import" in output
    assert len(output.splitlines()) < 10, output


def doc_example(page, language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


def test_the_documented_custom_model_runs(tmp_path):
    example = yaml.safe_load(doc_example("extending.md", "yaml", "custom_models"))
    project = Project.new(tmp_path, **example)
    (tmp_path / "my_models.py").write_text(doc_example("extending.md", "python", "WinsorisedOls"))
    project.run("performance")
    assert set(example["custom_models"]) <= set(project.read("tables/performance.csv").model)


def test_the_documented_outside_forecasts_run(finished, tmp_path):
    example = yaml.safe_load(doc_example("data.md", "yaml", "outside_forecasts"))
    ((name, settings),) = example["outside_forecasts"].items()
    project = Project.new(tmp_path, outside_forecasts={name: settings})
    project.folder.joinpath("study.yaml").write_text(
        re.sub(r"models:\n(- .*\n)+", "", project.folder.joinpath("study.yaml").read_text())
    )
    given = pd.concat(finished.read(f"forecasts/xgb/{year}.parquet") for year in (2003, 2004))
    columns = {"id": "id", "date": "date", "forecast": "forecast"} | settings.get("columns", {})
    date = given.month - pd.offsets.MonthEnd(settings["dated_by"] == "month_before")
    table = pd.DataFrame({"id": given.id, "date": date, "forecast": given.forecast})
    (tmp_path / settings["path"]).parent.mkdir(exist_ok=True)
    table.rename(columns=columns).to_csv(tmp_path / settings["path"], index=False)
    project.run()

    assert not (project.results / "residuals").exists()
    assert (project.results / "report.html").exists()
    ours, theirs = (
        each.read(f"portfolios/{model}/point.parquet").set_index("month").long_short
        for each, model in ((project, name), (finished, "xgb"))
    )
    pd.testing.assert_series_equal(ours, theirs["2004":])
    errors = (given.realized - given.forecast).abs()[given.month < "2004"].dropna()
    smallest = (
        errors.groupby(given.id[given.month < "2004"]).agg(["min", "size"]).query("size == 12")
    )
    january = january_2004(project.read(f"bounds/{name}/2004/q5.parquet"))
    both = january.merge(smallest, on="id")
    assert len(both) > 10
    np.testing.assert_allclose(both.half_width, both["min"])


@pytest.mark.slow
def test_awkward_names_stay_text(tmp_path):
    project = Project.new(tmp_path, models=["pcr"], results="out/<b>a_b&c $x", example_stock="=1+1")
    table = stocks()
    first = table.id[table.date == table.date.max()].iloc[0]
    table.replace({"id": {first: "=1+1"}}).to_parquet(tmp_path / "stocks.parquet")
    project.run()
    refusal = project.run("out/<b>a_b&c $x/report.html", succeeds=False)
    assert not project.rerun(refusal.split("Name it as ")[1].split(",")[0])
    page = (tmp_path / "out/<b>a_b&c $x/report.html").read_text()
    assert "&lt;b&gt;a_b&amp;c $x" in page
    assert "<b>a_b" not in page


def test_the_point_fit_which_trains_on_the_most_rows_is_not_left_for_last(finished):
    ended = {name: at for name, at in finished.stamps().items() if "models/xgb/2004/" in name}
    assert len(ended) == 4
    assert "point" in min(ended, key=ended.get)
