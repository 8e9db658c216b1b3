import json
from pathlib import Path

import pytest

from boundsort.errors import InputError
from boundsort.study.conflicts import cautions
from boundsort.study.loading import make_study
from boundsort.study.reference import settings_page
from boundsort.study.settings import level_name
from boundsort.tracking.facts import facts_of
from tests.study.files import load_study

ROOT = Path(__file__).parents[2]
SIMULATED = "panel: {layout: simulated}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **overrides):
        file = tmp_path / "mine.yaml"
        file.write_bytes(text.encode(encoding))
        return load_study([file], overrides)

    return load


def test_a_study_takes_the_defaults_and_not_the_demos_values(load):
    study, demo = load(SIMULATED), load_study([ROOT / "config.yaml"], {})
    assert study.results == Path("results/mine")
    assert study.grids.nn.seeds == [10] != demo.grids.nn.seeds
    assert len(study.models) == 10


def test_values_are_read_as_people_mean_them(load):
    study = load(
        "panel: {layout: simulated, exclude: [NO, on, 1.10]}\n"
        "example_stock: 001670\nfactors: none\nportfolio:\n  # bins: 5\n"
        "grids: {enet: {alpha: 1e-4}, nn: {batch_size: 1e4, epochs: 1_000}}\n"
        "custom_models: {m: {estimator: a.B, grid: {x: [1, 1e-3, true, null, sqrt, [8, 4]]}}}\n"
    )
    assert (study.panel.exclude, study.example_stock) == (["NO", "on", "1.10"], "001670")
    assert (study.factors, study.portfolio.bins) == (None, 10)
    assert study.grid("enet")["alpha"] == [0.0001]
    assert (study.grids.nn.batch_size, study.grids.nn.epochs) == ([10_000], [1000])
    assert repr(study.grid("m")["x"]) == "[1, 0.001, True, None, 'sqrt', [8, 4]]"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(load, encoding):
    text = SIMULATED + "seed: 3 # café\n"
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)


def test_the_command_line_overrides_one_key_of_a_block(load):
    study = load(SIMULATED + "window: {folds: 4}", window={"train_years": "9"}, levels=["0.2"])
    assert (study.window.folds, study.window.train_years) == (4, 9)
    assert study.levels == [study.headline_level] == [0.2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("levles: [0.1]", "levles: no such setting. Did you mean `levels`?"),
        ("grids: {xgb: {max_dept: 2}}", "grids.xgb.max_dept: no such setting. Did you mean `max_d"),
        ("cost_bps: 5", "It belongs under `portfolio`"),
        ("levels: [5]", "levels are fractions"),
        ("levels: []", "levels: "),
        ("seed: 1\nseed: 2", "Line 3 sets `seed` a second time"),
        ("seed: 1.5", "seed: "),
        ("window: 20", "window: needs a block of settings"),
        ("window: {folds: 2}", "window.folds: "),
        ("window: {first_test_year: 2010, last_test_year: 2009}", "is after"),
        ("models: [xgboost]", "Did you mean xgb?"),
        ("models: []", "list at least one"),
        ("headline_level: 0.2", "not among `levels`"),
        ("benchmark: {download: welch_goyal}", "never mixes with real series"),
        ("custom_models: {../x: {estimator: a.B}}", "cannot name a model"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(InputError) as error:
        load(SIMULATED + text)
    assert message in str(error.value)


def test_every_mistake_is_named_at_once(load):
    with pytest.raises(InputError) as error:
        load("panel: {path: gone.csv, colums: {}}")
    named = {cause.partition(":")[0] for cause in error.value.args}
    keys = ["path", "colums", "features", "return_timing", "return_kind"]
    assert named == {f"panel.{key}" for key in keys}


def test_a_high_level_is_allowed_with_a_warning(load):
    assert "low quantiles" in next(cautions(load(SIMULATED + "levels: [0.95]")))
    assert not list(cautions(load(SIMULATED)))


def test_levels_are_named_by_their_percentage():
    assert [level_name(a) for a in (0.01, 0.07, 0.1, 0.025)] == ["q1", "q7", "q10", "q2.5"]


def test_the_reference_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_page(), "run: make settings-page"


def test_typing_the_defaults_changes_no_fact():
    plain = make_study({"results": "r", "panel": {"layout": "simulated"}})
    typed = make_study(json.loads(plain.model_dump_json()))
    assert dict(facts_of("study", typed, None)) == dict(facts_of("study", plain, None))
