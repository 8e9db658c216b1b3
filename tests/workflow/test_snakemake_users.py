"""What people do with any Snakemake workflow: include it, use it as a module, ask for a report."""

import shutil
import zipfile

import pandas as pd
import pytest

from tests.workflow.project import ROOT, assert_same_results, doc_blocks, fits, from_nothing

slow = pytest.mark.slow


def documented_snakefile(project, heading, number=0):
    blocks = [text for kind, text in doc_blocks("extending.md", heading) if kind == "snakemake"]
    project.write("Snakefile", blocks[number].replace("path/to/boundsort", str(project.code)))
    return {"snakefile": "Snakefile"}


@pytest.mark.oldest
def test_a_users_rule_follows_the_study(small):
    mine = documented_snakefile(small, "A rule")

    def assert_current():
        wealth = pd.read_csv(small.folder / "wealth/pls/q5.csv").long_short
        returns = small.read("portfolios/pls/q5.parquet").long_short
        assert wealth.iloc[-1] == pytest.approx((1 + returns).prod())
        return wealth.iloc[-1]

    assert not small.rerun(**mine)
    first = assert_current()
    small.set(portfolio__bins=3)
    small.run("fits")  # which removes the portfolios that the user's file was made from
    assert not fits(small.rerun(**mine))
    assert assert_current() != first
    assert "Nothing to be done" in small.run(**mine)


@pytest.mark.oldest
def test_a_users_wildcards_and_path_variables_are_their_own(small):
    small.write(
        "Snakefile",
        f"""
configfile: "all.yaml"
pathvars:
    out="elsewhere"
include: "{ROOT / "Snakefile"}"
rule mine:
    input: results / "tables/performance.csv"
    output: "<out>/{{model}}-{{year}}-{{table}}.txt"
    shell: "echo {{config[word]}} > {{output}}"
rule table_of_mine:
    output: results / "tables/{{table}}.csv"
    wildcard_constraints: table="mine"
    shell: "echo 1 > {{output}}"
""",
    )
    study = "".join(f"  {line}\n" for line in (small.folder / "study.yaml").read_text().split("\n"))
    small.write("all.yaml", f"word: hello\nboundsort:\n  results: results/study\n{study}")
    targets = ["elsewhere/any-1850-thing.txt", "results/study/tables/mine.csv"]
    assert not small.rerun(*targets, snakefile="Snakefile", study=None)
    assert (small.folder / targets[0]).read_text() == "hello\n"
    small.run("performance", "--config", "seed=1")
    assert (small.folder / targets[1]).exists()


@slow
def test_a_users_rule_that_fails_leaves_no_part_of_its_output(small):
    rule = 'rule mine:\n output: "a.txt"\n shell: "echo half > {output}; false"\n'
    small.write("Snakefile", f'include: "{ROOT / "Snakefile"}"\n{rule}')
    shutil.copytree(ROOT / "profiles", small.folder / "profiles")
    small.run("a.txt", snakefile="Snakefile", succeeds=False)
    assert not (small.folder / "a.txt").exists()


def test_a_users_rule_in_a_warm_worker(small):
    mine = documented_snakefile(small, "A rule", 1)
    ((_, job),) = (block for block in doc_blocks("extending.md", "A rule") if block[0] == "python")
    small.write("my_jobs.py", job)
    target = "results/study/best/pls/2004.csv"
    assert small.rerun(target, **mine) == {"best/pls/2004.csv"}
    forecasts = small.read("forecasts/pls/2004.parquet")
    assert set(small.read("best/pls/2004.csv").id) == set(forecasts.nlargest(20, "forecast").id)
    small.write("my_jobs.py", job.replace("nlargest", "nsmallest"))
    assert small.rerun(target, **mine) == {"best/pls/2004.csv"}
    assert not small.rerun(target, **mine)
    small.write("my_jobs.py", job.replace("params.stocks", "params.stokcs"))
    assert "`params.stokcs`, which its rule" in small.run(target, succeeds=False, **mine)


@slow
@pytest.mark.oldest
def test_modules_follow_their_own_config(small):
    mine = documented_snakefile(small, "A study as a module")
    small.run(**mine, study=None)
    for name, bins in (("terciles", 3), ("deciles", 10)):
        small.set(portfolio__bins=bins)
        small.run("performance")
        table = pd.read_csv(small.folder / f"results/{name}/tables/performance.csv")
        assert table.equals(small.read("tables/performance.csv"))
    assert "Nothing to be done" in small.run(**mine, study=None)


def as_module(project, setting="", after=""):
    project.write(
        "Snakefile",
        f'module sorts:\n snakefile: "{project.code / "Snakefile"}"\n'
        f' config: config | dict(results="results/study")\n{setting}\n'
        f"use rule * from sorts\n{after}",
    )
    return {"snakefile": "Snakefile"}


@slow
def test_a_module_announces_its_fits_and_clears_old_results(project):
    project.set(seed=1)
    output = project.run("fits", **as_module(project))
    assert "16 of enet, xgb: seed changed" in output
    assert output.index("seed changed") < output.index("Finished job")
    assert not (project.results / "report.html").exists()


@slow
def test_a_rule_overridden_in_a_module_makes_its_results_stale(small):
    override = "use rule bounds from sorts with:\n params: min_pool=30\n"
    assert "tables/performance.csv" in small.rerun("performance", **as_module(small, "", override))
    small.set(min_pool=30)
    assert_same_results(small, from_nothing(small, "performance"))


@slow
def test_a_modules_prefix_is_refused_plainly(small):
    output = small.run("performance", succeeds=False, **as_module(small, ' prefix: "moved"'))
    assert "set `results` in its config" in output


@slow
@pytest.mark.oldest
def test_snakemakes_report_has_the_exhibits_and_never_stale_ones(project):
    project.run("--report", "all.zip", cores=None)
    names = {
        name.rpartition("/")[2] for name in zipfile.ZipFile(project.folder / "all.zip").namelist()
    }
    assert {"performance.csv", "wealth.png", "report.html"} <= names
    project.set(portfolio__bins=3)
    output = project.run("--report", "stale.zip", cores=None, succeeds=False)
    assert "cannot vouch" in output
    assert not (project.folder / "stale.zip").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("rules/bounds.smk", "min_pool=study.min_pool,", "", "params.min_pool"),
        ("analyses/paper/performance.py", ', "newey_west_lags"', "", "newey_west_lags"),
    ],
)
def test_reading_a_setting_that_is_not_declared_is_an_error(small, file, old, new, words):
    small.replace_code(file, old, new)
    output = small.run("performance", succeeds=False)
    assert f"reads `{words}`, which its rule does not declare" in output


@slow
def test_without_the_private_line_or_the_profile_a_run_is_only_slower(small, finished_small):
    small.replace_code("launch/run.py", "execution.use_threads,", "execution.gone.use_threads,")
    for name in ("saved_models/pls/2004", "forecasts/pls/2003.parquet"):
        for file in [small.results / name, *(small.results / name).glob("point-*")]:
            if file.is_file():
                file.unlink()
    assert len(fits(small.rerun("performance", "--workflow-profile", "none", cores=2))) == 1
    assert_same_results(small, finished_small)
