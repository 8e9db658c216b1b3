"""A results folder, opened for a notebook."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from boundsort import format1, frames
from boundsort.bounds.forward import first_forward_month
from boundsort.data.ids import as_labels
from boundsort.data.panel import Panel
from boundsort.data.ranks import rank_by_month
from boundsort.errors import InputError
from boundsort.forecasting.predict import forecast
from boundsort.forecasting.saved import Fit, is_whole_archive, load_fit
from boundsort.jobs.models import mean
from boundsort.months import year_of
from boundsort.study.settings import Level, level_name
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import read_json
from boundsort.tracking.digests import sha256

KEYS = ["id", "month"]


def load(folder: str | PathLike[str]) -> "Results":
    """Open a results folder of any released format. Nothing in it is changed."""
    folder = Path(folder).expanduser()
    version = read_json(folder / places.MARK).get("format", 1)
    if version > places.FORMAT:
        raise InputError(f"A later boundsort made {folder}. Upgrade to open it.")
    results = Results(folder, version)
    if not results.models:
        earlier = folder / places.FORMAT_1
        raise InputError(
            f"{folder} holds no forecasts. Name a study's `results` folder, once it has run."
            + (f" Those of format 1 are in {earlier}." if earlier.is_dir() else "")
        )
    return results


@dataclass(frozen=True)
class Results:
    """A study's results folder, as `load` opens it."""

    folder: Path
    format: int

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return sorted(file.stem for file in self.folder.glob("analyses/*.parquet"))

    @property
    def models(self) -> list[str]:
        """Each model that has forecasts here."""
        # Format 1 kept the forecasts of removed models and years, but not their bounds.
        for kind in ["bounds", "forecasts"] if self.format == 1 else ["forecasts"]:
            files = self.folder.glob(f"{kind}/*/**/*.parquet")
            if found := {file.relative_to(self.folder).parts[1] for file in files}:
                return sorted(found)
        return []

    def years(self, model: str) -> list[int]:
        """The test years that this model has forecasts for."""
        if model not in self.models:
            raise InputError(f"{self.folder} has no model {model!r}: {', '.join(self.models)}.")
        bounded = {file.parent.name for file in self.folder.glob(f"bounds/{model}/*/*.parquet")}
        years = {file.stem for file in self.folder.glob(f"forecasts/{model}/*.parquet")}
        return sorted(map(int, filter(str.isdigit, (self.format == 1 and bounded) or years)))

    def table(self, name: str) -> pd.DataFrame:
        """One of `tables`, with the columns of tables/{name}.csv, and text as it was written."""
        if name not in self.tables:
            known = ", ".join(self.tables) or "none yet: run the study"
            raise InputError(f"{self.folder} has no table {name!r}. It has {known}.")
        table = self._read(f"analyses/{name}.parquet", f"tables/{name}.csv")
        with (self.folder / f"tables/{name}.csv").open(encoding="utf-8") as file:
            simulated = file.readline().rstrip().endswith(",data") and "data" not in table
        return table.assign(data="simulated") if simulated else table

    def stocks(self, model: str, level: float = 0.05) -> pd.DataFrame:
        """What `api.sort` takes: each forecast, its bounds at `level`, uncertainty and return."""
        years, name = self.years(model), level_name(frames.setting("level", Level, level))
        files = [f"bounds/{model}/{year}/{name}.parquet" for year in years]
        if not all((self.folder / file).exists() for file in files):
            found = self.folder.glob(f"bounds/{model}/{years[-1]}/q*.parquet")
            levels = ", ".join(sorted(f"{float(file.stem[1:]) / 100:g}" for file in found))
            raise InputError(
                f"{self.folder} lacks bounds of {model} at {level:g}. Its levels: "
                f"{levels or 'none'}. Add that one to the study's `levels`, and run it to the end."
            )
        bounds = pd.concat(map(self._read, files), ignore_index=True)
        earned = pd.concat(self._read(f"forecasts/{model}/{year}.parquet") for year in years)
        rows = bounds.merge(earned[[*KEYS, "realized"]], "left", on=KEYS)
        if not self._was_fitted(model):
            # Outside forecasts are sorted only once they have bounds.
            month = rows["month"].to_numpy().astype("M8[M]").astype(int)
            rows = rows[month >= first_forward_month(month, rows["pool_size"].to_numpy())]
        if self.format == 1:
            return rows.merge(format1.attributes(self.folder, rows), "left", on=KEYS)
        if (self.folder / (measured := f"uncertainty/{model}.parquet")).exists():
            rows = rows.merge(self._read(measured).drop(columns="forecast"), "left", on=KEYS)
        return rows.merge(self._read("panel/stocks.parquet"), "left", on=KEYS)

    def predict(self, model: str, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, with each month's `forecast` from its test year's saved point fit.

        It has `id`, the holding `month` and the raw characteristics, which are ranked within each
        month: give whole cross-sections. A study with industry dummies needs `industry` too.
        """
        years = self.years(model)
        if self.format == 1:
            raise InputError(
                f"{self.folder} is of format 1, which saved no models. Run the study again to "
                "fit and save them. Its forecasts and residuals will be kept."
            )
        if not self._was_fitted(model):
            raise InputError(f"{model} was forecast elsewhere, so there is no model to score with.")
        if members := self._record(model, years[-1]).get("members"):
            each = (self.predict(member, frame)["forecast"].to_numpy() for member in members)
            return frame.assign(forecast=mean(each))
        frames.require(frame, "frame", KEYS)
        numbered = frame[KEYS].assign(row=np.arange(len(frame)))
        ordered, _, _, month = frames.stock_months(numbered, "frame", [])
        if beyond := sorted(set(map(year_of, np.unique(month).tolist())) - set(years)):
            raise InputError(
                f"`frame` has holding months in {beyond[0]}, and the fits of {model} are for "
                f"{years[0]} to {years[-1]}. Drop those rows, or add that test year to the study."
            )
        forecasts = np.empty(len(frame))
        for year in np.unique(month // 12 + 1970).tolist():
            own = month // 12 + 1970 == year
            rows, fit = ordered["row"].to_numpy()[own], self._point_fit(model, year)
            panel = self._panel(fit, frame.iloc[rows], month[own])
            values = forecast(fit, panel, np.arange(len(rows)), f"{model}, {year}")
            forecasts[rows] = values.astype(np.float32)  # as the workflow stores them
        return frame.assign(forecast=forecasts)

    def _was_fitted(self, model: str) -> bool:
        return (self.folder / f"fits/{model}/{self.years(model)[-1]}/point.json").exists()

    def _record(self, model: str, year: int) -> dict[str, Any]:
        return read_json(self.folder / f"fits/{model}/{year}/point.json")

    def _point_fit(self, model: str, year: int) -> Fit:
        record = self._record(model, year)
        file = self.folder / places.SAVED_MODELS / model / str(year) / record.get("saved_model", "")
        if not (file.is_file() and is_whole_archive(str(file))):
            raise InputError(f"The saved model {file} is missing or damaged. Run the study again.")
        return load_fit(file)

    def _panel(self, fit: Fit, frame: pd.DataFrame, month: np.ndarray) -> Panel:
        names, labels, _ = fit.columns
        columns = frames.characteristics(frame, "frame", names)
        rows, unknown = np.arange(len(frame)), np.full(len(frame), np.nan)
        stored = self.folder / "panel/stocks.parquet"
        several = stored.exists() and frames.WITHIN in pq.read_schema(stored).names
        country = frames.countries(frame, "frame") if several else None
        ranked = rank_by_month(columns or [unknown], rows, month, unknown, country)
        ranks = ranked.values[:, : len(names)]
        industry = macro = None
        if labels:
            frames.require(frame, "frame", ["industry"])
            industry = pd.Index(labels).get_indexer(as_labels(pd.Index(frame["industry"])))
        if fit.columns.macro:
            series = self._read("panel/macro.parquet")
            series.index = series.pop("month").to_numpy().astype("M8[M]").astype(int)
            macro = series.reindex(range(month[0], month[-1] + 1)).to_numpy()
        return Panel(rows, rows, month, unknown, ranks, names, industry, labels, macro)

    def _read(self, name: str, first_output: str | None = None) -> pd.DataFrame:
        """A result, unless it is no longer as its job left it."""
        file = self.folder / name
        if not file.exists():
            raise InputError(f"{file} is missing. Run the study to the end.")
        made = receipts.read(self.folder, first_output or name).get("outputs")
        if isinstance(made, dict) and made.get(name) not in (None, sha256(str(file))):
            raise InputError(f"{file} has been altered. Run the study again, which needs no fit.")
        return pd.read_parquet(file)
