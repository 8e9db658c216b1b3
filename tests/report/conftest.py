import pytest
from matplotlib.figure import Figure

from tests.report.builders import study_named

STUDIES = ["ten_models", "one_model", "odd_text", "outside_only", "one_year", "undefined"]


@pytest.fixture(params=STUDIES)
def any_study(request):
    return study_named(request.param)


@pytest.fixture(scope="session")
def blank_png(tmp_path_factory):
    """For `make_page`, where the pictures do not matter."""
    path = tmp_path_factory.mktemp("figure") / "blank.png"
    Figure((6.5, 1)).savefig(path)
    return lambda name: path
