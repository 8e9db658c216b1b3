import json
import sys
from pathlib import Path

import pytest

from boundsort.errors import InputError
from boundsort.study.models import ModelSettings
from boundsort.tracking import code
from boundsort.tracking.code import Sources, parse
from boundsort.tracking.digests import Files, digest
from boundsort.tracking.facts import facts_of
from boundsort.tracking.fit_code import EDITIONS, FAMILIES, family_code, fit_code
from tests.analyses.builders import make_study


@pytest.fixture
def fingerprint(tmp_path, monkeypatch):
    """Write these files, with __ for a slash, and give the digest of a custom model's code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path_importer_cache", {})

    def of(estimator="top.Model", grid=None, **sources):
        for name, source in sources.items():
            file = tmp_path / f"{name.replace('__', '/').replace('INIT', '__init__')}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(source)
        for cached in (code._roots, code._source_file):
            cached.cache_clear()
        sys.path_importer_cache.clear()
        model = ModelSettings("mine", grid or {}, estimator)
        return fit_code(Sources(Files()), model, Path("results")).digest

    return of


def test_code_counts_what_it_imports_and_not_its_comments(fingerprint):
    first = fingerprint(top="def f():\n from deep import x", deep="x = 1", other="y = 1")
    assert fingerprint(other="y = 2", deep='"""Says why."""\nx = (1)  # and more') == first
    changed = [
        fingerprint(deep=f"x = {value}") for value in ("2", "1.0", "'1'", "True", "0", "None")
    ]
    assert len({first, *changed}) == 7


def test_a_message_or_an_annotation_does_not_count_but_a_condition_does(fingerprint):
    first = fingerprint(top="def f(x):\n if x: raise ValueError('no')")
    assert fingerprint(top="def f(x: int) -> None:\n if x: raise ValueError(f'{x}!')") == first
    assert fingerprint(top="def f(x):\n if not x: raise ValueError('no')") != first


@pytest.mark.parametrize(
    "line",
    [
        "from ..tools import x",
        "from .. import tools",
        "import pack.tools",
        "importlib.import_module('pack.tools')",
    ],
)
def test_a_package_counts_by_the_files_that_the_model_reaches(fingerprint, line):
    mine = "pack.sub.mine.Model"
    first = fingerprint(mine, pack__INIT="", pack__sub__mine=line, pack__tools="x = 1")
    assert fingerprint(mine, pack__plot="y = 1", pack__sub__plot="not python") == first
    second = fingerprint(mine, pack__tools="x = 2")
    assert len({first, second, fingerprint(mine, pack__INIT="z = 1")}) == 3


def test_an_installed_library_does_not_count_and_an_editable_one_does(fingerprint, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, "lib/site-packages", "src"])
    files = {"lib__site-packages__library": "x = 1", "src__editable": "x = 1"}
    first = fingerprint(top="import library, editable", **files)
    assert fingerprint(**{"lib__site-packages__library": "x = 2"}) == first
    assert fingerprint(src__editable="x = 2") != first


@pytest.mark.parametrize("named", ["weights/a.py", "weights", [{"nested": "weights/a.py"}]])
def test_a_file_that_the_grid_names_counts(fingerprint, named):
    grid = {"file": [named], "other": [".", "x" * 5000, "svd"]}
    first = fingerprint(grid=grid, top="", weights__a="1")
    assert fingerprint(grid=grid, elsewhere="2") == first != fingerprint(grid=grid, weights__a="2")


def test_a_slip_in_a_models_code_is_located(fingerprint):
    with pytest.raises(InputError, match=r"top\.py, line 2"):
        fingerprint(top="x = 1\ndef f(:")


def test_code_has_one_digest_on_every_python(tmp_path):
    """Or a study fitted on a cluster would be fitted again on a laptop."""
    source = "class A:\n def f(self, x=0, *y):\n  return f'{x:>{y}} {x!r:.2f} {y[\"a\"]}'"
    (tmp_path / "a.py").write_text(source)
    assert parse(tmp_path / "a.py")[0] == "3f468a3067490dcb9c68e127"


@pytest.mark.parametrize("family", FAMILIES)
def test_each_edit_of_the_fits_code_is_on_record(family):
    recorded = json.loads(EDITIONS.read_bytes()).get(family, {}).get("source")
    assert recorded == family_code(Sources(Files()), family).digest, (
        "Run `python -m boundsort.tracking.fit_code same` if no forecast can have changed, and "
        f"otherwise `... changed {family}`."
    )


def test_settings_count_by_value_and_not_by_order():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})


def test_facts_are_named_as_in_the_study_file():
    settings = make_study(portfolio={"bins": 3}).only("seed", "portfolio", "window.folds")
    facts = dict(facts_of("settings", settings, Sources(Files())))
    assert facts.items() >= {"seed": "0", "portfolio.bins": "3", "window.folds": "5"}.items()
    assert "window.train_years" not in facts
    with pytest.raises(AttributeError, match=r"window\.train_years"):
        _ = settings.window.train_years
