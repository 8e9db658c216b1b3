"""The last net under the data checks: stop at forecasts that are too good to be true."""

import json
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boundsort.analyses.tools.statistics import sharpe
from boundsort.data.checks.evidence import A_MODEL, implausible
from boundsort.data.panel import Panel
from boundsort.data.ranks import rank_by_month
from boundsort.errors import InputError
from boundsort.forecasting.predict import forecast
from boundsort.forecasting.saved import Fit
from boundsort.jobs import models, parquet
from boundsort.jobs.job import Job
from boundsort.months import year_of
from boundsort.portfolios.legs import form_legs
from boundsort.portfolios.returns import long_short
from boundsort.portfolios.universe import make_universe
from boundsort.study.settings import Portfolio

HIGHEST_SHARPE = 10  # of a decile sort. The paper's xgb has 2.14.
MOST_BLAMED = 8


class Skill(NamedTuple):
    months: np.ndarray
    spread: np.ndarray  # between the outer deciles, by month
    too_good: str  # how, if it is


def check(job: Job) -> None:
    model, years, panel = job.wildcards.model, job.params.years, job.params.data.panel()
    vouched = {name.casefold() for name in job.params.vouch_for}
    values = [parquet.read(file, panel.ids, "forecast")["forecast"] for file in job.input.forecasts]
    skill = measure_skill(panel, years, np.concatenate(values))
    job.output.verdict.write_text(json.dumps({"too_good": skill.too_good or None}))
    if not skill.too_good or model.casefold() in vouched or job.params.simulated:
        return
    files = zip(years, job.input.models, strict=True)
    fits = {year: models.load(file, panel).fit for year, file in files}
    trusted = [name for name in panel.feature_names if name.casefold() in vouched]
    if trusted:
        rest = [_without(trusted, fits[year], panel, year) for year in years]
        if not (skill := measure_skill(panel, years, np.concatenate(rest))).too_good:
            return
    best = max(years, key=lambda year: _gain(skill, year))
    blamed = _blame(fits[best], panel, best, trusted)
    raise InputError(
        f"The forecasts of {model} are too good to be true: {skill.too_good}. "
        + (
            f"They rest on {', '.join(blamed)}, so look there for look-ahead. List those under "
            "`panel.exclude`, or, if they were known beforehand, under `panel.vouch_for`."
            if blamed
            else "No one feature accounts for that, so look for look-ahead in the model's own "
            f"code. If there is none, list {model} under `panel.vouch_for`."
        )
    )


def measure_skill(panel: Panel, years: list[int], forecasts: np.ndarray) -> Skill:
    span = panel.rows_of_years(years[0], years[-1])
    rows, month = np.arange(span.start, span.stop), panel.month[span]
    ranked = rank_by_month([forecasts], rows - span.start, month, panel.realized[span])
    universe = make_universe(panel, rows, Portfolio(), range(month[0], month[-1] + 1))
    spread = long_short(universe, *form_legs(universe, (forecasts, forecasts)))
    earned = spread[ranked.pairs[:, 0] > 0]
    ratio = abs(sharpe(earned))
    too_good = ""
    if high := implausible(ranked.correlation, ranked.pairs, universe.months, A_MODEL):
        too_good = (
            f"their mean monthly rank correlation with the returns is {high[0]}, which is far "
            "above what real data gives"
        )
    # So high a ratio has a standard error of about itself over the root of twice the months.
    elif ratio * (1 - 3 / np.sqrt(2 * max(len(earned), 1))) > HIGHEST_SHARPE:
        too_good = f"their decile sort has a Sharpe ratio of {ratio:.0f}"
    return Skill(universe.months, spread, too_good)


def _gain(skill: Skill, year: int) -> float:
    return float(abs(skill.spread[[year_of(m) == year for m in skill.months.tolist()]].sum()))


def _without(names: list[str], fit: Fit, panel: Panel, year: int) -> np.ndarray:
    """The year's forecasts, had these features been missing."""
    span = panel.rows_of_years(year, year)
    features = np.array(panel.features[span])
    features[:, list(map(panel.feature_names.index, names))] = 0
    month = panel.month[span]
    part = replace(
        panel,
        month=month,
        features=features,
        industry=None if panel.industry is None else panel.industry[span],
        macro=None if panel.macro is None else panel.macro[month[0] - panel.month[0] :],
    )
    return forecast(fit, part, np.arange(len(month)), str(year))


def _blame(fit: Fit, panel: Panel, year: int, trusted: list[str]) -> list[str]:
    """The features without which the year's decile sort loses most."""

    def gain(*more: str) -> float:
        return _gain(
            measure_skill(panel, [year], _without([*trusted, *more], fit, panel, year)), year
        )

    whole = gain()
    losses = {
        name: whole - gain(name) for name in fit.columns.characteristics if name not in trusted
    }
    least = max(max(losses.values(), default=0) / 3, whole / 20)
    return [name for name in sorted(losses, key=losses.__getitem__)[::-1] if losses[name] > least][
        :MOST_BLAMED
    ]
