"""How often the gap test rejects, on simulated returns whose true Sharpe ratios are known.

python benchmarks/gap_test.py [--runs 2000] [--families 2000] [--draws 499]
"""

import argparse
import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from tabulate import tabulate

from boundsort.analyses.tools.inference import adjusted_p_values, gap_test, resample
from boundsort.study.settings import Bootstrap

POINT_SHARPE = 1.0
POINT_VOLATILITY, BOUND_VOLATILITY = 0.18, 0.11  # annual: a bound sort nets positions out
BETWEEN_MODELS = 0.5  # the correlation of two models' point sorts
BURN_IN = 50


class World(NamedTuple):
    """What the returns are like. `correlation` is between any two sorts of one model."""

    correlation: float = 0.9
    degrees_of_freedom: float | None = 6  # of Student's t; None for normal shocks
    autocorrelation: float = 0.2


WORLDS = {
    "normal, independent": World(degrees_of_freedom=None, autocorrelation=0),
    "t(6), AR 0.2": World(),
    "t(6), AR 0.2, correlation 0.6": World(correlation=0.6),
    "t(4), AR 0.2": World(degrees_of_freedom=4),
    "t(6), AR 0.4": World(autocorrelation=0.4),
}


def simulate(
    rng: np.random.Generator, world: World, months: int, gap: float, models: int, levels: int
) -> np.ndarray:
    """Returns by model, sort and month. Sort 0 is the point sort: the others beat it by `gap`."""
    length = BURN_IN + months
    shocks = (
        math.sqrt(BETWEEN_MODELS) * rng.normal(size=length)
        + math.sqrt(world.correlation - BETWEEN_MODELS) * rng.normal(size=(models, 1, length))
        + math.sqrt(1 - world.correlation) * rng.normal(size=(models, 1 + levels, length))
    )
    if freedom := world.degrees_of_freedom:
        shocks *= np.sqrt((freedom - 2) / rng.chisquare(freedom, length))
    rho = world.autocorrelation
    standard = lfilter([math.sqrt(1 - rho**2)], [1, -rho], shocks)[..., BURN_IN:]
    sharpe = np.array([POINT_SHARPE] + [POINT_SHARPE + gap] * levels)[:, None]
    volatility = np.array([POINT_VOLATILITY] + [BOUND_VOLATILITY] * levels)[:, None]
    return volatility * (sharpe / 12 + standard / math.sqrt(12))


def rejection_rate(world: World, months: int, gap: float, runs: int, draws: int) -> float:
    """The share of simulated pairs with a p-value of 5% or less."""
    rng, settings = np.random.default_rng(0), Bootstrap(draws=draws)
    rejected = 0
    for run in range(runs):
        point, bound = simulate(rng, world, months, gap, models=1, levels=1)[0]
        rejected += gap_test(bound, point, settings, seed=run).p_value <= 0.05
    return rejected / runs


def family_error(world: World, months: int, runs: int, draws: int) -> tuple[float, float]:
    """With ten models, three levels and no true gap: how often any is found, raw and adjusted."""
    rng, settings = np.random.default_rng(0), Bootstrap(draws=draws)
    raw = adjusted = 0
    for run in range(runs):
        models = simulate(rng, world, months, 0, models=10, levels=3)
        family = [
            resample(bound, point, settings, run) for point, *rest in models for bound in rest
        ]
        raw += min(member.test().p_value for member in family) <= 0.05
        adjusted += adjusted_p_values(family).min() <= 0.05
    return raw / runs, adjusted / runs


def _show(title: str, runs: int, headers: list[str], rows: list[list]) -> None:
    error = math.sqrt(0.05 * 0.95 / runs)
    print(f"\n{title} ({runs} simulated samples; a rate of 5% is known to ±{1.96 * error:.1%})")
    print(tabulate(rows, headers, "github", floatfmt=".1%"), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="samples for size and power")
    parser.add_argument("--families", type=int, default=2000, help="samples of thirty pairs")
    parser.add_argument("--draws", type=int, default=499, help="resamples in each test")
    options = parser.parse_args()
    runs, draws = options.runs, options.draws

    lengths = [24, 60, 120, 300]
    rows: list[list] = [
        [name, *(rejection_rate(world, months, 0, runs, draws) for months in lengths)]
        for name, world in WORLDS.items()
    ]
    _show("Size at a nominal 5%", runs, ["returns", *(f"{n} months" for n in lengths)], rows)

    rows = [[n, *family_error(World(), n, options.families, draws)] for n in (120, 300)]
    headers = ["months", "unadjusted", "adjusted"]
    _show("Any false rejection among thirty, t(6), AR 0.2", options.families, headers, rows)

    gaps = [0.2, 0.4, 0.6]
    rows = [
        [n, *(rejection_rate(World(), n, gap, runs, draws) for gap in gaps)] for n in (120, 300)
    ]
    _show("Power, t(6), AR 0.2", runs, ["months", *(f"gap {gap}" for gap in gaps)], rows)


if __name__ == "__main__":
    main()
