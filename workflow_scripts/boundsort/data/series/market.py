"""Read the factors, the benchmark and the volatility index that a study names."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.data.checks.refusals import impossible_rate
from boundsort.data.downloads import factor_files, series_file
from boundsort.data.files.french_library import read_sections
from boundsort.data.files.table_file import TableFile
from boundsort.data.panel import Market, Panel
from boundsort.data.problems import Problems
from boundsort.data.series.factor_models import read_factor_model
from boundsort.data.series.monthly import (
    date_column,
    letters,
    one_row_a_month,
    read_series,
    without_holes,
)
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.months import month_name, name_months
from boundsort.study.inputs import REGIONS, Benchmark, VolatilityIndex
from boundsort.study.settings import Study

FACTORS = {"ff3": ["Mkt-RF", "SMB", "HML"], "ff5": ["Mkt-RF", "SMB", "HML", "RMW", "CMA"]}
# A market moves by about 0.03 in a typical month, which is 3 in percent.
DECIMAL_OR_PERCENT = 0.3
MOST_STAND_IN_MONTHS = 12
EXCESS = re.compile(r"excess|mkt.?rf|(?<![a-z])exc(?![a-z])", re.IGNORECASE)


@dataclass
class MarketInputs:
    """The series that a study brings. `complete_market` fills in for those that it lacks."""

    rf: pd.Series | None = None
    ff3: pd.DataFrame | None = None
    ff5: pd.DataFrame | None = None
    benchmark: pd.Series | None = None
    benchmark_name: str = ""
    volatility_index: pd.Series | None = None
    rf_stand_in: tuple[int, str] | None = None
    factor_models: dict[str, pd.DataFrame] = field(default_factory=dict)


def read_market_inputs(study: Study, source: Source | None, problems: Problems) -> MarketInputs:
    inputs = MarketInputs()
    # The three-factor file goes last: where there are both, its rate and market are used.
    files = factor_files(study)
    for model in [model for model in ("ff5", "ff3") if model in files]:
        with problems.collect():
            assert study.factors is not None
            factors = read_factors(files[model], model, study.factors.return_unit)
            setattr(inputs, model, factors[FACTORS[model]])
            inputs.rf, inputs.benchmark = factors["RF"], factors["Mkt-RF"] + factors["RF"]
            inputs.benchmark_name = "the Fama-French market"
            if (region := study.factors.download) not in (None, "us"):
                inputs.benchmark_name += f" for {REGIONS[region].replace('_', ' ')}"
    if inputs.rf is not None and source is not None:
        inputs.rf, inputs.rf_stand_in = _carried_forward(inputs.rf, source.last_return_month)
    if settings := study.benchmark:
        with problems.collect():
            path = series_file(study, settings)
            inputs.benchmark, kind = read_benchmark(path, settings)
            if inputs.rf is not None and kind == "excess":
                inputs.benchmark = (inputs.benchmark + inputs.rf).dropna()
            elif study.factors is None and source is not None and kind != source.return_kind:
                raise InputError(
                    f"The benchmark has {kind} returns and the panel {source.return_kind} ones, "
                    "and `factors: none` gives no risk-free rate to match them with. Name "
                    "`factors`, or correct `benchmark.return_kind`."
                )
            is_sp500 = settings.column.casefold() == "crsp_spvw"
            inputs.benchmark_name = (
                "the S&P 500" if is_sp500 else f"{settings.column} in {path.name}"
            ) + " plus the risk-free rate" * (inputs.rf is not None and kind == "excess")
    if index := study.volatility_index:
        with problems.collect():
            inputs.volatility_index = read_volatility_index(series_file(study, index), index)
    for name, more in study.factor_models.items():
        with problems.collect():
            if more.adds_to and more.adds_to not in files:
                raise InputError(
                    f"factor_models.{name} adds to {more.adds_to}, which `factors` lacks. Name "
                    f"that file as `factors.{more.adds_to}`, or change `adds_to`."
                )
            base = getattr(inputs, more.adds_to) if more.adds_to else None
            path, setting = series_file(study, more), f"factor_models.{name}"
            inputs.factor_models[name] = read_factor_model(path, more, setting, base)
    return inputs


def _carried_forward(rf: pd.Series, last_return: int) -> tuple[pd.Series, tuple[int, str] | None]:
    """Factors come out later than returns, and the latest holdings must not wait for them."""
    end = int(rf.index[-1])
    if not (months := range(end + 1, min(last_return, end + MOST_STAND_IN_MONTHS) + 1)):
        return rf, None
    note = (
        f"The risk-free rate ends in {month_name(end)}. That month's {rf.iloc[-1]:.2%} stands in "
        f"for {name_months(months)}."
    )
    return rf.reindex(range(rf.index[0], months.stop)).ffill(), (months.start, note)


def complete_market(inputs: MarketInputs, panel: Panel) -> Market:
    rf, benchmark, name = inputs.rf, inputs.benchmark, inputs.benchmark_name
    if rf is None:
        rf = pd.Series(0.0, np.arange(panel.month[0], panel.month[-1] + 1, dtype=np.int64))
    if benchmark is None:
        benchmark = pd.Series(panel.realized).groupby(panel.month.astype(np.int64)).mean().dropna()
        name = "the cross-section's mean return"
    others = inputs.ff3, inputs.ff5, inputs.volatility_index, inputs.rf_stand_in
    return Market(rf, benchmark, name, *others, inputs.factor_models)


def read_factors(path: Path, model: str, unit: str | None = None) -> pd.DataFrame:
    """The factors of `ff3` or `ff5` and the risk-free rate, as decimals."""
    wanted = [*FACTORS[model], "RF"]
    monthly = [section.frame for section in read_sections(path) if section.monthly]
    frames = [frame.rename(columns=letters) for frame in monthly]
    frames = [frame for frame in frames if all(letters(name) in frame for name in wanted)]
    if not frames:
        found = ", ".join(monthly[0].columns[:8]) if monthly else "none"
        raise InputError(
            f"{path}: `factors.{model}` needs the monthly columns {', '.join(wanted)}, as in "
            f"French's file. It has: {found}."
        )
    if model == "ff3" and "rmw" in frames[0]:
        raise InputError(
            f"{path} is the five-factor file, whose SMB differs from the three-factor one. "
            "Name it under `factors.ff5`."
        )
    if twice := [name for name in wanted if list(frames[0]).count(letters(name)) > 1]:
        raise InputError(f"{path} has two columns for {twice[0]}, under different names. Keep one.")
    frame = pd.concat(frames)[list(map(letters, wanted))].set_axis(wanted, axis=1)
    frame = without_holes(one_row_a_month(frame, str(path)), str(path))
    seems = "decimal" if frame["Mkt-RF"].abs().median() < DECIMAL_OR_PERCENT else "percent"
    if unit not in (None, seems):
        raise InputError(f"{path} seems not to be in {unit}. Set `factors.return_unit: {seems}`.")
    frame = frame / 100 if seems == "percent" else frame
    # This market's return is built on its rate, and cannot vouch for it. Naming the unit does.
    market = np.inf if unit else 0
    if causes := list(impossible_rate(frame["RF"], f"The risk-free rate in {path}", market)):
        raise InputError(
            *causes, *["If it really is that high, set `factors.return_unit`."] * (not unit)
        )
    return frame


def read_benchmark(path: Path, settings: Benchmark) -> tuple[pd.Series, str]:
    """Its returns, and whether they are `total` or `excess`."""
    column, in_percent = settings.column, settings.return_unit == "percent"
    frame = read_series(path, settings, "benchmark", [column], [column] * in_percent)
    name = f"{path}: column {column!r}"
    returns = without_holes(frame, name)[column]
    typical = returns.abs().median()
    if typical > DECIMAL_OR_PERCENT or returns.min() < -1:
        raise InputError(
            f"{name} runs from {returns.min():.0%} to {returns.max():.0%} a month. If it is in "
            "percent, set `benchmark.return_unit: percent`. It must hold returns, not index levels."
        )
    if in_percent and typical < DECIMAL_OR_PERCENT / 200:
        raise InputError(f"{name} seems to be in decimals. Remove `benchmark.return_unit`.")
    file = TableFile(path, settings, "benchmark")
    is_jkps = file.has("location") and file.has("weighting")
    kind = "excess" if is_jkps or EXCESS.search(column) else "total"
    return returns, settings.return_kind or kind


def read_volatility_index(path: Path, settings: VolatilityIndex) -> pd.Series:
    """The last value in each month."""
    file = TableFile(path, settings, "volatility_index")
    date = date_column(file, settings)
    if settings.column:
        rows = file.read(date, numbers=[settings.column])
    else:
        rows = file.read(date, maybe_numbers=[name for name in file.columns if name != date])
    if len(rows.numbers) != 1:
        raise InputError(
            f"{path} has the columns {', '.join(file.columns[:12])}. Say which holds the index, "
            "as `volatility_index.column`."
        )
    (levels,) = rows.numbers.values()
    daily = pd.DataFrame({"day": rows.day, "level": levels.astype(float)}, rows.month)
    daily = daily[np.isfinite(daily.level) & (daily.level > 0)]
    last_days = daily[daily.day == daily.groupby(level=0).day.transform("max")]
    return without_holes(one_row_a_month(last_days[["level"]], str(path)), str(path)).level
