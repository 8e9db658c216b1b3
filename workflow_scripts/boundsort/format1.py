"""Results folders of format 1, which have forecasts and residuals but no saved models."""

import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.months import month_ends
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import read_json

CACHED_DATA = ".cache/data"
MOVING = f"{places.CACHE}/moving_to"  # names the archive until the move is complete


def is_in(results: Path) -> bool:
    """Its receipts have a `key`. Those of later formats do not."""
    first = next(receipts.names(results), None)
    return (results / MOVING).exists() or bool(first and "key" in receipts.read(results, first))


def archive(results: Path) -> Path:
    """Move all that format 1 made to a folder that opens as it did. It is safe to interrupt."""
    note = results / MOVING
    if not (note.exists() and note.read_text()):
        names = (places.FORMAT_1 + f"_{n}" * (n > 1) for n in count(1))
        note.write_text(next(name for name in names if not (results / name).exists()))
    target = results / note.read_text()

    def move(name: str) -> None:
        if (results / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(results / name, target / name)

    for folder in _cached_panels(results):
        move(f"{CACHED_DATA}/{folder.name}")
    for name in list(receipts.names(results)):
        outputs = receipts.read(results, name).get("outputs", [])
        for file in [*outputs, f"logs/{name}.log", f"{places.RECEIPTS}/{name}.json"]:
            move(file)
        for output in outputs:
            receipts.remove_empty_folders(results, output)
    note.unlink()
    return target


def _cached_panels(results: Path) -> list[Path]:
    """Oldest first: a run left only its own, and any others are from later dry runs."""
    indexes = (results / CACHED_DATA).glob("*/index.json")
    ours = [file for file in indexes if "moments" in read_json(file)]
    return [file.parent for file in sorted(ours, key=lambda file: file.stat().st_mtime)]


def attributes(results: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Caps, prices and exchanges, from the cached panel that has these `id, month, realized`.

    Format 1 kept them nowhere else, so without its cache there are none.
    """
    for folder in _cached_panels(results):
        index = read_json(folder / "index.json")["panel"]["dict"]
        try:
            arrays = {
                name: np.load(folder / entry["array"], mmap_mode="r")
                for name, entry in index.items()
                if "array" in entry
            }
        except (OSError, ValueError):  # purged in part
            continue
        ids = arrays["ids"] if "ids" in arrays else np.array(index["ids"]["texts"], object)
        names = [name for name in ("realized", "market_cap", "price", "nyse") if name in arrays]
        keys = {"id": ids[arrays["stock"]], "month": month_ends(arrays["month"])}
        panel = pd.DataFrame(keys | {name: arrays[name] for name in names})
        if pd.api.types.is_numeric_dtype(panel["id"]) == pd.api.types.is_numeric_dtype(rows["id"]):
            found = rows[["id", "month", "realized"]].merge(panel)
            if len(found) == len(rows):
                return found.drop(columns="realized")
    return rows[["id", "month"]]
