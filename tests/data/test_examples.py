import re
from pathlib import Path

import pytest

from tests.study.files import load_study

EXAMPLES = Path(__file__).parents[2] / "examples"
LAYOUTS = {name: name for name in ("table", "simulated", "gkx", "osap", "jkp", "prices", "french")}
LAYOUTS["paper"] = LAYOUTS["gkx_design"] = "gkx"


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("optional_keys", [False, True])
def test_each_example_is_a_valid_study(tmp_path, monkeypatch, name, optional_keys):
    heading, body = (EXAMPLES / f"{name}.yaml").read_text().split("\n\n", 1)
    assert heading.startswith("#")
    if optional_keys:
        body = re.sub(r"^( *)# ( *[a-z_0-9.]+:( |$))", r"\1\2", body, flags=re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    for file in re.findall(r"[\w-]+\.(?:csv|parquet)|french_files", body):
        Path(file).touch()
    Path("study.yaml").write_text(body)
    study = load_study([Path("study.yaml")], {})
    assert study.panel.layout == LAYOUTS[name]
