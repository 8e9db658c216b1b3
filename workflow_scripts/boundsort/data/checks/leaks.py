"""Features that know the future. Each probe gives the ones that it finds, and what gives them away.

docs/checks.md has their limits, and their rate of false alarms.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from boundsort.data.checks import evidence
from boundsort.data.checks.sample import Sample
from boundsort.data.ranks import Ranked, correlate, rank_by_month, rank_rows
from boundsort.study.settings import Study

HORIZON = 120  # months ahead in which a feature's change is tried on the return
FORETELLS_EXIT, FEWEST_EXITS, FEWEST_MONTHS = 0.7, 10, 12
MOSTLY_LEAVE = 0.8

Found = dict[str, str]


def leaks(
    names: list[str], ranked: Ranked, months: np.ndarray, sample: Sample, study: Study
) -> Iterator[str]:
    """`months` has the holding month of each of the ranking's cross-sections."""
    with ThreadPoolExecutor(2) as threads:
        probes = [threads.submit(probe, sample) for probe in (by_change, by_exit, by_own_mean)]
    changes, exits, means = (probe.result() for probe in probes)
    found = means | exits | changes | by_level(names, ranked, months)
    found = {name: why for name, why in found.items() if not study.panel.vouches_for(name)}
    if not found:
        tried = [at for at, name in enumerate(names) if not study.panel.vouches_for(name)]
        ranks = ranked.values.take(sample.rows, axis=0).take(tried, axis=1)
        found = together([names[at] for at in tried], ranks, sample)
    timing = "check `panel.return_timing`, " if study.panel.layout == "table" else ""
    for name, why in found.items():
        yield (
            f"The feature {name!r} looks like a look-ahead leak: {why}. To go on, {timing}list it "
            "under `panel.exclude`, or, if it was known beforehand, under `panel.vouch_for`."
        )


def by_level(names: list[str], ranked: Ranked, months: np.ndarray) -> Found:
    high = evidence.implausible(ranked.correlation, ranked.pairs, months, evidence.ONE_FEATURE)
    return {
        names[column]: f"its mean monthly rank correlation with the target is {figure}, and real "
        "predictors stay near 0.1 or under"
        for column, figure in high.items()
    }


def by_change(sample: Sample) -> Found:
    """A later price, or a return over the coming years, moves with some later month's return."""
    period, values = sample.month - sample.month[0], np.stack(list(sample.raw.values()))
    horizon = min(HORIZON, period[-1] + 1)
    later = np.zeros((period[-1] + horizon, sample.stock.max() + 1), np.float32)
    has_later = np.zeros(later.shape, bool)
    for rows in sample.months:
        cell = period[rows], sample.stock[rows]
        (later[cell],), (has_later[cell],) = rank_rows(sample.returns[None, rows])

    total = np.zeros((4, len(values), horizon))
    for rows in sample.months:
        stayed = rows.start + np.flatnonzero(sample.before[rows] >= 0)
        if len(stayed):
            now, before = values[:, stayed], values[:, sample.before[stayed]]
            size = np.abs(now) + np.abs(before)
            change = rank_rows((now - before) / np.where(size > 0, size, 1))
            ahead = slice(period[rows.start], period[rows.start] + horizon), sample.stock[stayed]
            total += evidence.tally(*correlate(*change, later[ahead], has_later[ahead]))
    high = evidence.too_high(total, evidence.ONE_FEATURE)
    return {
        name: f"its monthly change has a rank correlation of {row[lead]:.2f} with the return "
        + (f"{lead + 1} months later" if lead else "of the next month")
        for name, row, lead in zip(sample.raw, high, np.abs(high).argmax(axis=1), strict=True)
        if row.any()
    }


def by_exit(sample: Sample) -> Found:
    """A last date, or a code that only the stocks that will fail have."""
    earns, last = np.isfinite(sample.returns), np.zeros(sample.stock.max() + 1, int)
    if not earns.any():
        return {}
    last[:] = end = sample.month[earns][-1]
    last[sample.stock[earns]] = sample.month[earns]  # of repeated stocks, the latest stays
    if np.count_nonzero(last < end) < FEWEST_EXITS:
        return {}
    values, left = np.stack(list(sample.raw.values())), last[sample.stock] - sample.month
    leaves = last[sample.stock] < end
    fates = np.stack([left, leaves, *(leaves & (left < soon) for soon in (1, 3, 12, 36))])
    total = np.zeros((4, 2 * len(values), len(fates)))
    for month in sample.months:
        if len(rows := month.start + np.flatnonzero(earns[month])):
            ranks, known = rank_rows(values[:, rows])
            x, x_known = np.vstack([ranks, known]), np.vstack([known, np.ones_like(known)])
            total += evidence.tally(*correlate(x, x_known, *rank_rows(fates[:, rows] * 1.0)))
    mean, _, by_chance = np.abs(total[1:]) / np.maximum(total[0], 1)
    # A stock's fate is the same in every month, so more months bring no more evidence.
    limit = np.maximum(FORETELLS_EXIT, evidence.critical_value(len(values)) * np.sqrt(by_chance))
    high = np.where((mean > limit) & (total[0] >= FEWEST_MONTHS), mean, 0)
    highest = high.reshape(2, len(values), -1).max(axis=(0, 2))
    found = {
        name: f"it foretells when a stock leaves the panel, with a rank correlation of {figure:.2f}"
        for name, figure in zip(sample.raw, highest, strict=True)
        if figure
    }
    return _marks_only_leavers(sample, leaves, earns) | found


def _marks_only_leavers(sample: Sample, leaves: np.ndarray, earns: np.ndarray) -> Found:
    """A flag on some of those that leave has a low correlation, but never marks one that stays."""
    period, found = sample.month - sample.month[0], {}
    usual = np.bincount(period, leaves & earns) / np.maximum(np.bincount(period, earns), 1)
    for name, values in sample.raw.items():
        known, low, high = ~np.isnan(values), np.fmin.reduce(values), np.fmax.reduce(values)
        for marked in (known, ~known, values > low, values < high):
            if not (marked & earns & ~leaves).any():
                rows = np.flatnonzero(marked & earns)
                chances = usual[period[rows[np.unique(sample.stock[rows], return_index=True)[1]]]]
                # Over many decades nearly every stock leaves, so that shows nothing.
                rare = len(chances) >= FEWEST_EXITS and chances.mean() < MOSTLY_LEAVE
                if rare and chances.prod() < evidence.FALSE_ALARMS / 100 / len(sample.raw):
                    found[name] = "every stock that it marks goes on to leave the panel"
    return found


def by_own_mean(sample: Sample) -> Found:
    """Scaling by a stock's mean over all its months tells each month what the later ones hold."""
    found = {}
    for name, values in sample.raw.items():
        known = ~np.isnan(values)
        counts = np.bincount(sample.stock, known)
        lasting = counts >= FEWEST_MONTHS
        means = np.bincount(sample.stock, np.where(known, values, 0))[lasting] / counts[lasting]
        if len(means) >= FEWEST_EXITS:
            start = values[known][:5000]
            spread = np.median(np.abs(start - np.median(start)))
            alike = np.median(np.abs(means - np.median(means))) < 1e-4 * spread
            if alike and len(np.unique(start)) > len(start) / 10:  # and it is no seasonal count
                found[name] = (
                    "every stock has the same mean of it, as after scaling by its own mean"
                )
    return found


def together(names: list[str], ranks: np.ndarray, sample: Sample) -> Found:
    """Features that are harmless alone: fit the odd months, score the even, and the reverse."""
    if len(names) < 2:
        return {}
    rows = np.arange(len(ranks))
    target = rank_by_month([sample.returns], rows, sample.month, sample.returns).values[:, 0]
    odd, earns, fitted = sample.month % 2 == 1, np.isfinite(sample.returns), np.zeros(len(rows))
    shares = np.zeros(len(names))
    for half in (odd, ~odd):
        x = ranks[half & earns].astype(float)
        inverse = np.linalg.inv(x.T @ x + 1e-3 * np.eye(len(names)))
        slopes = inverse @ (x.T @ target[half & earns])
        fitted[~half] = (ranks @ slopes.astype(ranks.dtype))[~half]
        shares += slopes**2 / inverse.diagonal()  # what the fit would lose without each
    scored = rank_by_month([fitted], rows, sample.month, sample.returns)
    months = np.unique(sample.month)
    if not (high := evidence.implausible(*scored[2:], months, evidence.A_MODEL)):
        return {}
    blamed = [names[at] for at in np.argsort(-shares)[:5] if shares[at] > shares.max() / 4]
    return dict.fromkeys(
        blamed,
        f"a linear fit that rests on {', '.join(blamed)} has a rank correlation with the target of "
        f"{high[0]} out of sample, which is far above what real data gives",
    )
