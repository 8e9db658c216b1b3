"""How well a run's fits forecast, whoever made them."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

KEYS = ["id", "month"]


def read_outputs(results: Path, model: str, years: range) -> pd.DataFrame:
    """Point forecasts and each fold's residuals, with the `fit` of each, by `id` and month."""
    files = [results / "forecasts" / model / f"{year}.parquet" for year in years]
    files += sorted((results / "residuals" / model).glob("*/fold*.parquet"))
    frame = pd.concat(pd.read_parquet(file).assign(fit=fit) for fit, file in enumerate(files))
    months = pd.to_datetime(frame["month"]).to_numpy().astype("datetime64[M]").astype(int)
    frame = frame.assign(id=frame["id"].astype(str), month=months)
    return frame.sort_values(["fit", *KEYS]).set_index(KEYS)


def truth_correlation(output: pd.DataFrame, truth: pd.DataFrame) -> float:
    """The mean over all fits, which is steadier than the point fit's alone."""
    truth = truth.reindex(output.index).reset_index()
    output = output.reset_index()
    forecast = output["forecast"].fillna(truth["realized"] - output["residual"])
    fits = [rows for _, rows in forecast.groupby(output["fit"])]
    # A constant fit recovers nothing. Its forecasts come back with the residuals' rounding.
    return float(np.mean([f.corr(truth["expected"]) if f.std() > 1e-6 else 0 for f in fits]))


def percent_r2(output: pd.DataFrame) -> float:
    test = output.dropna(subset=["forecast", "realized"])
    errors = test["realized"] - test["forecast"]
    return 100 * (1 - np.square(errors).sum() / np.square(test["realized"]).sum())


def compare(
    model: str, years: range, runs: dict[str, list[Path]], truth: pd.DataFrame | None
) -> list[dict[str, str]]:
    """A row for each side, over its seeds. Differences are from the first side's first seed."""
    outputs = {side: [read_outputs(r, model, years) for r in runs[side]] for side in runs}
    first, rows = next(iter(outputs.values()))[0], []
    for side, seeds in outputs.items():
        if not all(output.index.equals(first.index) for output in seeds):
            sys.exit(f"{model}: the runs predict different rows.")
        row = {"model": model, "side": side, "test R2, %": _spread(map(percent_r2, seeds))}
        if truth is not None:
            row["correlation with truth"] = _spread(truth_correlation(o, truth) for o in seeds)
        gap = (seeds[0] - first)[["forecast", "residual"]].abs().max(axis=None)
        rows.append(row | {"largest difference": f"{gap:.1e}"})
    return rows


def _spread(scores: Iterable[float]) -> str:
    values = np.array(list(scores))
    ends = f" ({values.min():.3f} to {values.max():.3f})" if len(values) > 1 else ""
    return f"{values.mean():.3f}{ends}"
