"""What someone else must supply to run a study again, and the study file that then finds it."""

from collections.abc import Iterator
from os.path import expanduser
from pathlib import Path
from typing import Any, NamedTuple

from boundsort.data.downloads import DOWNLOADS
from boundsort.study.choices import WHERE_IT_RUNS
from boundsort.study.settings import Study
from boundsort.tracking.code import Sources
from boundsort.tracking.fit_code import files_named

RESULTS = "results/replication"


class Input(NamedTuple):
    place: str  # where the package's study file looks for it
    sha256: str
    source: str


def settings_in_full(study: Study, years: list[int]) -> dict[str, Any]:
    """A study file that gives these results, with every default filled in."""
    settings = study.model_dump(mode="json", exclude=set(WHERE_IT_RUNS))
    # A variant with another window may start in another year, and must still be free to.
    if not any(
        key.startswith(("window", "panel", "macro", "factors")) for key in study.sensitivity or {}
    ):
        settings["window"] |= {"first_test_year": years[0], "last_test_year": years[-1]}
    return settings


def _paths(name: str, value: Any) -> Iterator[tuple[str, Path]]:
    if isinstance(value, Path):
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(f"{name}.{key}".lstrip("."), item)


def portable(
    studies: list[Study], years: list[int], digests: dict[str, str]
) -> tuple[dict[str, Any], list[Input]]:
    """For the first of these studies, whose variants the others are. Data goes under `inputs/`."""
    places: dict[Path, str] = {}
    inputs: dict[str, Input] = {}
    for study in studies:
        for setting, path in _paths("", study.model_dump(exclude={"results"})):
            if path not in places:
                taken = f"inputs/{path.name}" in places.values()
                places[path] = f"inputs/{f'{len(places)}/' * taken}{path.name}"
            what = f" ({study.panel.source})" * (setting == "panel.path")
            for file in (Path(file) for file in digests if Path(file).is_relative_to(path)):
                place = str(places[path] / file.relative_to(path))
                inputs[place] = Input(place, digests[str(file)], f"the authors' `{setting}`{what}")
    addresses = {download.name: download.address for download in DOWNLOADS.values()}
    for file in (Path(file) for file in digests if Path(file).is_relative_to(studies[0].downloads)):
        name = str(file.relative_to(studies[0].downloads))
        place = f"{RESULTS}/downloads/{name}"
        inputs[place] = Input(place, digests[str(file)], addresses.get(name, "WRDS"))

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(moved, value))
        return places.get(Path(expanduser(value)), value) if isinstance(value, str) else value  # noqa: PTH111

    settings = settings_in_full(studies[0], years)
    # A custom model's own code reads any file that its grid names.
    kept = {"custom_models": settings["custom_models"], "example_stock": None}
    return {"results": RESULTS, "device": "cpu"} | moved(settings) | kept, list(inputs.values())


def own_code(studies: list[Study], sources: Sources) -> tuple[list[Input], list[str]]:
    """The user's modules and the files that their grids name, and each top-level module named.

    They are listed and not packed, since we cannot vouch that they hold no data.
    """
    models = [
        study.custom_models[m]
        for study in studies
        for m in study.models
        if m in study.custom_models
    ]
    paths = {*(model.estimator for model in models), *studies[0].sort_rules.values()}
    files = dict(
        zip(*sources.of_modules(sorted(path.rpartition(".")[0] for path in paths)), strict=True)
    )
    files |= {
        file: file for model in models for file in files_named(model.grid, studies[0].results)
    }
    source = "the authors' own code, or a file that it reads"
    inputs = [
        Input(place, str(sources.files.digest(file)), source) for place, file in files.items()
    ]
    return inputs, sorted({path.partition(".")[0] for path in paths})
