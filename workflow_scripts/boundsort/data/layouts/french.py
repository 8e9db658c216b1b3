"""Kenneth French's sorted portfolios as assets."""

import re

import pandas as pd

from boundsort.data.downloads import portfolio_file
from boundsort.data.files.french_library import read_sections
from boundsort.data.problems import Problems
from boundsort.data.publishers import price_signals
from boundsort.data.publishers.columns import choose_columns
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.months import month_name, year_of
from boundsort.study.layouts import FrenchPanel
from boundsort.study.settings import Study

# The first section whose title matches. Each but `ret` describes the start of its month.
SECTIONS = {
    "ret": r"Value Weight\w* Returns -- Monthly",
    "n_firms": r"Number of Firms",
    "size": r"Average (Market Cap|Firm Size)",
    "beme": r"Value.Weight\w* Average of BE/ME",
    "op": r"Value.Weight\w* Average of OP\b",
    "inv": r"Value.Weight\w* Average of investment",
}
REGRESSORS = {name: name for name in ("size", "beme", "op", "inv")}


def read(study: Study) -> Source:
    settings = study.panel
    assert isinstance(settings, FrenchPanel)
    problems, sets = Problems(), []
    for name in sorted(set(settings.sets)):
        with problems.collect():
            sets.append(_read_set(study, name))
    problems.raise_any()

    frames = {
        item: pd.concat(parts, axis=1, sort=True)
        for item in SECTIONS
        if (parts := [sections[item] for sections in sets if item in sections])
    }
    returns = price_signals.on_calendar(frames.pop("ret")) / 100
    frames |= price_signals.momentum_signals(returns)

    # The sets differ in their start and their vintage. The universe must not jump with them.
    first = max(sections["ret"].index.min() for sections in sets)
    last = min(sections["ret"].index.max() for sections in sets)
    rows = returns.loc[first:last].rename_axis(index="month", columns="id").stack().dropna()
    rows = rows.reset_index(name="ret")
    values = {name: price_signals.at_rows(frame, rows) for name, frame in frames.items()}
    known = rows[["id", "month"]]
    if {"n_firms", "size"} <= values.keys():
        known = known.assign(market_cap=values["n_firms"] * values["size"] * (1 + rows["ret"]))
    choice = choose_columns(study, values, barred={}, regressors=REGRESSORS)
    return Source(
        known=known,
        characteristics={name: values[name] for name in choice.features + choice.named},
        features=choice.features,
        returns=rows,
        regressors=choice.regressors,
        ignored=choice.ignored,
        notes=[
            "The assets are French's value-weighted portfolios, not stocks. Every set covers "
            f"{month_name(first)} to {month_name(last)}."
        ],
    )


def _read_set(study: Study, name: str) -> dict[str, pd.DataFrame]:
    """Each item that the set's file has, as months by assets."""
    path = portfolio_file(study, name)
    sections = read_sections(path)
    found: dict[str, pd.DataFrame] = {}
    for item, title in SECTIONS.items():
        section = next((s for s in sections if re.search(title, s.title, re.IGNORECASE)), None)
        if section is None and item == "ret":
            raise InputError(f"{path} has no monthly value-weighted returns. Fetch it again.")
        if section is None:
            continue
        frame = section.frame.rename(columns=lambda asset: f"{name}:{'_'.join(asset.split())}")
        if not section.monthly:  # a year's value holds from its July to the next June
            months = found["ret"].index
            frame = frame.reindex([year_of(month - 6) for month in months]).set_axis(months)
        found[item] = frame
    return found
