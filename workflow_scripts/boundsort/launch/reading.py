"""Read and check a study's data before Snakemake plans its jobs.

The test years, and what each fit reads, are known only from the data. Reading it first, and not in
a checkpoint, lets a dry run show every job, and lets bad input stop a run that has touched nothing.
"""

import shutil
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from boundsort.data.checks.refusals import unknown_names
from boundsort.data.summary import Summary
from boundsort.data.years import choose_years, unusable_settings
from boundsort.errors import InputError
from boundsort.jobs import data, store
from boundsort.launch.console import say
from boundsort.launch.workers import in_own_worker
from boundsort.study.models import MODELS
from boundsort.study.settings import Study
from boundsort.study.variants import Variant, refusal
from boundsort.tracking import places
from boundsort.tracking.atomic import read_json, write_json
from boundsort.tracking.code import Sources
from boundsort.tracking.digests import digest, stamp

# The settings that say how the inputs are read. The readers are given no others.
READING = (
    *("panel", "factors", "benchmark", "volatility_index", "macro", "industry_dummies"),
    *("rank_changes", "outside_forecasts", "factor_models"),
)


class Reading(BaseModel, frozen=True):
    """A study with its data read and cached: all that the rules need to know of it."""

    study: Study
    summary: Summary
    years: list[int]  # the test years
    year_digests: dict[int, str]  # of all that a fit can read in each year of holding months
    parts: dict[str, str]  # digests of the files, settings and code that the data came from
    input_digests: dict[str, str]  # those of the files alone
    key: str
    variants: list["Reading"] = []  # of `sensitivity`
    choices: dict[str, Any] = {}  # that make this one a variant

    @property
    def whole(self) -> store.Data:
        return store.Data(self.study.results / places.DATA / self.key, self.key, self.parts)

    def years_of_data(self, first: int, last: int) -> store.Years:
        key = digest([self.year_digests.get(year) for year in range(first, last + 1)])
        return store.Years(self.whole.folder, key, self.parts, first, last)


def read_data(study: Study, variants: list[Variant], sources: Sources) -> Reading:
    """Variants that read the data alike share one reading of it."""
    read: dict[str, Reading] = {}

    def reading(study: Study) -> Reading:
        if (how := reading_settings(study)) not in read:
            read[how] = _read(study, sources)
        years = _test_years(study, read[how].summary, read[how].whole.folder)
        return read[how].model_copy(update={"study": study, "years": years})

    own, others = reading(study), []
    for choices, variant in variants:
        try:
            others.append(reading(variant).model_copy(update={"choices": choices}))
        except InputError as error:
            raise refusal(choices, error) from None
    digests = {path: it for each in read.values() for path, it in each.input_digests.items()}
    return own.model_copy(update={"variants": others, "input_digests": digests})


def reading_settings(study: Study) -> str:
    return f"{study.model_dump_json(include=set(READING))} {study.wrds_years}"


def _read(study: Study, sources: Sources) -> Reading:
    """All but the test years."""
    with FileLock(study.results / places.READING_LOCK):
        asked, parts, files = _fingerprint(study, sources)
        # Which downloads the data needs is known only once it has been read.
        note = f"{places.DOWNLOADS_USED}/{asked}.json"
        key, fetched = _with_downloads(study, asked, note, sources)
        if not (facts := _cached_facts(study.results / places.DATA / key)):
            say("Reading the data.")
            before, draft = list(map(stamp, files)), study.results / places.DATA / "draft"
            _cache(study, draft)
            if list(map(stamp, files)) != before or _fingerprint(study, sources)[0] != asked:
                raise InputError("An input changed while it was being read. Run again.")
            facts = _cached_facts(draft)
            write_json(study.results, note, {"files": facts["summary"]["downloads"]})
            key, fetched = _with_downloads(study, asked, note, sources)
            shutil.rmtree(draft.with_name(key), ignore_errors=True)
            draft.rename(draft.with_name(key))
    return Reading(
        study=study,
        summary=Summary(**facts["summary"]),
        years=[],
        year_digests=facts["year_digests"],
        parts=parts | fetched,
        input_digests=files | fetched,
        key=key,
    )


def _with_downloads(
    study: Study, asked: str, note: str, sources: Sources
) -> tuple[str, dict[str, str]]:
    """The data's key, and the digest of each download that its last reading used."""
    names = read_json(study.results / note).get("files", [])
    paths = [str(study.downloads / name) for name in names]
    digests = [str(sources.files.digest(path)) for path in paths]
    return digest(asked, names, digests), dict(zip(paths, digests, strict=True))


def _cache(study: Study, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    given = study.only(*READING, "simulated", "downloads", "results", "wrds_years")
    try:
        in_own_worker(data.build, given, folder)
    except (BrokenExecutor, MemoryError):
        raise InputError(
            "Reading the data was killed, or ran out of memory. Use fewer features or years, or a "
            "machine with more memory."
        ) from None


def _cached_facts(folder: Path) -> dict[str, Any]:
    """{} unless every file is there and whole: a cluster may purge some and leave the rest."""
    facts = read_json(folder / store.FACTS)
    found = {name: (stamp(str(folder / name)) or [-1])[0] for name in facts.get("sizes", [])}
    return facts if found == facts.get("sizes") else {}


def _fingerprint(study: Study, sources: Sources) -> tuple[str, dict[str, str], dict[str, str]]:
    """A digest of the settings, files and code that say what is read, its parts, and the files'."""
    settings: dict[str, str] = {}
    contents: dict[str, str] = {}  # by the setting that names the file
    files: dict[str, str] = {}  # the same, by path

    def note(name: str, value: Any) -> None:
        if isinstance(value, Path) and value.is_dir():
            inside = sorted(filter(Path.is_file, value.rglob("*")))
            value = {str(file.relative_to(value)): file for file in inside}
        if isinstance(value, dict):
            settings[name] = digest(sorted(value))
            for key, item in value.items():
                note(f"{name}.{key}", item)
        elif isinstance(value, Path):
            files[str(value)] = str(sources.files.digest(str(value)))
            settings[name], contents[name] = value.name, files[str(value)]
        else:
            settings[name] = digest(value)

    for name, value in study.model_dump(include=set(READING)).items():
        note(name, value)
    note("the years fetched from WRDS", study.wrds_years)
    settings["outside_forecasts"] = digest(list(study.outside_forecasts))  # their order counts
    code = sources.code(data.build, f"boundsort.data.layouts.{study.panel.layout}").parts
    return digest(settings, contents, code), settings | files | code, files


def _test_years(study: Study, summary: Summary, folder: Path) -> list[int]:
    known = [*summary.missing_by_feature, *summary.ignored, *MODELS, *study.all_models]
    problems = list(unknown_names(dict.fromkeys(study.panel.vouch_for, "panel.vouch_for"), known))
    problems += _unknown_features(study, summary)
    try:
        years = choose_years(study, summary)
    except InputError as error:
        raise InputError(*error.args, *problems, *unusable_settings(study, summary, [])) from None
    problems += unusable_settings(study, summary, years)
    if (stock := study.example_stock) is not None:
        present = read_json(folder / "years_by_stock.json").get(stock, [])
        if not set(present) & set(years):
            problems.append(f"example_stock: {stock!r} is in no test year. Give an id that is.")
    if problems:
        raise InputError(*problems)
    return years


def _unknown_features(study: Study, summary: Summary) -> Iterator[str]:
    in_use, unused = list(summary.missing_by_feature), set(map(str.casefold, summary.ignored))
    for model in study.models:
        setting = f"custom_models.{model}.features"
        for name in study.model(model).features or []:
            if name.casefold() in unused:
                yield f"`{setting}` names {name!r}, which `panel.features` leaves out. Add it."
            else:
                yield from unknown_names({name: setting}, in_use)
