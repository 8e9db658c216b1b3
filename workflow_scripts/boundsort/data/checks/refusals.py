"""The checks that every layout's data must pass. Each yields the causes that it finds."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

import numpy as np
import pandas as pd

from boundsort.data.checks.evidence import A_MODEL, implausible
from boundsort.data.panel import Market, Panel
from boundsort.data.ranks import rank_by_month
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.months import month_name, name_months
from boundsort.study.inputs import MOST_FEATURES
from boundsort.study.settings import Study

# The median size of a monthly return is about 0.01 for bonds and 0.2 for the wildest assets.
TOO_LARGE, TOO_SMALL = 0.5, 0.0015
WIDEST_TYPICAL_SPREAD = 0.15
FEW_RETURNS = 30
HIGH_RATE, HIGHEST_RATE = 0.015, 0.15  # a month. The US bill has never paid over 0.014.


def different_repeats(
    frame: pd.DataFrame, columns: Mapping[str, np.ndarray], first: np.ndarray, again: np.ndarray
) -> Iterator[str]:
    """Rows `again` repeat the stock-months of rows `first`, which is harmless if all is equal."""
    for name, values in columns.items():
        ours, theirs = values[first], values[again]
        differ = np.flatnonzero((ours != theirs) & ~(pd.isna(ours) & pd.isna(theirs)))
        if differ.size:
            at, row = differ[0], first[differ[0]]
            daily = " For daily prices, use `layout: prices`." * (len(again) > len(frame) / 2)
            yield (
                f"Stock {frame['id'].iloc[row]} has more than one row for "
                f"{month_name(int(frame['month'].iloc[row]))}, and they differ: {name} is "
                f"{ours[at]} and {theirs[at]} (cases in all: {differ.size:,}). Keep one row "
                f"for each stock and month.{daily}"
            )
            return


def holes(months: np.ndarray) -> list[int]:
    present = pd.unique(months)
    return np.setdiff1d(np.arange(present.min(), present.max()), present).tolist()


def missing_months(known_month: np.ndarray, return_month: np.ndarray) -> Iterator[str]:
    """Name the months with no stocks, or else the holding months with no returns."""
    if empty := holes(known_month):
        yield (
            f"The panel has no stocks in {name_months(empty)}. It needs rows for every month "
            "from its first to its last."
        )
    elif not return_month.size:
        yield "No row of the panel is followed by a return. Check its return column, ids and dates."
    elif empty := holes(return_month):
        yield f"No stock has a return in {name_months(empty)}. Add those months' returns."


def typical_size(returns: np.ndarray) -> float:
    sizes = np.abs(returns[np.isfinite(returns) & (returns != 0)])
    return float(np.median(sizes)) if sizes.size else np.nan


def impossible_returns(source: Source, study: Study) -> Iterator[str]:
    frame = source.returns
    returns = frame["ret"].to_numpy(float)
    typical = typical_size(returns)
    # A few returns under 100% show nothing of their unit: they may all be delistings.
    too_large = TOO_LARGE if np.isfinite(returns).sum() >= FEW_RETURNS else 1
    unit = getattr(study.panel, "return_unit", None)

    def show(wrong: np.ndarray) -> str:
        row = frame.iloc[[wrong.argmax()]].to_dict("records")[0]
        return (
            f"Stock {row['id']} has a return of {row['ret']:,.1%} in {month_name(row['month'])} "
            f"(cases in all: {wrong.sum():,})"
        )

    if typical > too_large:
        remedy = "set `panel.return_unit: percent`" if unit == "decimal" else "divide them by 100"
        yield (
            f"The typical monthly return is {typical:.0%} in size, so the returns seem to be in "
            f"percent. If so, {remedy}. They must be simple returns, not prices or 1 + return."
        )
    elif unit == "percent" and typical < TOO_SMALL:
        yield (
            f"The typical monthly return is {typical:.3%} in size, so the returns seem to be "
            "decimals. Remove `panel.return_unit: percent`."
        )
    elif (infinite := np.isinf(returns)).any():
        yield f"{show(infinite)}. Correct it, or leave it empty."
    # The risk-free rate takes an excess return a little below -100%, but never far.
    elif (below := returns < (-1 if source.return_kind == "total" else -1.5)).any():
        remedy = "Give simple returns, and list any code for missing, such as -99, under `missing`."
        if unit == "decimal":
            remedy += " For percent, set `panel.return_unit: percent`."
        if unit and source.return_kind == "total":
            remedy += " For excess returns, set `panel.return_kind: excess`."
        yield f"{show(below)}, but no stock loses more than 100%. {remedy}"


def impossible_rate(rf: pd.Series, name: str, market: float = np.inf) -> Iterator[str]:
    """Where rates are really high, so is the `market`'s mean total return."""
    if rf.abs().max() > HIGHEST_RATE or rf.mean() > max(HIGH_RATE, 2 * market):
        yield (
            f"{name} reaches {rf.abs().max():.1%} a month, so it seems to be in percent, or to be "
            "annual. Give it as a monthly return, in the same unit as the returns beside it."
        )


def misdated_returns(panel: Panel, market: Market) -> Iterator[str]:
    """Stocks move with the market in the same month, and not in the one before or after."""
    mean = pd.Series(panel.realized).groupby(panel.month).mean()
    fits = {}
    for lag in (-1, 0, 1):
        both = np.stack([mean.to_numpy(), market.benchmark.reindex(mean.index + lag).to_numpy()])
        both = both[:, np.isfinite(both).all(axis=0)]
        if both.shape[1] < 36 or not np.ptp(both, axis=1).all():
            return
        fits[lag] = np.corrcoef(both)[0, 1]
    lag = max(fits, key=fits.__getitem__)
    if fits[lag] > max(0.5, fits[0] + 0.3):
        yield (
            f"The returns seem to be dated a month {'early' if lag > 0 else 'late'}: their mean "
            f"has a correlation of {fits[lag]:.2f} with {market.benchmark_name} of the month "
            f"{'after' if lag > 0 else 'before'}, and of {fits[0]:.2f} with the same month's. "
            "Correct the dates of one of them, or `panel.return_timing` if the layout has it."
        )


def prescient_forecasts(panel: Panel, study: Study) -> Iterator[str]:
    if not (names := [name for name in panel.outside if not study.panel.vouches_for(name)]):
        return
    forecasts, rows = [panel.outside[name] for name in names], np.arange(len(panel.month))
    ranked = rank_by_month(forecasts, rows, panel.month, panel.realized)
    for column, figure in implausible(*ranked[2:], np.unique(panel.month), A_MODEL).items():
        yield (
            f"The forecasts {names[column]!r} have a mean rank correlation with the returns of "
            f"{figure}, which suggests look-ahead. Check their `dated_by`, or, if they were made "
            "beforehand, list their name under `panel.vouch_for`."
        )


def unknown_names(wanted: Mapping[str, str], names: list[str]) -> Iterator[str]:
    """`wanted` maps each column that the study names to the setting that names it."""
    known = {name.casefold(): name for name in names}
    for name, setting in wanted.items():
        if name.casefold() not in known:
            near = get_close_matches(name.casefold(), known, 1)
            hint = f" Did you mean {known[near[0]]!r}?" if near else ""
            yield f"`{setting}` names {name!r}, which is not among the panel's columns.{hint}"


def refuse_too_many_features(count: int) -> None:
    if count > MOST_FEATURES:
        raise InputError(
            f"The panel has {count:,} columns that could be features, and the limit is "
            f"{MOST_FEATURES:,}. List those to use under `panel.features`."
        )


def usable_spreads(values: np.ndarray, name: str) -> np.ndarray:
    """A crossed quote's negative spread counts as missing. None can exceed twice the midpoint."""
    spread = np.where(np.isfinite(values) & (values >= 0), values, np.nan)
    known = spread[~np.isnan(spread)]
    if len(known) and (np.median(known) > WIDEST_TYPICAL_SPREAD or known.max() > 2):
        raise InputError(
            f"`{name}` is typically {np.median(known):.3g}, and at most {known.max():.3g}. It must "
            "be the ask less the bid, over their midpoint, as a decimal: 20 basis points is 0.002."
        )
    return spread
