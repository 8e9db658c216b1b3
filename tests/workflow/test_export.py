"""The replication package gives the same tables, and holds nothing of any one stock."""

import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from base64 import b64decode
from pathlib import Path

import pandas as pd
import pytest

from tests.workflow.project import Project, stocks


def export(project, target="package.zip", succeeds=True):
    return project.run(
        "results/study", target, cli="export", study=None, cores=None, succeeds=succeeds
    )


@pytest.mark.slow
def test_following_its_readme_gives_the_same_tables(project, tmp_path):
    export(project)
    folder = tmp_path / "an editor"
    shutil.unpack_archive(project.folder / "package.zip", folder)
    for place in pd.read_csv(folder / "inputs.csv").place:
        (folder / place).parent.mkdir(exist_ok=True)
        shutil.copy(project.folder / Path(place).name, folder / place)
    shutil.rmtree(project.folder)
    check, install, run, compare = re.findall(
        r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL
    )
    # Installing takes minutes and a network. These are the versions that it would install.
    assert "requirements.txt" in install
    assert f"pandas=={pd.__version__}\n" in (folder / "requirements.txt").read_text()
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def follow(step):
        return subprocess.check_output(
            step, shell=True, cwd=folder, env=os.environ | path, text=True, timeout=240
        )

    assert follow(check) == ""
    assert "tables/baseline.csv differs" in follow(compare)
    follow(run)
    assert follow(compare) == ""


def everything_in(name, content):
    """A file's text, with that of the files that it holds."""
    if name.endswith(".pdf"):
        content = subprocess.check_output(["pdftotext", "-", "-"], input=content)
    text = content.decode(errors="ignore")
    if name.endswith(".html"):
        held = re.compile(r'download="([^"]+)" href="data:[^,]*,([^"]*)"')
        inner = [everything_in(file, b64decode(data)) for file, data in held.findall(text)]
        return " ".join([re.sub(r'"data:[^"]*"', "", text), *inner])
    return text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_no_planted_id_or_value_is_in_the_package(tmp_path):
    project = Project.new(tmp_path / "marked", models=["pls"], example_stock="MARKED7")
    table = stocks().assign(id=lambda rows: rows.id.str.replace("S", "MARKED"))
    table["trend"] = 7654 + table["trend"] / 100
    table.to_parquet(project.folder / "stocks.parquet")
    project.run()
    export(project)
    returns = table.ret[table.ret.abs() > 0.01]
    marks = {f"{abs(ret):.12f}"[:11] for ret in [*returns, *(returns - 0.002)]}

    def found(files):
        text = " ".join(everything_in(*file) for file in files.items())
        values = set(re.findall(r"0\.\d{9}", text)) & marks
        return {"id": "MARKED" in text, "feature": bool(re.search(r"\b7,?65[34]\b", text))} | {
            "return": len(values) > 2  # one or two of thousands may agree by chance
        }

    own = {"report.html": (project.results / "report.html").read_bytes()}
    own["bounds.csv"] = table.to_csv().encode()
    assert found(own) == {"id": True, "feature": True, "return": True}
    with zipfile.ZipFile(project.folder / "package.zip") as package:
        files = {name: package.read(name) for name in package.namelist()}
    assert found(files) == {"id": False, "feature": False, "return": False}
    assert str(tmp_path).encode() not in b"".join(files.values())
    # A picture is safe if it is the twin of a PDF whose text was read above.
    pictures = {content for name, content in files.items() if name.endswith(".png")}
    assert all(name[:-3] + "pdf" in files for name in files if name.endswith(".png"))
    on_the_page = re.findall(rb'src="data:image/png;base64,([^"]*)"', files["report.html"])
    assert set(map(b64decode, on_the_page)) == pictures
    series = pd.read_csv(io.BytesIO(files["portfolios/pls/point.csv"]))
    assert len(series) == len(project.read("portfolios/pls/point.parquet"))


def test_no_file_is_overwritten_and_no_stale_package_handed_out(project):
    project.write("mine.zip", "my own")
    assert "Name another file" in export(project, "mine.zip", succeeds=False)
    assert (project.folder / "mine.zip").read_text() == "my own"
    project.set(portfolio__bins=5)
    project.run("performance")
    assert "no finished study" in export(project, succeeds=False)


@pytest.mark.slow
def test_a_portfolio_of_one_stock_is_in_no_file_or_picture(small):
    small.set(portfolio__bins=37)  # as many as the first month has stocks
    small.run()
    assert (small.read("portfolios/pls/point.parquet").long_held == 1).any()
    assert (small.results / "figures/wealth.png").is_file()
    with zipfile.ZipFile(small.results / "replication.zip") as package:
        names = [name for name in package.namelist() if not name.startswith("code/")]
        assert not re.search("wealth|point.csv", " ".join(names))
        assert b"figure-wealth" not in package.read("report.html")
