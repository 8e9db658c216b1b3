"""From what a layout read to the panel: pair each row with the next month's return, and rank."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from boundsort.data.checks import codes, refusals
from boundsort.data.checks.leaks import leaks
from boundsort.data.checks.sample import Sample, take_sample
from boundsort.data.ids import locate, number_stocks, stock_month_keys
from boundsort.data.panel import Panel
from boundsort.data.problems import Problems
from boundsort.data.ranks import Ranked, cross_sections, rank_by_month
from boundsort.data.source import Source
from boundsort.data.summary import Pairing
from boundsort.study.settings import Study

GROUP_BYTES = 500_000_000  # of raw features, ranked together
JOIN_ROWS = 2**16


@dataclass(frozen=True)
class Assembled:
    """The panel, and what only its making can tell the check."""

    panel: Panel
    missing_by_feature: dict[str, float]
    regressors: dict[str, str]
    ignored: dict[str, str]
    dropped: dict[str, int]
    example: Pairing
    countries: dict[str, int]  # and their stocks


def assemble(source: Source, rf: pd.Series | None, study: Study) -> Assembled:
    """Check the source and build the panel. `rf` is None where the rate is zero."""
    problems = Problems()
    problems.add(*source.problems, *refusals.impossible_returns(source, study))
    problems.add(*codes.coded_returns(source, study))
    if source.known.empty:
        reasons = "; ".join(f"{reason} ({rows:,})" for reason, rows in source.dropped.items())
        problems.add(f"The panel has no rows left. Dropped: {reasons or 'none'}.")
        problems.raise_any()

    columns = {name: source.known[name] for name in source.known if name not in ("id", "month")}
    rows = _distinct_rows(source.known, columns | source.characteristics, problems)
    dropped = source.dropped | {"repeats of an identical row": len(source.known) - len(rows)}
    known = source.known.iloc[rows]
    returns = _returns_of_next_month(known, source.returns, problems)
    month = known["month"].to_numpy(np.int32) + 1
    has_return = ~np.isnan(returns)
    problems.add(*refusals.missing_months(month - 1, month[has_return]))

    start = int(month.searchsorted(month[has_return.argmax()]))
    dropped["before the first month with any return"] = start
    rows, known, month, returns = rows[start:], known.iloc[start:], month[start:], returns[start:]

    ids, stock = number_stocks(known["id"])
    features = {name: source.characteristics[name] for name in source.features}
    sample = take_sample(features, rows, stock, month, returns)
    del features  # each column is freed once it is ranked
    names, ignored = _usable_features(source, rows, sample, study, problems)
    problems.add(*codes.coded_features(sample, names, study))
    regressors = _regressor_columns(source, study, problems)
    if study.industry_dummies and ("industry" not in known or known["industry"].isna().all()):
        problems.add(
            "`industry_dummies` needs each stock's industry, which this panel lacks. "
            "In the `table` layout, name it under `panel.columns.industry`."
        )
    if not names:
        problems.raise_any()
    shown = {name: source.characteristics[name][rows] for name in names[:3]}
    country, countries = _labelled(known["country"]) if "country" in known else (None, [])
    stocks_by_country = {
        name: len(pd.unique(stock[country == code])) for code, name in enumerate(countries)
    }
    country = country if len(countries) > 1 else None
    rank = partial(rank_by_month, rows=rows, month=month, returns=returns, country=country)
    ranked = _rank_features(source, names, rank)
    months = np.array([month[part][0] for part in cross_sections(month, country)])
    problems.add(*leaks(names, ranked, months, sample, study))

    spread = None
    if "spread" in known:
        with problems.collect():
            spread = refusals.usable_spreads(
                known["spread"].to_numpy(float), "panel.columns.spread"
            )

    rate = np.zeros(len(month)) if rf is None else rf.reindex(month).to_numpy()
    realized = returns - rate if source.return_kind == "total" else returns
    if has_return.any() and np.isnan(realized).all():
        problems.add("The factors' risk-free rate covers none of the months with returns.")
    problems.raise_any()

    def ranked_regressor(name: str) -> np.ndarray:
        if name in names:
            ranks = ranked.values[:, names.index(name)].copy()
        else:
            ranks = rank([source.characteristics[name]]).values[:, 0]
        return -ranks if name in source.flipped else ranks

    industry, labels = _labelled(known["industry"]) if study.industry_dummies else (None, [])
    panel = Panel(
        ids=ids,
        stock=stock,
        month=month,
        realized=realized,
        features=ranked.values,
        feature_names=names,
        industry=industry,
        industry_labels=labels,
        market_cap=_positive(known, "market_cap"),
        price=_positive(known, "price"),
        spread=spread,
        nyse=known["nyse"].to_numpy(bool) if "nyse" in known else None,
        country=country,
        countries=countries,
        size_group=known["size_group"].to_numpy(float) if "size_group" in known else None,
        cap_limit=_positive(known, "cap_limit"),
        regressors={term: ranked_regressor(name) for term, name in regressors.items()},
    )
    return Assembled(
        panel,
        missing_by_feature=dict(zip(names, ranked.missing.tolist(), strict=True)),
        regressors=regressors,
        ignored=ignored,
        dropped={reason: count for reason, count in dropped.items() if count},
        example=_example(panel, shown, returns, rate if source.return_kind == "total" else None),
        countries=stocks_by_country,
    )


def _distinct_rows(frame: pd.DataFrame, columns: dict, problems: Problems) -> np.ndarray:
    """One row for each stock-month, ordered by month and then by stock."""
    keys = stock_month_keys(number_stocks(frame["id"])[1], frame["month"])
    order = np.argsort(keys, kind="stable")
    repeats = np.flatnonzero(np.diff(keys[order]) == 0) + 1
    if repeats.size:
        values = {name: np.asarray(column) for name, column in columns.items()}
        first, again = order[repeats - 1], order[repeats]
        problems.add(*refusals.different_repeats(frame, values, first, again))
    return np.delete(order, repeats)


def _returns_of_next_month(
    known: pd.DataFrame, returns: pd.DataFrame, problems: Problems
) -> np.ndarray:
    _distinct_rows(returns, {"the return": returns["ret"]}, problems)
    found = locate(known["id"], known["month"] + 1, returns["id"], returns["month"])
    return np.append(returns["ret"].to_numpy(float), np.nan)[found]


def _usable_features(
    source: Source, rows: np.ndarray, sample: Sample, study: Study, problems: Problems
) -> tuple[list[str], dict[str, str]]:
    """One with no values stays, as zeros, so that filling it in later moves no other's place."""
    names, ignored = [], dict(source.ignored)
    by_default = getattr(study.panel, "features", None) == "all"
    for name in sorted(source.features, key=str.casefold):
        doubted = by_default and not study.panel.vouches_for(name)
        kind = doubted and codes.kind_of_label(name, sample)
        if kind:
            ignored[name] = f"it is {kind}, not a characteristic"
        else:
            names.append(name)
        if kind == "an identifier":  # a date is still probed: a later one shows a careless merge
            del sample.raw[name]
    if not any(np.isfinite(source.characteristics[name][rows]).any() for name in names):
        names, ignored = [], ignored | dict.fromkeys(names, "it has no values")
    ignored = dict(sorted(ignored.items(), key=lambda item: item[0].casefold()))
    if not names:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in list(ignored.items())[:10])
        problems.add(
            f"The panel has no features. Left out: {reasons or 'nothing'}. "
            "Name yours under `panel.features`."
        )
    return names, ignored


def _rank_features(source: Source, names: list[str], rank: Callable[..., Ranked]) -> Ranked:
    """Take the features out of the source. Large ones go in groups, each freed once ranked."""
    raw = source.characteristics
    groups = np.array_split(names, sum(raw[name].nbytes for name in names) // GROUP_BYTES + 1)
    parts = [rank([raw.pop(name) for name in group]) for group in groups if len(group)]
    if len(parts) == 1:
        return parts[0]
    values, *statistics = zip(*parts, strict=True)
    return Ranked(_side_by_side(values), *map(np.hstack, statistics))


def _side_by_side(parts: tuple[np.ndarray, ...]) -> np.ndarray:
    """`np.hstack` in half the memory: the parts shrink from their ends as they are copied."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), parts[0].dtype)
    for start in reversed(range(0, len(joined), JOIN_ROWS)):
        joined[start : start + JOIN_ROWS] = np.hstack([part[start:] for part in parts])
        for part in parts:
            part.resize((start, part.shape[1]), refcheck=False)
    return joined


def _regressor_columns(source: Source, study: Study, problems: Problems) -> dict[str, str]:
    chosen = study.rank_changes.model_dump(exclude_none=True)
    settings = {name: f"rank_changes.{term}" for term, name in chosen.items()}
    problems.add(*refusals.unknown_names(settings, list(source.characteristics)))
    written = {name.casefold(): name for name in source.characteristics}
    columns = {term: name.casefold() for term, name in (source.regressors | chosen).items()}
    terms = [term for term in type(study.rank_changes).model_fields if columns.get(term) in written]
    return {term: written[columns[term]] for term in terms}


def _labelled(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the column's labels, or -1, and those labels."""
    positions, known = np.full(len(column), -1, np.int32), column.notna().to_numpy()
    labels, positions[known] = number_stocks(column[known])
    return positions, [str(label) for label in labels]


def _positive(known: pd.DataFrame, name: str) -> np.ndarray | None:
    if name not in known:
        return None
    values = known[name].to_numpy(float)
    return np.where(np.isfinite(values) & (values > 0), values, np.nan)


def _example(
    panel: Panel, shown: dict[str, np.ndarray], returns: np.ndarray, rate: np.ndarray | None
) -> Pairing:
    """The latest of the rows that have a return and the most of the features shown."""
    fullness = sum(np.isfinite(values) for values in shown.values()) + 1
    row = len(returns) - 1 - (fullness * np.isfinite(panel.realized))[::-1].argmax()
    return Pairing(
        id=str(panel.ids[panel.stock[row]]),
        known_month=int(panel.month[row]) - 1,
        features={n: float(v[row]) if np.isfinite(v[row]) else None for n, v in shown.items()},
        holding_month=int(panel.month[row]),
        ret=float(returns[row]),
        rf=None if rate is None else float(rate[row]),
        realized=float(panel.realized[row]),
    )
