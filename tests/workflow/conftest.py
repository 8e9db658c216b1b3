import pytest

from tests.workflow.project import Project


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A whole study. Tests change only copies of it."""
    project = Project.new(tmp_path_factory.mktemp("finished"))
    project.output = project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A finished study, moved to another folder without Snakemake's own records."""
    return finished.copy(tmp_path / "a study")


@pytest.fixture(scope="session")
def finished_small(tmp_path_factory):
    """One quick model, as far as the performance table."""
    project = Project.new(tmp_path_factory.mktemp("small"), models=["pls"], levels=[0.05])
    project.run("performance")
    return project


@pytest.fixture
def small(finished_small, tmp_path):
    return finished_small.copy(tmp_path / "a small study")
