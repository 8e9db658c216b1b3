"""From a login or a file to a report, or to a plain stop before a wrong one."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from boundsort import api
from tests.data import crsp_market as sim
from tests.data import postgres
from tests.data.builders import french_text
from tests.workflow.project import ROOT, Project, documented, factors, fits, stocks

slow = pytest.mark.slow
PRODUCT = """
class Product:
    def fit(self, x, y):
        pass

    def predict(self, x):
        return x[:, 0] * x[:, 1]
"""


def test_forecasts_too_good_to_be_true_stop_the_study_and_name_their_features(tmp_path):
    """Only the product of two features gives the return away, which no check of the data sees."""
    model = {"mine": {"estimator": "product.Product"}}
    project = Project.new(tmp_path, models=["mine"], custom_models=model, levels=[0.05])
    project.write("product.py", PRODUCT)
    table = stocks()
    table["trend"] = table["size"] * table.groupby("id").ret.shift(-1)
    table.to_parquet(tmp_path / "stocks.parquet")
    output = project.run(succeeds=False)
    assert "forecasts of mine are too good to be true" in output
    assert set(output.split("They rest on ")[1].split(", so")[0].split(", ")) == {"size", "trend"}
    assert not [
        name for name in documented(project.results) if name.startswith(("tab", "fig", "rep"))
    ]
    project.set(panel__vouch_for=["value"])
    assert "too good" in project.run("performance", succeeds=False)
    project.set(panel__vouch_for=["trend", "size"])
    assert not fits(project.rerun("performance"))


@slow
def test_a_name_vouched_for_that_is_misspelt(tmp_path):
    project = Project.new(tmp_path)
    project.set(panel__vouch_for="valeu")
    assert "Did you mean 'value'?" in project.run("check", succeeds=False)


@slow
def test_januarys_holdings_do_not_wait_for_decembers_factors(small):
    stocks("2004-12").to_parquet(small.folder / "stocks.parquet")
    small.write("factors.csv", factors("2004-11"))
    small.run()
    assert set(small.read("tables/holdings.csv").month) == {"2005-01"}
    assert "0.20% stands in for 2004-12" in (small.results / "report.html").read_text()


def test_a_setting_whose_column_is_empty_in_a_test_month_is_refused(tmp_path):
    project, table = Project.new(tmp_path, portfolio={"weighting": "value"}), stocks()
    table["cap"] = np.where(
        table.date.isin(pd.to_datetime(["2001-03-31", "2004-03-31"])), np.nan, 1
    )
    table.to_parquet(tmp_path / "stocks.parquet")
    project.set(panel__columns={"market_cap": "cap"})
    assert "none for the holding months 2004-04. Fill" in project.run("check", succeeds=False)


@slow
def test_the_jkp_example_runs_from_a_login_to_a_report(tmp_path):
    if postgres.PROGRAMS is None:
        pytest.skip("needs Debian's postgresql")
    frame, cutoffs = sim.jkp_tables(sim.simulate(stocks=120, last=sim.FIRST + 27 * 12))
    for table in (frame, cutoffs):
        table["eom"] -= pd.DateOffset(years=23)
    project = Project(tmp_path)
    shutil.copy(ROOT / "examples/jkp.yaml", tmp_path / "study.yaml")
    downloads = project.results / "downloads"
    downloads.mkdir(parents=True)
    cutoffs.to_csv(downloads / "return_cutoffs.csv")
    pd.DataFrame({"DATE": cutoffs.eom, "VIXCLS": cutoffs.index % 9 + 10}).to_csv(
        downloads / "VIXCLS.csv", index=False
    )
    for name, five in (("Factors", False), ("5_Factors_2x3", True)):
        with zipfile.ZipFile(downloads / f"F-F_Research_Data_{name}_CSV.zip", "w") as archive:
            archive.writestr("f.csv", french_text(340, "1966-01", five))
    with postgres.running() as server:
        server.load(
            "contrib.global_factor", frame.rename(columns={"bm": "be_me", "mom12m": "ret_12_1"})
        )
        output = project.run(cli="run", env=server.environment())
    assert "Fetching contrib.global_factor, 1990-1994" in output
    assert "for USA" in (project.results / "report.html").read_text()
    written = (file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert not any(b"s3cret" in text for text in [output.encode(), *written])
    assert not project.rerun(cli="run")  # with no server
    assert "Reading the data" not in project.output


@slow
def test_a_study_of_two_countries(tmp_path):
    project, table = Project.new(tmp_path, models=["pls"], levels=[0.05], factors="none"), stocks()
    number = table.pop("id").str[1:].astype(int)
    table = table.rename(columns={"date": "eom"}).assign(
        id=300_000_000 + number,
        excntry=np.where(number % 2, "JPN", "KOR"),
        me=np.exp(table.rest),
        ret_exc_lead1m=table.groupby(number).ret.shift(-1),
    )
    table["value"] += 5 * (number % 2)
    table.to_parquet(tmp_path / "world.parquet")
    months = pd.DataFrame({"eom": pd.date_range("2000", "2005", freq="ME")})
    months = months.assign(
        ret_exc_0_1=-0.9, ret_exc_99_9=2, nyse_p1=0.1, nyse_p20=0.5, nyse_p50=1, nyse_p80=2
    )
    months.to_csv(tmp_path / "cutoffs.csv")
    panel = {"layout": "jkp", "path": "world.parquet", "countries": "all"}
    project.set(panel=panel | dict.fromkeys(["return_cutoffs", "nyse_cutoffs"], "cutoffs.csv"))
    project.set(portfolio={"breakpoints": "nyse"})
    assert "JKP use `non_micro`" in project.run("check", succeeds=False)
    settings = {"breakpoints": "non_micro", "weighting": "capped_value", "bins": 3}
    project.set(portfolio=settings)
    counts = table.groupby("excntry").id.nunique()
    assert f"Stocks by country: JPN {counts.JPN}, KOR {counts.KOR}" in project.run("check")
    project.run()
    assert "of each country&#39;s stocks" in (project.results / "report.html").read_text()

    results = api.load(project.results)
    held = results.stocks("pls")
    expected = project.read("portfolios/pls/q5.parquet").long_short
    np.testing.assert_allclose(api.sort(held, **settings).series.long_short, expected)
    frame = table.assign(month=table.eom + pd.offsets.MonthEnd(), sorted_within=table.excntry)
    both = results.predict("pls", frame[frame.month > "2003"]).merge(held, on=["id", "month"])
    np.testing.assert_array_equal(both.forecast_x, both.forecast_y)
