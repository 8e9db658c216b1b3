"""`api.load`, on folders of each released format, and a run on a folder of format 1."""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from boundsort import api
from boundsort.errors import InputError
from tests.workflow.project import Project, assert_same_results, documented, fits, from_nothing

MODELS = ["enet", "pcr", "pls", "rf", "xgb", "nn2", "ridge"]
FORMAT_1 = Path(__file__).with_name("format1.tar.xz")  # make_format1.sh says how it was made


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    """Every family, with macro products, industry dummies, missing values and market caps."""
    project = Project.new(tmp_path_factory.mktemp("rich"), models=MODELS, levels=[0.05])
    rng, table = np.random.default_rng(2), pd.read_parquet(project.folder / "stocks.parquet")
    table["sic"] = 10 * (table.id.str[1:].astype(int) % 4)
    table["cap"] = rng.lognormal(size=len(table))
    table.loc[rng.random(len(table)) < 0.1, "size"] = np.nan
    table.to_parquet(project.folder / "stocks.parquet")
    months = pd.period_range("1999-01", "2004-12", freq="M").strftime("%Y%m")
    names = ["index", "d12", "e12", "b/m", "ntis", "tbl", "lty", "baa", "aaa", "svar"]
    macro = pd.DataFrame(rng.uniform(1, 2, (len(months), 10)), months.rename("yyyymm"), names)
    macro.to_csv(project.folder / "macro.csv")
    project.set(
        panel__columns={"industry": "sic", "market_cap": "cap"},
        industry_dummies=True,
        macro={"path": "macro.csv"},
        custom_models={"ridge": {"estimator": "sklearn.linear_model.Ridge"}},
        portfolio={"weighting": "value"},
    )
    project.run("performance", cores=2)
    rows = table.assign(month=table.date + pd.offsets.MonthEnd(), industry=table.sic.astype(float))
    project.frame = rows[rows.month > "2003"].sample(frac=1, random_state=0)
    return project


@pytest.mark.xdist_group("rich")
@pytest.mark.parametrize("model", MODELS)
def test_the_studys_own_rows_give_the_stored_forecasts(rich, model):
    results = api.load(rich.results)
    scored = results.predict(model, rich.frame)
    assert_frame_equal(scored.drop(columns="forecast"), rich.frame)
    both = scored.merge(results.stocks(model), on=["id", "month"])
    assert len(both) == len(scored)
    assert both.forecast_y.nunique() > 24
    np.testing.assert_array_equal(both.forecast_x, both.forecast_y)


@pytest.mark.xdist_group("rich")
def test_no_built_in_model_is_pickled(rich):
    for file in rich.results.glob("saved_models/*/2004/point-*"):
        with np.load(file, allow_pickle=False) as archive:
            opcodes = [archive[name].tobytes()[:2] for name in archive if name == "model"]
        assert (b"\x80\x05" in opcodes) == ("ridge" in file.parts)


@pytest.mark.xdist_group("rich")
def test_stocks_are_what_sort_takes(rich):
    series = api.sort(api.load(rich.results).stocks("xgb", 0.05), weighting="value").series
    np.testing.assert_allclose(series.long_short, rich.read("portfolios/xgb/q5.parquet").long_short)


@pytest.mark.xdist_group("rich")
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r, f: r.table("perf"), "It has leg_sizes, performance"),
        (lambda r, f: r.stocks("lasso"), "no model 'lasso'"),
        (lambda r, f: r.stocks("xgb", 0.2), "Its levels: 0.05"),
        (lambda r, f: r.stocks("xgb", 5), "5% is 0.05"),
        (lambda r, f: r.predict("pls", f.drop(columns="value")), "each of: value"),
        (lambda r, f: r.predict("pls", f.drop(columns="industry")), "each of: industry"),
        (lambda r, f: r.predict("pls", f.assign(value="high")), "'high', which is no number"),
        (lambda r, f: r.predict("pls", f[:1].assign(month="2005-01")), "2003 to 2004"),
        (lambda r, f: r.predict("pls", pd.concat([f, f])), "repeats a stock-month"),
        (lambda r, f: api.load(r.folder / "tables"), "holds no forecasts"),
    ],
)
def test_a_slip_is_named(rich, call, words):
    with pytest.raises(InputError, match=words):
        call(api.load(rich.results), rich.frame)


def assert_tables_are_the_csv_files(folder):
    results = api.load(folder)
    assert results.tables == sorted(file.stem for file in folder.glob("tables/*.csv"))
    for name in results.tables:
        ours, saved = results.table(name), pd.read_csv(folder / f"tables/{name}.csv")
        assert list(ours) == list(saved)
        numbers = saved.dropna(axis=1, how="all").select_dtypes("number")
        np.testing.assert_allclose(ours[list(numbers)].astype(float), numbers, atol=1e-15)


def test_every_table_opens(finished):
    assert_tables_are_the_csv_files(finished.results)


def test_an_altered_file_is_not_passed_off_as_a_result(small):
    file = small.results / "bounds/pls/2003/q5.parquet"
    pd.read_parquet(file).head().to_parquet(file)
    with pytest.raises(InputError, match="has been altered"):
        api.load(small.results).stocks("pls")


def test_a_later_format_is_neither_opened_nor_run_on(small):
    (small.results / "boundsort.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="A later boundsort"):
        api.load(small.results)
    assert "A later boundsort" in small.run(succeeds=False)


@pytest.fixture
def old(tmp_path):
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return Project(tmp_path / "old")


def assert_opens_whole(folder):
    results = api.load(folder)
    assert (results.format, results.models, results.years("pls")) == (
        1,
        ["mine", "pls"],
        [2003, 2004],
    )
    assert_tables_are_the_csv_files(folder)
    for model in results.models:
        series = api.sort(results.stocks(model), weighting="value").series
        stored = pd.read_parquet(folder / f"portfolios/{model}/q5.parquet")
        np.testing.assert_allclose(series.long_short, stored.long_short)


def test_format_1_opens_whole(old):
    assert_opens_whole(old.results)
    with pytest.raises(InputError, match="format 1, which saved no models"):
        api.load(old.results).predict("pls", pd.DataFrame())
    shutil.rmtree(old.results / ".cache")
    assert "market_cap" not in api.load(old.results).stocks("pls")


@pytest.mark.slow
def test_a_run_on_format_1_keeps_all_of_it_and_gives_the_same_numbers(old):
    before = {name: (old.results / name).read_bytes() for name in documented(old.results)}
    assert any(name.startswith("residuals/pcr") for name in before)  # a removed model's
    for looking in ("-n", "check"):
        assert "8 fits must be made again" in old.run(looking)
    assert_opens_whole(old.results)

    assert len(fits(old.rerun())) == 8
    assert "8 fits must be made again" in old.output
    kept = old.results / "format1"
    assert {name: (kept / name).read_bytes() for name in documented(kept)} == before
    assert_opens_whole(kept)
    assert api.load(old.results).format == 2
    for name in api.load(kept).tables:
        then = api.load(kept).table(name)
        now = api.load(old.results).table(name).iloc[:, : then.shape[1]]  # new columns go last
        assert_frame_equal(now, then, rtol=1e-5)
    assert {name for name in before if "pcr" not in name} <= documented(old.results)
    assert_same_results(old, from_nothing(old))
