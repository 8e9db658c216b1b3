"""How often the contest of rules names a winner, on simulated stocks, through the real engine.

    python -m benchmarks.contest [--runs 400]

With no skill, forecasts are noise: every rule's true Sharpe ratio before costs is the point
sort's, so any rejection there is false. With skill, half the stocks have forecasts that are
mostly estimation error, and the dispersions show which: the rules that read them are better by
construction.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.referee.contest import rules
from boundsort.analyses.tools.backtest import Backtest
from boundsort.analyses.tools.sorts import run_sort
from boundsort.data.panel import Market, Panel
from boundsort.portfolios.sorts import POINT_SORT, contest
from boundsort.study.settings import Study

STOCKS = 100
STUDY = Study(
    results=Path(), panel={"layout": "simulated"}, models=["pls", "xgb"], bootstrap={"draws": 499}
)


def simulate(rng: np.random.Generator, skill: bool, months: int) -> list[Backtest]:
    month, stock = np.divmod(np.arange(months * STOCKS), STOCKS)

    def lasting() -> np.ndarray:
        return 0.8 * rng.normal(size=STOCKS)[stock] + 0.6 * rng.normal(size=len(stock))

    signal, volatility = 0.008 * lasting(), rng.lognormal(-2.6, 0.4, STOCKS)[stock]
    beta, turbulence = 0.5 + 6 * volatility, np.exp(0.3 * np.sin(month / 9 + rng.uniform(0, 7)))
    shock = beta * rng.normal(0, 0.04, months)[month] + volatility * rng.standard_t(5, len(stock))
    realized = skill * signal + turbulence * shock
    panel = Panel(np.arange(STOCKS), stock, month, realized, np.empty((len(stock), 0)), [])
    zero, error = pd.Series(0.0, range(months)), np.where(stock % 2, 0.001, 0.03)

    def noisy(values: np.ndarray) -> np.ndarray:
        return values * rng.lognormal(0, 0.2, len(stock))

    return [
        Backtest(
            model,
            panel,
            Market(zero, zero, "cash"),
            rows=np.arange(len(stock)),
            forecast=signal + error * lasting(),
            half_widths={STUDY.headline_level: noisy(0.07 * volatility)},
            pool_size=stock,
            pools=lambda year: pd.DataFrame(),
            measures={
                "fold_dispersion": noisy(error),
                "model_dispersion": noisy(error),
                "interval_half_width": noisy(2 * volatility),
            },
        )
        for model in STUDY.models
    ]


def rejections(runs: int, skill: bool, months: int) -> pd.Series:
    """By rule and costs, the share of runs with an adjusted p of 5% or less for either model.

    With skill, only gains count.
    """
    rng, found = np.random.default_rng(0), []
    for run in range(runs):
        series = pd.concat(
            run_sort(backtest, STUDY.portfolio, sort).series.assign(
                model=backtest.model, sort=sort.name
            )
            for backtest in simulate(rng, skill, months)
            for sort in [POINT_SORT, *contest(STUDY)]
        )
        table = rules(series, STUDY.model_copy(update={"seed": run}))
        table["rejected"] = (table["adjusted_p_value"] <= 0.05) & ((table["gap"] > 0) | (not skill))
        both = pd.concat([table, table.assign(rule="any")])
        found.append(both.groupby(["rule", "costs"], sort=False)["rejected"].any())
    return pd.DataFrame(found).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=400, help="with no skill; a quarter with it")
    runs = parser.parse_args().runs
    for months in (120, 300):
        for skill, count in ((False, runs), (True, runs // 4)):
            print(
                f"\n{months} months, {'with' if skill else 'no'} skill, {count} simulated studies"
            )
            print(rejections(count, skill, months).unstack(), flush=True)


if __name__ == "__main__":
    main()
