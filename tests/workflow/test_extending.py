"""The examples of docs/extending.md, each added to a copy of boundsort as its page says."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.workflow.project import doc_blocks, fits, stocks

pytestmark = pytest.mark.slow


def follow(project, heading):
    """A block starts with its file's name. It is a new file, or a diff of one that is there."""
    for kind, text in doc_blocks("extending.md", heading):
        first, *lines = text.splitlines()
        file = first.removeprefix("# ")
        if kind == "python":
            assert not project.source(file).exists()
            project.source(file).write_text(text)
            continue
        for hunk in re.split(r"^@@\n", "\n".join(lines) + "\n", flags=re.MULTILINE):
            sides = (
                "".join(line[1:] + "\n" for line in hunk.splitlines() if line[:1] != other)
                for other in "+-"
            )
            project.replace_code(file, *sides)


def test_a_sort(small):
    follow(small, "A sort")
    small.run("results/study/portfolios/pls/calm.parquet", "results/study/tables/rules.csv")
    bounds = pd.concat(small.read(f"bounds/pls/{year}/q5.parquet") for year in (2003, 2004))
    centred = bounds.forecast - bounds.groupby("month").forecast.transform("mean")
    median = bounds.groupby("month").half_width.transform("median")
    month = bounds.assign(score=centred / (bounds.half_width + median)).query(
        "month == '2004-03-31'"
    )
    held = small.read("positions/pls/calm.parquet").query(
        "month == '2004-03-31' and long_weight > 0"
    )
    assert set(held.id) == set(month.nlargest(-(-len(month) // 10), "score").id)
    returns = small.read("portfolios/pls/calm.parquet").long_short
    sharpe = small.read("tables/rules.csv").set_index(["rule", "costs"]).sharpe["calm", "gross"]
    assert sharpe == pytest.approx(12**0.5 * returns.mean() / returns.std())


def test_an_analysis_with_its_table_and_figure(small):
    follow(small, "An analysis, with its table and figure")
    small.run()
    rows = pd.concat(small.read(f"forecasts/pls/{y}.parquet") for y in (2003, 2004)).dropna()
    expected = ((rows.forecast > 0) == (rows.realized > 0)).groupby(rows.month.dt.year).mean()
    np.testing.assert_allclose(small.read("tables/hit_rate.csv").hits, expected)
    page = (small.results / "report.html").read_text()
    assert 'id="table-hit_rate"' in page
    assert 'id="figure-hit_rate"' in page
    assert {"hit_rate.tex", "hit_rate.pdf"} <= {file.name for file in small.results.glob("*/*")}


def test_a_model(small):
    follow(small, "A built-in model")
    small.set(models=["pls", "ridge"], grids__ridge__alpha=0.5)
    assert {job.split("/")[1] for job in fits(small.rerun("performance"))} == {"ridge"}
    table, names = stocks().sort_values(["date", "id"]), ["size", "trend", "value"]
    by_month = table.groupby("date")[names]
    table[names] = 2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1
    table["y"] = table.groupby("id").ret.shift(-1) - 0.002
    train = table[table.date < "2001-12-01"].dropna()
    ridge = make_pipeline(StandardScaler(), Ridge(0.5 * len(train))).fit(train[names], train.y)
    expected = ridge.predict(table[table.date.between("2002-12-01", "2003-11-30")][names])
    np.testing.assert_allclose(
        small.read("forecasts/ridge/2003.parquet").forecast, expected, atol=1e-7
    )


def test_a_layout(small):
    follow(small, "A layout")
    expected = small.read("tables/performance.csv")
    table = stocks().rename(columns={"id": "code", "date": "eom", "ret": "pct"})
    table.assign(pct=100 * table.pct).drop(columns="rest").to_csv(
        small.folder / "v.csv", index=False
    )
    small.set(panel={"layout": "vendor", "path": "v.csv"})
    small.run()
    pd.testing.assert_frame_equal(small.read("tables/performance.csv"), expected, rtol=1e-5)
    assert "The data is our vendor" in (small.results / "report.html").read_text()


def test_a_setting(small):
    follow(small, "A setting")
    before = small.read("bounds/pls/2004/q5.parquet").half_width
    small.run("performance")
    small.set(width_scale=2)
    assert "width_scale_changed" in small.run("performance", "-n")
    assert not fits(small.rerun("performance"))
    assert small.read("bounds/pls/2004/q5.parquet").half_width.equals(2 * before)
