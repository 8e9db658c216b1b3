"""The profiles: on a real Slurm where one can start, and with a `qsub` that records its calls."""

import os
import re
import shutil

import pytest

from tests.workflow.project import ROOT, Project, assert_same_results, finish

# Runs the job at once, but first does to the study file what an impatient researcher might.
QSUB = """#!/bin/sh
echo "$@" >> submitted
for script; do :; done
if [ -e refuse ]; then exit 1; fi
[ -e edit ] && cp edit study.yaml
sh "$script" >> queue.log 2>&1
echo $$
"""


def run_generic(project, *arguments, succeeds=True, cli=None):
    qsub = project.folder / "bin" / "qsub"
    qsub.parent.mkdir(exist_ok=True)
    qsub.write_text(QSUB)
    qsub.chmod(0o755)
    env = {"PATH": f"{qsub.parent}{os.pathsep}{os.environ['PATH']}"}
    profile = ["--profile", ROOT / "profiles/generic", "--seconds-between-status-checks", "1"]
    output = finish(project.start(*arguments, *profile, cores=None, env=env, cli=cli), succeeds)
    submitted = project.folder / "submitted"
    return output, submitted.read_text().splitlines() if submitted.exists() else []


@pytest.mark.slow
@pytest.mark.parametrize(("cli", "edit"), [("run", "seed: [half an edit"), (None, "seed: 7")])
def test_queued_jobs_keep_the_study_that_was_launched(finished, tmp_path, cli, edit):
    project = finished.copy(tmp_path / "queued", results=False)
    project.write("edit", edit)
    _, submissions = run_generic(project, cli=cli)
    assert len(submissions) == 4  # two batches of fits for each model, and nothing else
    assert "ngpus" not in "".join(submissions)
    assert_same_results(project, finished)


def test_only_gpu_fits_ask_for_one_and_a_retry_asks_for_more(tmp_path):
    project = Project.new(tmp_path, device="cuda")
    project.set(window__first_test_year=2004)
    (tmp_path / "refuse").touch()
    _, submissions = run_generic(project, "fits", succeeds=False)
    with_gpu = [line for line in submissions if "ngpus=1 " in line]
    assert (len(with_gpu), len(submissions)) == (3, 6)  # xgb and not enet, with two retries each
    for amount in (r"mem=(\d+)mb", r"walltime=0:(\d+)"):
        first, second, third = (int(re.search(amount, line)[1]) for line in with_gpu)
        assert first < second < third


# Refuses every job, once it has noted the request.
SBATCH = """#!/bin/sh
case "$*" in *--wrap*) echo "$@" >> submitted; exit 1;; esac
"""


@pytest.mark.slow
@pytest.mark.oldest
def test_gpu_batches_have_their_own_partition_and_a_time_means_what_it_says(tmp_path):
    project = Project.new(
        tmp_path, device="cuda", slurm_partitions={"cpu": "plain", "gpu": "cards"}
    )
    for command in ("sbatch", "sacct", "squeue", "sinfo", "sacctmgr", "scancel", "scontrol"):
        project.write(f"bin/{command}", SBATCH)
        (tmp_path / "bin" / command).chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    options = ["--profile", ROOT / "profiles/slurm", "--retries", "0", "--slurm-no-account"]
    options += [
        "--slurm-init-seconds-before-status-checks",
        "1",
        "--seconds-between-status-checks",
        "1",
    ]
    options += ["--set-resources", "point_fit:runtime=600", "fold_fit:runtime=600"]
    project.start("fits", *options, cores=None, env=env).communicate(timeout=120)
    requests = (tmp_path / "submitted").read_text().splitlines()
    assert len(requests) == 4
    for request in requests:
        assert " -t 600 " in request
        assert f" -p {'cards' if 'gres=gpu' in request else 'plain'} " in request
    assert sum("gres=gpu" in request for request in requests) == 2
    assert "several times your `runtime`" in project.run(
        "fits", *options, cores=2, env=env, succeeds=False
    )


def test_a_cluster_run_must_name_its_device(tmp_path):
    output, submissions = run_generic(Project.new(tmp_path, device="auto"), succeeds=False)
    assert "device: cpu" in output
    assert not submissions


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid(), reason="needs Slurm and root")
def test_slurm_gives_the_local_results(finished, tmp_path):
    project = finished.copy(tmp_path / "on slurm", results=False)
    # This Slurm keeps no accounts, so its queue is asked instead.
    quick = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
    wrapper = [
        ROOT / "tests/workflow/with_slurm.sh",
        "bash",
        "-c",
        '"$@" && scontrol show jobs',
        "-",
    ]
    output = project.run("--profile", ROOT / "profiles/slurm", *quick, cores=None, before=wrapper)
    assert output.count("JobState=COMPLETED") == 4
    assert_same_results(project, finished)


FAILS_ONCE = """
from pathlib import Path
from sklearn.linear_model import Ridge

class FailsOnce(Ridge):
    def fit(self, x, y):
        with Path("calls").open("a") as calls:
            calls.write("x")
            if calls.tell() == 5:
                raise RuntimeError("a node went down")
        return super().fit(x, y)
"""


@pytest.mark.slow
@pytest.mark.oldest
def test_a_failed_batch_loses_none_of_its_finished_fits(tmp_path):
    model = {"mine": {"estimator": "once.FailsOnce"}}
    project = Project.new(tmp_path, models=["mine"], custom_models=model)
    project.write("once.py", FAILS_ONCE)
    project.set(window__first_test_year=2004, window__folds=5)
    _, submissions = run_generic(project, "fits", "--cores", "1")
    assert len(submissions) == 2
    assert len((tmp_path / "calls").read_text()) == 6 + 1
