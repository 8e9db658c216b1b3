"""When a run of monthly correlations is too high to be honest, and not by chance."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from boundsort.months import year_of

FALSE_ALARMS = 0.001  # the share of honest studies that one check may stop, whatever their width


class Limit(NamedTuple):
    """A mean correlation is too high if it is `over`, and `surely` above this beyond chance."""

    over: float
    surely: float


# On public stocks and portfolios, no feature or linear fit of them all passed 0.11.
ONE_FEATURE, A_MODEL = Limit(0.2, 0.1), Limit(0.3, 0.2)
ONE_YEAR = Limit(0.7, 0.5)  # among French's portfolios, size has reached 0.6 for a year


def tally(correlation: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Four terms on a new first axis, which add up over months to what `too_high` needs."""
    defined = np.isfinite(correlation) & (pairs > 2)
    value = np.where(defined, correlation, 0)
    return np.stack([defined, value, value**2, defined / np.maximum(pairs - 1, 1)])


def critical_value(tests: int) -> float:
    return -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(tests, 1))


def too_high(total: np.ndarray, limit: Limit) -> np.ndarray:
    """Each mean correlation that is past the limit, allowing for how many there are, or else 0."""
    months = np.maximum(total[0], 1)
    mean, square, by_chance = total[1:] / months
    # Where stocks move together, as portfolios do, months differ by more than chance.
    error = np.sqrt(np.maximum(by_chance, square - mean**2) / months)
    surely = np.abs(mean) - critical_value(mean.size) * error
    return np.where((np.abs(mean) > limit.over) & (surely > limit.surely), mean, 0)


def implausible(
    correlation: np.ndarray, pairs: np.ndarray, month: np.ndarray, limit: Limit
) -> dict[int, str]:
    """The columns that are too high over all the rows or in one year, each with its figure."""
    terms, years = tally(correlation, pairs), np.array(list(map(year_of, month.tolist())))
    found = {}
    yearly = too_high(
        np.stack([terms[:, years == y].sum(1) for y in np.unique(years)], 1), ONE_YEAR
    )
    for column in np.flatnonzero(yearly.any(axis=0)).tolist():
        worst = np.abs(yearly[:, column]).argmax()
        found[column] = f"{yearly[worst, column]:.2f} in {np.unique(years)[worst]}"
    overall = too_high(terms.sum(axis=1), limit)
    return found | {column: f"{overall[column]:.2f}" for column in np.flatnonzero(overall).tolist()}
