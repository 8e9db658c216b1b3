"""Time one model's placebos, and its other portfolio analyses, on a simulated panel.

python benchmarks/placebos.py                 # the paper's size: 1.8 million stock-months
python benchmarks/placebos.py --stocks 300    # a small study
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.paper.bound_width import bound_width
from boundsort.analyses.paper.placebos import placebo_draws
from boundsort.analyses.referee.controls import controls
from boundsort.analyses.referee.holdings import holdings
from boundsort.analyses.referee.leg_contents import leg_contents
from boundsort.analyses.referee.robustness import robustness
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import Sorted, run_sort
from boundsort.bounds.pools import make_pools
from boundsort.bounds.widths import pool_half_widths
from boundsort.data.panel import Market, Panel
from boundsort.months import january, year_of
from boundsort.portfolios.sorts import compared_sorts
from boundsort.study.settings import Study

FIRST_TEST_YEAR = 1992
MEAN_LIFE_MONTHS = 150


def simulate_panel(stocks: int, months: np.ndarray, rng: np.random.Generator) -> Panel:
    """A cross-section of constant size, in which a new stock replaces each one that leaves."""
    enters = rng.random((stocks, len(months))) < 1 / MEAN_LIFE_MONTHS
    enters[:, 0] = True
    stock = (enters.cumsum(dtype=np.int32) - 1).reshape(enters.shape).T.ravel()
    volatility = rng.uniform(0.04, 0.25, stock.max() + 1)[stock]
    signal = rng.uniform(-1, 1, (len(stock), 1)).astype(np.float32)
    return Panel(
        ids=np.arange(stock.max() + 1),
        stock=stock,
        month=months.repeat(stocks).astype(np.int32),
        realized=np.maximum(0.005 * signal[:, 0] + rng.normal(0, volatility), -0.99),
        features=signal,
        feature_names=["signal"],
        market_cap=rng.lognormal(6, 2, len(stock)),
        price=rng.lognormal(2.5, 1, len(stock)),
        nyse=stock % 3 == 0,
    )


def simulate_backtest(stocks: int, years: int, study: Study) -> Backtest:
    test_years = range(FIRST_TEST_YEAR, FIRST_TEST_YEAR + years)
    months = np.arange(january(FIRST_TEST_YEAR - study.window.years), january(test_years.stop))
    panel = simulate_panel(stocks, months, np.random.default_rng(0))
    forecast = 0.005 * panel.features[:, 0].astype(float)
    residual = (panel.realized - forecast).astype(np.float32)

    pools, parts = {}, {level: [] for level in study.levels}
    for year in test_years:
        window = panel.rows(january(year - study.window.years), january(year) - 1)
        now = panel.rows(january(year), january(year) + 11)
        listed = np.isin(panel.stock[window], panel.stock[now])
        pools[year] = make_pools(panel.stock[window][listed], residual[window][listed])
        for level, found in parts.items():
            found.append(
                pool_half_widths(pools[year], panel.stock[now], panel.month[now], level, 1)
            )

    rows = np.flatnonzero(year_of(panel.month) >= FIRST_TEST_YEAR)
    zero = pd.Series(0.0, months)
    return Backtest(
        model="simulated",
        panel=panel,
        market=Market(zero, zero, "cash"),
        rows=rows,
        forecast=forecast[rows],
        half_widths={a: np.concatenate([w for w, _ in found]) for a, found in parts.items()},
        pool_size=np.concatenate([size for _, size in parts[study.headline_level]]),
        pools=pools.__getitem__,
    )


def sorts(backtest: Backtest, study: Study) -> list[Sorted]:
    return list(map(partial(run_sort, backtest, study.portfolio), compared_sorts(study)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stocks", type=int, default=6000, help="in each month")
    parser.add_argument("--years", type=int, default=25, help="test years")
    parser.add_argument("--draws", type=int, default=200, help="of each of the four shuffles")
    options = parser.parse_args()
    study = Study(results=Path(), panel={"layout": "simulated"}, placebo={"draws": options.draws})
    backtest = simulate_backtest(options.stocks, options.years, study)

    print(f"{len(backtest.rows):,} simulated stock-months, {options.draws} draws of each shuffle")
    print(f"{'':14}{'CPU s':>8}{'wall s':>8}")
    for analysis in (
        placebo_draws,
        sorts,
        bound_width,
        controls,
        leg_contents,
        robustness,
        holdings,
    ):
        cpu, wall = time.process_time(), time.perf_counter()
        analysis(backtest, study)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        print(f"{analysis.__name__:14}{cpu:8.2f}{wall:8.2f}")


if __name__ == "__main__":
    main()
