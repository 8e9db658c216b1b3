import subprocess
import sys

from boundsort import __version__
from tests.workflow.project import ROOT, Project


def boundsort(*arguments, folder):
    start = f"import sys; sys.path[:0] = [{str(ROOT / 'workflow_scripts')!r}]"
    command = [sys.executable, "-c", f"{start}; from boundsort.cli import main; main()"]
    return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)


def test_help_and_version(tmp_path):
    assert __version__ in boundsort("--version", folder=tmp_path).stdout
    assert "--configfile" in boundsort("run", "--help", folder=tmp_path).stdout


def test_init_never_overwrites(tmp_path):
    boundsort("init", folder=tmp_path)
    assert "return_timing" in (tmp_path / "study.yaml").read_text()
    (tmp_path / "study.yaml").write_text("mine")
    assert "File exists" in boundsort("init", folder=tmp_path).stderr
    assert (tmp_path / "study.yaml").read_text() == "mine"


def test_run_finds_the_workflow_and_its_profiles(tmp_path):
    Project.new(tmp_path)
    arguments = ["run", "-n", "--profile", "generic", "--configfile", "study.yaml", "fits"]
    assert "rule fold_fit" in boundsort(*arguments, folder=tmp_path).stdout


def test_a_slip_in_the_yaml_is_located(tmp_path):
    (tmp_path / "study.yaml").write_text("seed: 1\nwindow:\n\tfolds: 3\n")
    assert "line 3" in boundsort("run", "--configfile", "study.yaml", folder=tmp_path).stderr
