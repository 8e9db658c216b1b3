"""Time the Python API on simulated frames, in shuffled row order.

python benchmarks/api.py               # the paper's size, and ten times that
python benchmarks/api.py --stocks 100  # a small input
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from boundsort import api


def simulate(stocks: int, months: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    period, stock = np.divmod(rng.permutation(stocks * months), stocks)
    forecast = rng.normal(0, 0.005, len(stock))
    error = rng.normal(0, rng.uniform(0.03, 0.15, stocks)[stock])
    dates = pd.date_range("1992-01-31", periods=months, freq="ME")
    return pd.DataFrame(
        {"id": stock, "month": dates[period], "forecast": forecast, "realized": forecast + error}
    )


def timed(function: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
    cpu, wall = time.process_time(), time.perf_counter()
    result = function(*arguments, **settings)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    named = [function.__name__, *(a for a in arguments if isinstance(a, str)), *settings]
    print(f"{' '.join(named):30}{cpu:8.3f}{wall:8.3f}")
    return result


def run(stocks: int, months: int) -> None:
    data = simulate(stocks, months)
    last_year = data["month"].dt.year == data["month"].max().year
    residuals = data[~last_year].eval("residual = realized - forecast")

    print(f"\n{len(data):,} simulated stock-months\n{'':30}{'CPU s':>8}{'wall s':>8}")
    timed(api.half_widths, data[last_year], residuals)
    bounds = timed(api.forward_half_widths, data)
    timed(api.sort, timed(api.intervals, data), "risk_scaled")
    series = timed(api.sort, bounds).series
    timed(api.sort, bounds.assign(spread=0.01), costs="spread", hold_bins=2)
    timed(api.performance, series)
    timed(api.gap_test, series, api.sort(bounds, "point").series)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stocks", type=int, nargs="+", default=[6000, 60_000], help="each month")
    parser.add_argument("--months", type=int, default=300)
    options = parser.parse_args()
    for stocks in options.stocks:
        run(stocks, options.months)


if __name__ == "__main__":
    main()
