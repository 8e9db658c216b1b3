import pytest

from boundsort.errors import InputError
from boundsort.study.loading import make_study
from boundsort.study.variants import make_variants

BASE = {"results": "unused", "panel": {"layout": "simulated"}, "models": ["pls", "xgb"]}


def variants(**settings):
    return make_variants(BASE | settings, make_study(BASE | settings))


def test_by_default_only_what_needs_no_fit_varies():
    found = [variant.choices for variant in variants()]
    assert found == [{"portfolio.bins": b, "min_pool": m} for b in (5, 10, 20) for m in (1, 12, 60)]


@pytest.mark.parametrize("off", ["none", "None", None, {}])
def test_it_can_be_turned_off(off):
    assert variants(sensitivity=off) == []


def test_a_variant_is_the_file_with_its_choices_typed_in():
    grid = {"window": {"folds": ["3", "3.0", "4"]}, "levels": [["0.1", "0.2"]], "macro": "none"}
    first, second = variants(sensitivity=grid, window={"train_years": "7"})
    assert first.choices == {"window.folds": 3, "levels": "[0.1, 0.2]", "macro": "none"}
    alone = {"window": {"train_years": 7, "folds": 4}, "levels": [0.1, 0.2], "sensitivity": None}
    assert second.study.model_dump() == make_study(BASE | alone).model_dump()
    assert second.study.headline_level == 0.1  # it follows the levels, as it would alone


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sensitivity": {"window.folds": [5, 2], "seed": [0]}}, "with window.folds: 2, seed: 0 "),
        ({"sensitivity": {"portfolio.bin": [5]}}, "Did you mean `bins`"),
        ({"sensitivity": {"seed.x": [5]}}, "the variant with seed.x: 5"),
        ({"sensitivity": {"headline_level": [0.05, 0.2]}}, "0.2 is not among `levels`"),
        ({"sensitivity": {"models": [["pls"]]}}, "`models` cannot vary"),
        ({"sensitivity": {"device": ["cpu"]}}, "`device` cannot vary"),
        ({"sensitivity": {"results": ["a"]}}, "`results` cannot vary"),
        ({"sensitivity": {"seed": []}}, "`seed` has no values"),
        ({"sensitivity": ["seed"]}, r"as in `seed: \[0, 1, 2\]`"),
        ({"sensitivity": {"window": [{}], "window.folds": [3]}}, "set the same thing"),
        ({"sensitivity": dict.fromkeys(["seed", "min_pool"], [1] * 30)}, "900 variants.* is 500"),
        ({"combinations": {"mix": ["pls", "nn1"]}}, "nn1 is not among the fitted `models`"),
        ({"combinations": {"a": ["pls"], "b": ["a", "xgb"]}}, "other combinations cannot"),
        ({"combinations": {"mix": ["pls", "pls"]}}, "lists pls twice"),
        ({"combinations": {"pls": ["xgb"]}}, "cannot name a model"),
        ({"factor_models": {"mom": {"download": "momentum"}}}, "never mixes with real series"),
    ],
)
def test_what_cannot_run_is_refused_by_name(settings, words):
    with pytest.raises(InputError, match=words):
        variants(**settings)


def test_a_combination_may_be_listed_among_the_models():
    study = make_study(BASE | {"models": ["mix", "pls", "xgb"], "combinations": {"mix": ["pls"]}})
    assert (study.models, study.all_models) == (["pls", "xgb"], ["pls", "xgb", "mix"])
