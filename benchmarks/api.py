"""Time the Python API on simulated frames, in shuffled row order.

python benchmarks/api.py                # a small input, and ten times the paper's size
python benchmarks/api.py --stocks 6000  # the paper's size: 1.8 million stock-months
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


def timed(function: Callable[..., Any], *arguments: Any) -> Any:
    cpu, wall = time.process_time(), time.perf_counter()
    result = function(*arguments)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    print(f"{function.__name__:22}{cpu:8.3f}{wall:8.3f}")
    return result


def run(stocks: int, months: int) -> None:
    data = simulate(stocks, months)
    last_year = data["month"].dt.year == data["month"].max().year
    residuals = data[~last_year].eval("residual = realized - forecast")

    print(f"\n{len(data):,} simulated stock-months\n{'':22}{'CPU s':>8}{'wall s':>8}")
    timed(api.half_widths, data[last_year], residuals)
    bounds = timed(api.forward_half_widths, data)
    series = timed(api.sort, bounds).series
    timed(api.performance, series)
    timed(api.gap_test, series, api.sort(bounds, "point").series)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stocks", type=int, nargs="+", default=[100, 60_000], help="each month")
    parser.add_argument("--months", type=int, default=300)
    options = parser.parse_args()
    for stocks in options.stocks:
        run(stocks, options.months)


if __name__ == "__main__":
    main()
