"""A fit, and its file: a NumPy archive of the model's arrays, with the rest as JSON."""

import json
import zipfile
import zlib
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from boundsort.forecasting.design import Columns
from boundsort.forecasting.task import Predictor
from boundsort.study.settings import Target

ABOUT = "about.json"


class Fit(NamedTuple):
    family: str  # the module in models/ whose `Fitted` it is
    columns: Columns
    predict: Predictor
    record: dict[str, Any]  # JSON-ready
    train_months: list[int]
    target: Target


def family_module(family: str) -> ModuleType:
    """Imported by name, so that a fit neither loads nor depends on any other model's code."""
    return import_module(f"boundsort.forecasting.models.{family}")


def save_fit(path: Path, fit: Fit, made_from: dict[str, Any]) -> None:
    about: dict[str, Any] = {"family": fit.family, "columns": fit.columns._asdict()}
    about |= {
        "record": fit.record,
        "train_months": fit.train_months,
        "target": fit.target,
        "made_from": made_from,
    }
    text = np.frombuffer(json.dumps(about).encode(), np.uint8)
    arrays: dict[str, Any] = {ABOUT: text, **fit.predict.arrays()}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def is_whole_archive(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False


def read_about(path: Path) -> dict[str, Any]:
    with np.load(path) as archive:
        return json.loads(archive[ABOUT].tobytes())


def load_fit(path: Path) -> Fit:
    with np.load(path) as archive:
        arrays = dict(archive)
    about = json.loads(arrays.pop(ABOUT).tobytes())
    predict = family_module(about["family"]).Fitted.restored(arrays)
    rest = (about[name] for name in ("record", "train_months", "target"))
    return Fit(about["family"], Columns(**about["columns"]), predict, *rest)
