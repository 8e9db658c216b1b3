"""The panel on disk: one array to a file, so that jobs map it and share its pages."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boundsort.data.panel import Market, Panel
from boundsort.data.summary import Summary

FACTS = "facts.json"  # what the rules need to know, without the arrays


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


@dataclass(frozen=True)
class Data:
    """All of a study's data, as a rule's param."""

    folder: Path
    digest: str
    parts: dict[str, str] = field(repr=False)  # the files and settings that it was read from

    def panel(self) -> Panel:
        return Panel(**_part(self.folder, "panel"))

    def market(self) -> Market:
        return Market(**_part(self.folder, "market"))

    def summary(self) -> Summary:
        return Summary(**json.loads((self.folder / FACTS).read_bytes())["summary"])


@dataclass(frozen=True)
class Years:
    """The features and returns of some years, as a rule's param. No other data can change it."""

    folder: Path = field(repr=False)
    digest: str
    parts: dict[str, str] = field(repr=False)
    first: int
    last: int

    def panel(self) -> Panel:
        whole, rows, months = self._cut()
        return Panel(
            ids=whole.ids,
            stock=whole.stock[rows],
            month=whole.month[rows],
            realized=whole.realized[rows],
            features=whole.features[rows],
            feature_names=whole.feature_names,
            industry=None if whole.industry is None else whole.industry[rows],
            industry_labels=whole.industry_labels,
            macro=None if whole.macro is None else whole.macro[months],
        )

    def moments(self) -> np.ndarray:
        return _part(self.folder, "moments")[self._cut()[2]]

    def _cut(self) -> tuple[Panel, slice, slice]:
        whole = Panel(**_part(self.folder, "panel"))
        rows = whole.rows_of_years(self.first, self.last)
        first, last = whole.month[[rows.start, rows.stop - 1]] - whole.month[0]
        return whole, rows, slice(first, last + 1)
