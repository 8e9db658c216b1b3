from boundsort.jobs import fingerprints
from boundsort.jobs.fingerprints import Code, digest, parse


def test_code_counts_what_it_imports_and_not_its_comments(tmp_path):
    def fingerprint(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        return Code({}).digest("top", root=tmp_path)

    first = fingerprint(top="def f():\n from deep import x", deep="x = 1", other="y = 1")
    assert fingerprint(other="y = 2", deep='"""Says why."""\nx = (1)  # and more') == first
    changed = [
        fingerprint(deep=f"x = {value}") for value in ("2", "1.0", "'1'", "True", "0", "None")
    ]
    assert len({first, *changed}) == 7


def test_a_library_installed_beside_us_does_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "PACKAGE", tmp_path / "boundsort")
    (tmp_path / "boundsort").mkdir()
    (tmp_path / "boundsort/stage.py").write_text("import library")
    in_a_clone = Code({}).digest("boundsort.stage", root=tmp_path)
    (tmp_path / "library.py").write_text("x = 1")
    assert Code({}).digest("boundsort.stage", root=tmp_path) == in_a_clone


def test_code_has_one_digest_on_every_python(tmp_path):
    """Or a study fitted on a cluster would be fitted again on a laptop."""
    source = "class A:\n def f(self, x=0, *y):\n  return f'{x:>{y}} {x!r:.2f} {y[\"a\"]}'"
    (tmp_path / "a.py").write_text(source)
    assert parse(tmp_path / "a.py")[0] == "3f468a3067490dcb9c68e127"


def test_settings_count_by_value_and_not_by_order():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})
