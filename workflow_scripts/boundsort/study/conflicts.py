"""Settings that are each valid, but not together or not with the data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from boundsort.study.inputs import REGIONS, Factors
from boundsort.study.models import MODELS
from boundsort.study.settings import Study

MOST_FOLDS = 60


def conflicts(study: Study) -> Iterator[str]:
    known = [*MODELS, *study.custom_models]
    for model in study.models:
        if model not in known:
            nearest = get_close_matches(model.lower(), known, 1, cutoff=0)[0]
            yield f"models: there is no {model!r}. Did you mean {nearest}? ({', '.join(known)})"
    if not study.all_models:
        yield "models: list at least one, or give `outside_forecasts`."
    for name in study.custom_models.keys() & study.outside_forecasts.keys():
        yield f"{name} names both a custom model and outside forecasts. Rename one."
    yield from _combinations(study)
    for name in study.report.names.keys() - {*known, *study.all_models}:
        yield f"report.names: there is no model {name!r}. Use its name under `models`."
    if twice := _repeated(list(study.model_names.values())):
        yield f"report.names: two models would be shown as {twice}. Give one another name."
    for name, custom in study.custom_models.items():
        if twice := _repeated([feature.casefold() for feature in custom.features or []]):
            yield f"custom_models.{name}.features lists {twice} twice. List each once."
    for name, factors in study.factor_models.items():
        if factors.adds_to and study.factors is None:
            yield (
                f"factor_models.{name}.adds_to needs `factors`, which is none. Name those, or "
                "remove `adds_to`."
            )
    if study.headline_level not in study.levels:
        yield f"headline_level: {study.headline_level} is not among `levels`. Add it, or pick one."

    window = study.window
    first, last = window.first_test_year, window.last_test_year
    if first is not None and last is not None and first > last:
        yield f"window: first_test_year {first} is after last_test_year {last}."
    if window.folds > (most := min(MOST_FOLDS, 12 * window.years)):
        yield f"window.folds: at most {most} for a window of {window.years} years."

    yield from unasked_us_factors(study, getattr(study.panel, "named_countries", []))
    if study.results.is_file():
        yield f"results: {study.results} is a file. Name a folder."
    if study.simulated:
        real = {
            "factors": study.factors not in (None, Factors()),
            "benchmark": study.benchmark,
            "volatility_index": study.volatility_index,
            "factor_models": study.factor_models,
        }
        for key in filter(real.get, real):
            yield f"{key}: a simulated panel never mixes with real series. Remove this key."


def _combinations(study: Study) -> Iterator[str]:
    for name, members in study.combinations.items():
        if name in study.custom_models or name in study.outside_forecasts:
            yield f"{name} names both a combination and another model. Rename one."
        if twice := _repeated(members):
            yield f"combinations.{name} lists {twice} twice. List each member once."
        if unfitted := [member for member in members if member not in study.models]:
            yield (
                f"combinations.{name}: {', '.join(unfitted)} is not among the fitted `models` "
                f"({', '.join(study.models) or 'none'}). Add it there, or leave it out. Outside "
                "forecasts and other combinations cannot be members."
            )


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def unasked_us_factors(study: Study, countries: Iterable[str]) -> Iterator[str]:
    abroad = [name for name in countries if name != "USA"]
    if study.factors == Factors() and abroad:
        yield (
            f"The study has stocks of {', '.join(abroad[:8])}, and the default factors and "
            "benchmark are American. Name a region, as in `factors: {download: japan}` "
            f"({', '.join(REGIONS)}), or your own files, or `factors: none`."
        )
    elif abroad and not (study.factors and study.factors.download):
        for name in (name for name, model in study.factor_models.items() if model.download):
            yield (
                f"factor_models.{name}: the study has stocks of {', '.join(abroad[:8])}, and the "
                "download would be American. Give a `path`, or a region as `factors.download`."
            )


def cautions(study: Study) -> Iterator[str]:
    for level in study.levels:
        if level > 0.5:
            yield (
                f"Levels are low quantiles of absolute errors: the paper's are 0.01, 0.05 and 0.1. "
                f"{level:g} gives bands far wider than any that it tries."
            )
