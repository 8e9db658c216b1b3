"""The panel on disk: one array to a file, so that jobs map it and share its pages."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boundsort.data.panel import Market, Panel


def _save(folder: Path, name: str, value: Any) -> Any:
    """Write what is large to a file of its own, and return what stands for it in the index."""
    if isinstance(value, dict):
        keys = enumerate(value.items())
        return {"dict": {key: _save(folder, f"{name}{n}", item) for n, (key, item) in keys}}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"texts": value.tolist()}
    if isinstance(value, np.ndarray):
        np.save(folder / f"{name}.npy", value)
        return {"array": f"{name}.npy"}
    if isinstance(value, pd.Series | pd.DataFrame):
        table = value.to_frame("value") if isinstance(value, pd.Series) else value
        table.to_parquet(folder / f"{name}.parquet")
        return {"series" if isinstance(value, pd.Series) else "frame": f"{name}.parquet"}
    return {"plain": value}


def _load(folder: Path, entry: dict[str, Any]) -> Any:
    ((kind, value),) = entry.items()
    match kind:
        case "dict":
            return {key: _load(folder, item) for key, item in value.items()}
        case "texts":
            return np.array(value, object)
        case "array":
            return np.asarray(np.load(folder / value, mmap_mode="r"))
        case "series":
            return pd.read_parquet(folder / value)["value"]
        case "frame":
            return pd.read_parquet(folder / value)
    return value


def save(folder: Path, panel: Panel, market: Market, moments: np.ndarray) -> None:
    parts = {"panel": vars(panel), "market": vars(market), "moments": moments}
    index = {name: _save(folder, name, part) for name, part in parts.items()}
    (folder / "index.json").write_text(json.dumps(index))


@lru_cache(maxsize=3)
def _part(folder: Path, name: str) -> Any:
    return _load(folder, json.loads((folder / "index.json").read_bytes())[name])


def load_panel(folder: Path) -> Panel:
    return Panel(**_part(folder, "panel"))


def load_market(folder: Path) -> Market:
    return Market(**_part(folder, "market"))


def load_moments(folder: Path) -> np.ndarray:
    return _part(folder, "moments")
