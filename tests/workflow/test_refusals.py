"""Input that once crashed a run or made it stick. Each now works, or is refused in a few lines."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.workflow.project import Project, assert_same_results

# Past this much address space a process fails, and does not slow the machine.
SMALL_MEMORY = ["bash", "-c", 'ulimit -v 4000000 && exec "$@"', "-"]


def refusal(project, *arguments, **options):
    output = project.run(*arguments, succeeds=False, before=SMALL_MEMORY, **options)
    assert len(output) < 1500, output[:2000]
    assert "--cores" not in output
    return output


@pytest.mark.parametrize("cli", ["run", pytest.param(None, marks=pytest.mark.slow)])
def test_a_users_file_named_like_a_module_of_pythons_is_left_alone(small, finished_small, cli):
    shutil.rmtree(small.results)
    for name in ("statistics", "signal", "random", "numpy"):
        small.write(f"{name}.py", "open('executed', 'w')")
    small.run("performance", cli=cli)
    assert not (small.folder / "executed").exists()
    assert_same_results(small, finished_small)


def test_a_dotted_setting_on_the_command_line(small):
    small.run("performance", "--config", "portfolio.bins=3", "seed=0", cli="run")
    dotted = small.read("tables/performance.csv")
    small.set(portfolio__bins=3)
    assert not small.rerun("performance")
    assert small.read("portfolios/pls/point.parquet").held.min() > 20
    assert small.read("tables/performance.csv").equals(dotted)


def test_a_disk_that_fills_while_the_data_is_cached(tmp_path):
    project = Project.new(tmp_path, models=["pls"])
    limited = ["bash", "-c", 'ulimit -f 20 && exec "$@"', "-"]
    assert "The disk is full" in project.run("check", succeeds=False, before=limited)
    assert "Possible: 2003 to 2004" in project.run("check")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"custom_models": {"-x": {"estimator": "a.B"}}}, "'-x' cannot name a model"),
        ({"levels": [1e-300]}, "the lowest level is 1e-06"),
        ({"levels": [n / 20_000 for n in range(1, 10_001)]}, "at most 50 items"),
        ({"panel": {"layout": "simulated", "stocks": 200_000}}, "100000"),
    ],
    ids=["name", "level", "levels", "stocks"],
)
def test_a_setting_past_its_limit(tmp_path, change, words):
    assert words in refusal(Project.new(tmp_path, **change))


@pytest.mark.parametrize(
    ("cli", "block"),
    [(None, "[{}]"), ("run", "[{}]"), ("run", "{{{}}}"), ("run", "{{<<: [{}]}}")],
)
def test_nested_aliases(tmp_path, cli, block):
    project, lines = Project.new(tmp_path), ["a0: &a0 {x: 1}"]
    for n in range(1, 10):
        items = (f"k{k}: " * (block == "{{{}}}") + f"*a{n - 1}" for k in range(10))
        lines.append(f"a{n}: &a{n} " + block.format(", ".join(items)))
    project.write("study.yaml", "\n".join(lines))
    assert "over 100,000 values" in refusal(project, cli=cli)


@pytest.mark.parametrize("kind", ["csv", pytest.param("parquet", marks=pytest.mark.slow)])
def test_twenty_thousand_columns(tmp_path, kind):
    project = Project.new(tmp_path)
    project.set(panel__path=f"wide.{kind}", panel__features="all")
    table = pd.DataFrame(np.ones((30, 20_000))).add_prefix("x")
    table = table.rename(columns={"x0": "id", "x1": "date", "x2": "ret"})
    getattr(table, f"to_{kind}")(tmp_path / f"wide.{kind}", index=False)
    assert "the limit is 2,000" in refusal(project)


@pytest.mark.parametrize(
    ("setting", "rows"), [("panel__path", 0), ("panel__path", 500), ("factors__ff3", 0)]
)
def test_a_line_of_eight_gigabytes(tmp_path, setting, rows):
    project = Project.new(tmp_path)
    project.set(**{setting: "long.csv.gz"})
    start = "id,date,ret,value,size,trend\n" + "A,2000-01-31,0.1,1,2,3\n" * rows
    piece = gzip.compress(b"1" * 2**24)
    (tmp_path / "long.csv.gz").write_bytes(gzip.compress(start.encode()) + piece * 512)
    assert "over 4,000,000 characters" in refusal(project)
