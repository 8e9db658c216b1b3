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
