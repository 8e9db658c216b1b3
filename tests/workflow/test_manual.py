"""The manual's examples, run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml

from boundsort import __version__
from boundsort.portfolios.stocks import Stocks
from tests.study.files import load_study
from tests.workflow.project import ROOT, STUDY, Project, finish, fits

DOCS = ROOT / "docs"
NOTEBOOK = ROOT / "examples/notebook.ipynb"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def merged(study, lines):
    """A study with these settings added, each under any key that it has already."""
    if not (isinstance(study, dict) and isinstance(lines, dict)):
        return lines
    return study | {key: merged(study.get(key), value) for key, value in lines.items()}


def typed(project, line, **env):
    """Run a line of the manual through the installed command."""
    program, *arguments = shlex.split(line)
    process = subprocess.Popen(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=project.folder,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return finish(process)


def zip_as_french(folder, stem, text):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}_CSV.zip", "w") as archive:
        archive.writestr(f"{stem}.csv", text)


@pytest.fixture
def publishers(real_data, tmp_path):
    """The environment in which real files come from a loopback mirror."""
    folder = tmp_path / "mirror"
    for pattern in ("french_portfolios/*.csv", "factors/layout_2025/*.csv"):
        for file in real_data.glob(pattern):
            zip_as_french(folder, file.stem, file.read_bytes())
    shutil.copyfile(real_data / "macro/VXOCLS.csv", folder / "VXOCLS.csv")
    shutil.copyfile(real_data / "macro/PredictorData2024.csv", folder / "PredictorData.csv")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
        yield {
            "BOUNDSORT_MIRROR": f"http://127.0.0.1:{mirror.server_port}",
            "no_proxy": "127.0.0.1",
        }
        mirror.shutdown()


@pytest.mark.slow
def test_the_tutorial_leads_to_a_report_on_real_data(publishers, tmp_path):
    page, project = (DOCS / "tutorial.md").read_text(), Project(tmp_path)
    install, init, check, run, again = blocks("tutorial.md", "sh")
    assert f"\n{install.split()[1]}: .venv/installed\n" in (ROOT / "Makefile").read_text()

    typed(project, init)
    printed = typed(project, check, **publishers)
    assert "of 331 stocks" in printed
    assert "This study: 1992 to 2016." in printed
    for part in re.findall(r"^\| ([A-Z][\w ]+) \|", page, re.MULTILINE):
        assert f"\n{part}\n" in printed
    assert not fits(project.stamps())

    # The same commands on less of the study. They need no network now.
    project.set(models=["pls"], window__first_test_year=2015, levels=[0.05], sensitivity="none")
    project.set(panel__sets=["ME_BM", "IND49"], placebo__draws=5, bootstrap__draws=99)
    typed(project, run)
    for file in re.findall(r"`(results/study/.+?)`", page):
        assert (tmp_path / file).stat().st_size
    report = (project.results / "report.html").read_text()
    for heading in re.findall(r'^\d\. "(.+?)"', page, re.MULTILINE):
        assert f"<h2>{heading}</h2>" in report

    before, stamps = project.read("tables/levels.csv"), project.stamps()
    with (tmp_path / "study.yaml").open("a") as study:
        study.writelines(blocks("tutorial.md", "yaml"))
    assert again == run
    typed(project, run.replace(" run ", " run results/study/tables/levels.csv "))
    assert not fits(job for job, stamp in project.stamps().items() if stamp != stamps.get(job))
    gain, net = project.read("tables/levels.csv").annual_return - before.annual_return, before.costs
    assert (gain[net == "net"] > 0).all()
    assert (gain[net == "gross"] == 0).all()


def long_history():
    """Simulated rows from 1957, under the names that the recipes use. Only `bm` foretells."""
    rng = np.random.default_rng(0)
    dates = pd.date_range("1957-01-31", "1988-06-30", freq="ME")
    table = pd.MultiIndex.from_product([range(60), dates], names=["id", "date"])
    table = table.to_frame(index=False)
    table[["mvel1", "bm", "mom12m", "rest"]] = rng.normal(size=(len(table), 4))
    signal = table.groupby("id").bm.shift(fill_value=0)
    table["ret"] = 0.01 * signal + rng.normal(0, 0.08, len(table))
    return table.assign(
        cap=100.0 + table.id,
        close=np.where(table.id == 59, 2.0, 20.0),
        venue="NYSE",
        bid_ask=0.01,
    )


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    """One study that follows every recipe."""
    folder = tmp_path_factory.mktemp("recipes")
    panel = {
        "features": ["mvel1", "bm", "mom12m", "rest"],
        "columns": {"market_cap": "cap", "price": "close", "exchange": "venue"},
    }
    study = merged(STUDY, {"panel": panel, "models": ["enet", "ols3"], "levels": [0.05]})
    del study["factors"]
    for lines in blocks("recipes.md", "yaml"):
        study = merged(study, yaml.safe_load(lines))
    project = Project(folder)
    project.write("study.yaml", yaml.safe_dump(study))
    long_history().to_parquet(folder / "stocks.parquet")

    months = pd.period_range("1957-01", "1988-12", freq="M").strftime("%Y%m")
    rng, downloads = np.random.default_rng(1), project.results / "downloads"

    def series(*names):
        return pd.DataFrame(rng.normal(0.5, 3, (len(months), len(names))), months, names).round(2)

    series("R_MKT", "R_ME", "R_IA", "R_ROE").to_csv(folder / "q_factors.csv", index_label="date")
    five = series("Mkt-RF", "SMB", "HML", "RMW", "CMA").assign(RF=0.2)
    for stem, table in {
        "F-F_Research_Data_Factors": five.drop(columns=["RMW", "CMA"]),
        "F-F_Research_Data_5_Factors_2x3": five,
        "F-F_Momentum_Factor": series("Mom"),
    }.items():
        zip_as_french(downloads, stem, "Made by a test.\n\n" + table.to_csv())
    project.run(cores=2)
    return project


@pytest.mark.slow
@pytest.mark.xdist_group("recipes")
class TestRecipes:
    def test_every_file_that_they_name_is_written(self, cooked):
        files = re.findall(r"`(\w+/\w+\.\w+)`", (DOCS / "recipes.md").read_text())
        assert len(files) > 10
        assert [file for file in files if not (cooked.results / file).exists()] == []

    def test_seeds_windows_and_targets(self, cooked):
        table = cooked.read("tables/sensitivity.csv")
        assert table.groupby(["seed", "window.train_years", "target"]).ngroups == 12
        assert table.gap.nunique() > 2

    def test_growing_windows_and_ols3(self, cooked):
        records = (cooked.results / f"fits/ols3/{year}/point.json" for year in (1987, 1988))
        first, second = (json.loads(file.read_text()) for file in records)
        assert first["train_rows"] == 60 * (18 * 12 - 1)
        assert second["train_rows"] == first["train_rows"] + 60 * 12
        assert first["features"] == 3

    def test_other_factors(self, cooked):
        alphas = cooked.read("tables/alphas.csv").set_index("factor_model")
        assert alphas.beta_Mom["ff6"].notna().all()
        assert alphas.beta_R_ROE["q"].notna().all()

    def test_which_characteristics_matter(self, cooked):
        table = cooked.read("tables/importance.csv").set_index("feature")
        assert set(table.groupby("model").importance.idxmax()) == {"bm"}

    def test_value_weights_and_screens(self, cooked):
        positions = cooked.read("positions/enet/q5.parquet").astype({"id": int})
        assert (positions.id.min(), positions.id.max()) == (12, 58)
        held = positions.query("long_weight > 0").eval("cap = 100 + id")
        share = held.cap / held.groupby("month").cap.transform("sum")
        np.testing.assert_allclose(held.long_weight, share, rtol=1e-6)

    def test_spreads_and_a_buffer(self, cooked):
        series = cooked.read("portfolios/enet/q5.parquet")
        np.testing.assert_allclose(series.long_short - series.long_short_net, 0.005 * series.traded)
        assert series.long_held.max() > series.long_held[0]  # the first month has none to keep

    def test_next_months_orders(self, cooked):
        assert set(cooked.read("tables/holdings.csv").month) == {"1988-07"}
        trades = cooked.read("tables/trades.csv")
        np.testing.assert_allclose(
            trades.drifted_weight + trades.trade, trades.net_weight, atol=1e-12
        )

    def test_intervals(self, cooked):
        coverage = cooked.read("tables/intervals.csv").query("method == 'calibrated'").coverage
        assert coverage.tolist() == pytest.approx([0.8, 0.8], abs=0.04)

    def test_names_and_labels(self, cooked):
        table = (cooked.results / "tables/baseline.tex").read_text()
        assert "Elastic net" in table
        assert r"\label{tab:us:baseline}" in table
        assert "enet" in set(cooked.read("tables/baseline.csv").model)

    def test_the_replication_package(self, cooked):
        typed(cooked, *blocks("recipes.md", "sh"))
        with zipfile.ZipFile(cooked.folder / "package.zip") as package:
            assert "stocks.parquet" in package.read("inputs.csv").decode()
            assert "README.md" in package.namelist()
            assert "tables/levels.csv" in package.namelist()
            assert "tables/holdings.csv" not in package.namelist()


@pytest.mark.slow
def test_the_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plt.switch_backend("agg")
    names = {}
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert [len(line.get_ydata()) for line in names["axes"].lines] == [30, 30]
    plt.close(names["axes"].figure)

    paper = names["performance"].query("sort == 'q5' and costs == 'gross'")
    assert 12 * names["returns"].paper.mean() == pytest.approx(paper.annual_return.item())
    assert names["gap"].low < names["gap"].gap < names["gap"].high
    august, positions = names["august"], names["positions"]
    assert august.forecast.corr(august.value) > 0.8
    best = august.eval("upper = forecast + half_width").nlargest(10, "upper")
    assert set(positions.query("long_weight > 0").id) == set(best.id)


def test_the_notebook_is_valid_and_has_no_outputs():
    notebook = nbformat.read(NOTEBOOK, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)


def holds(actual, written):
    """Whether a study's settings have each value that was written."""
    if isinstance(written, dict):
        return all(holds(actual[key], value) for key, value in written.items())
    if isinstance(actual, dict):  # a file that was named by its path alone
        return holds(actual["path"], written)
    if isinstance(actual, list):
        written = written if isinstance(written, list) else [written]
        return len(actual) == len(written) and all(map(holds, actual, written))
    return actual in (written, str(written)) or str(actual).endswith(f"/{written}")


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(lines, id=f"{page.stem}-{number}")
        for page in sorted(DOCS.glob("*.md"))
        for number, lines in enumerate(blocks(page.name, "yaml"))
        if page.stem not in ("recipes", "tutorial")
    ],
)
def test_each_setting_in_the_reference_is_read_as_written(lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in re.findall(r"[\w-]+\.(?:csv|parquet|xlsx)", lines + " stocks.parquet"):
        Path(file).touch()
    written = yaml.safe_load(lines)
    Path("study.yaml").write_text(yaml.safe_dump({"panel": STUDY["panel"]} | written))
    assert holds(load_study([Path("study.yaml")], {}).model_dump(mode="json"), written)


def test_python_stands_only_on_pages_whose_examples_are_run():
    pages = {page.stem for page in DOCS.glob("*.md") if blocks(page.name, "python")}
    assert pages == {"api", "extending", "rules"}  # test_api, test_extending and test_contest


def test_the_page_of_rules_lists_what_a_rule_is_given():
    cells = re.findall(r"^\| (`.+?) \|", (DOCS / "rules.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(cells))) == set(Stocks._fields)


def test_the_citation_is_of_this_version_and_credits_the_paper():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] == __version__
    assert citation["references"][0]["identifiers"][0]["value"] == "arXiv:2601.00593"
