"""Public files: which of them a study uses, where they lie, and fetching those that are missing.

A file that is present is never fetched again, so a revision at the source cannot change a study.
"""

import csv
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from boundsort.errors import InputError
from boundsort.study.inputs import REGIONS, Downloadable
from boundsort.study.layouts import FRENCH_SETS, FrenchPanel
from boundsort.study.settings import Study

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 30.0

FRENCH = "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp"
JKP = "https://jkpfactors-data.s3.amazonaws.com/public/other"
FRED = "https://fred.stlouisfed.org/graph/fredgraph.csv"
WELCH_GOYAL = "https://docs.google.com/spreadsheets/d/1bM7vCWd3WOt95Sf9qjLPZjoiafgF_8EG/gviz/tq"


class Download(NamedTuple):
    name: str  # in the study's downloads folder, and on a mirror
    address: str
    column: str | None = None  # a CSV file's header has it; a zip has none


def _french(stem: str) -> Download:
    return Download(f"{stem}_CSV.zip", f"{FRENCH}/{stem}_CSV.zip")


DOWNLOADS = {
    **{
        f"{region} ff{n}": _french(f"{stem}_{n}_Factors")
        for region, stem in REGIONS.items()
        for n in (3, 5)
    },
    **{f"{region} momentum": _french(f"{stem}_Mom_Factor") for region, stem in REGIONS.items()},
    "us momentum": _french("F-F_Momentum_Factor"),
    "us ff3": _french("F-F_Research_Data_Factors"),
    "us ff5": _french("F-F_Research_Data_5_Factors_2x3"),
    "return_cutoffs": Download("return_cutoffs.csv", f"{JKP}/return_cutoffs.csv", "ret_exc_99_9"),
    "nyse_cutoffs": Download("nyse_cutoffs.csv", f"{JKP}/nyse_cutoffs.csv", "nyse_p80"),
    "VXO": Download("VXOCLS.csv", f"{FRED}?id=VXOCLS", "VXOCLS"),
    "VIX": Download("VIXCLS.csv", f"{FRED}?id=VIXCLS", "VIXCLS"),
    "welch_goyal": Download(
        "PredictorData.csv", f"{WELCH_GOYAL}?tqx=out:csv&sheet=Monthly", "yyyymm"
    ),
} | {name: _french(stem) for name, stem in FRENCH_SETS.items()}


def _place(study: Study, key: str) -> Path:
    return study.downloads / DOWNLOADS[key].name


def _factor_downloads(study: Study) -> dict[str, str]:
    """The key of each model's download, if the study names no file of its own."""
    if study.simulated or study.factors is None or study.factors.ff3 or study.factors.ff5:
        return {}
    region = study.factors.download or "us"
    models = ["ff5"] if region == "emerging" else ["ff3", "ff5"]  # French publishes no other
    return {model: f"{region} {model}" for model in models}


def factor_files(study: Study) -> dict[str, Path]:
    """The study's `ff3` and `ff5` files, named or downloaded."""
    if study.simulated or study.factors is None:
        return {}
    named = study.factors.model_dump(include={"ff3", "ff5"}, exclude_none=True)
    return named or {model: _place(study, key) for model, key in _factor_downloads(study).items()}


def series_file(study: Study, series: Downloadable) -> Path:
    """The user's own file, or else the download that the setting names."""
    return series.path or _place(study, _series_key(study, series))


def _series_key(study: Study, series: Downloadable) -> str:
    region = (study.factors and study.factors.download) or "us"
    return f"{region} momentum" if series.download == "momentum" else str(series.download)


def portfolio_file(study: Study, name: str) -> Path:
    """The file of one of French's sets, downloaded or in the user's folder."""
    assert isinstance(study.panel, FrenchPanel)
    folder, stem = study.panel.path, FRENCH_SETS[name]
    if folder is None:
        return _place(study, name)
    if not folder.is_dir():
        raise InputError(f"panel.path: {folder} is a file. Name the folder of French's files.")
    names = (f"{stem}.csv".lower(), DOWNLOADS[name].name.lower())
    for path in sorted(folder.iterdir()):
        if path.name.lower() in names:
            return path
    raise InputError(
        f"{folder} has no {stem}.csv or {DOWNLOADS[name].name}. "
        f"Fetch {DOWNLOADS[name].address}, or leave {name} out of panel.sets."
    )


def downloads_used(study: Study) -> dict[Path, Download]:
    """What the study's settings take from its downloads folder."""
    if study.simulated:
        return {}
    keys = list(_factor_downloads(study).values())
    others = study.factor_models.values()
    for series in (study.benchmark, study.volatility_index, study.macro, *others):
        if series and not series.path:
            keys.append(_series_key(study, series))
    if isinstance(study.panel, FrenchPanel) and not study.panel.path:
        keys += study.panel.sets
    return {_place(study, key): DOWNLOADS[key] for key in keys}


def fetch_missing(study: Study) -> list[Path]:
    """Fetch those of them that are not there yet, and return them all."""
    return _fetch_all(downloads_used(study))


def fetched(study: Study, key: str) -> Path:
    """A file that the data turns out to need."""
    return _fetch_all({_place(study, key): DOWNLOADS[key]})[0]


def _fetch_all(used: dict[Path, Download]) -> list[Path]:
    missing = [path for path in used if not path.exists()]
    for position, path in enumerate(missing):
        try:
            body = _fetch(used[path])
        except OSError as error:
            # The rest would most likely fail too, each after its own retries.
            raise InputError(
                f"Could not download {path.name}: {error}.",
                "Run again, name your own copy in the study file, or fetch by hand:",
                *(f"  {used[rest].address}  as  {rest}" for rest in missing[position:]),
            ) from None
        with written_whole(path) as draft:
            draft.write_bytes(body)
    return list(used)


def _fetch(download: Download) -> bytes:
    # Imported here because most runs fetch nothing.
    import requests
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

    mirror = os.environ.get("BOUNDSORT_MIRROR")
    address = f"{mirror.rstrip('/')}/{download.name}" if mirror else download.address

    def attempt() -> bytes:
        try:
            response = requests.get(address, timeout=TIMEOUT_SECONDS)
        except requests.Timeout:
            raise OSError(f"{address} did not answer in {TIMEOUT_SECONDS:g} seconds") from None
        except requests.RequestException:
            raise OSError(f"the connection to {address} failed or was cut off") from None
        if response.status_code != requests.codes.ok:
            raise OSError(f"{address} answered {response.status_code} {response.reason}")
        counted = "Content-Length" in response.headers or "Transfer-Encoding" in response.headers
        if not _is_whole(response.content, download.column, counted):
            raise OSError(f"{address} sent something else, or only a part of the file")
        return response.content

    return Retrying(
        retry=retry_if_exception_type(OSError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(FIRST_PAUSE_SECONDS),
        reraise=True,
    )(attempt)


def _is_whole(body: bytes, column: str | None, counted: bool) -> bool:
    """Tell the file from an error page or a part. `counted`: the transfer checked its length."""
    try:
        if column is None:
            archive = zipfile.ZipFile(io.BytesIO(body))
            return bool(archive.namelist()) and archive.testzip() is None
        header, *rows = filter(None, csv.reader(io.StringIO(body.decode("utf-8-sig")), strict=True))
    except (zipfile.BadZipFile, zlib.error, csv.Error, ValueError):
        return False
    closed = counted or body.endswith((b"\n", b'"'))
    return column in header and closed and {len(row) for row in rows} == {len(header)}


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft, which takes the file's name only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.part")
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
