"""How often the data checks refuse a simulated study of 200 honest features.

    python -m benchmarks.false_alarms --studies 1000

Studies have 15 to 300 stocks, over 3 to 20 years. Stocks share factors, differ in volatility, and
leave, small ones most. Five features truly predict, and the rest are noise, dummies, yearly and
sparse columns, price levels and past returns.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from boundsort.data.build import read_study_data
from boundsort.errors import InputError
from boundsort.study.settings import Study

FEATURES, PRICE_FEATURES = 200, 20


def honest_table(rng: np.random.Generator, stocks: int, months: int) -> pd.DataFrame:
    count = FEATURES - PRICE_FEATURES
    memory = rng.choice([0, 0.5, 0.9, 0.99, 1], count)
    x = rng.normal(size=(months, stocks, count))
    for month in range(1, months):
        x[month] = memory * x[month - 1] + np.sqrt(1 - memory**2) * x[month]
    before = np.concatenate([x[:1], x[:-1]])
    volatility = 0.1 * np.exp(0.3 * before[..., 6] - 0.2 * before[..., 0])
    ret = volatility * (before[..., :5] @ [0.1, 0.07, 0.05, 0.05, 0.03])
    ret += 0.8 * volatility * rng.standard_t(5, (months, stocks)) + rng.normal(
        0.01, 0.04, (months, 1)
    )
    ret += np.einsum("msf,mf->ms", before[..., 3:10], rng.normal(0, 0.012, (months, 7)))
    leaves = rng.random((months, stocks)) < 0.005 * np.exp(-0.7 * x[..., 0])
    leaves[:, :10] = False
    ret = np.where(leaves & (rng.random(leaves.shape) < 0.5), -0.3, ret).clip(-0.95)
    listed = leaves.cumsum(axis=0) - leaves == 0

    x[..., 20:50] = x[..., 20:50] > rng.uniform(0, 2, 30)
    x[..., 50:90] = x[np.arange(months) // 12 * 12, :, 50:90]
    x[..., 80:120][x[..., 120:160] > rng.uniform(-1.5, 1.5, 40)] = np.nan
    level = pd.DataFrame(np.log1p(ret).cumsum(axis=0) + rng.normal(3, 1, stocks))
    past = [np.exp(level), level, *(level.diff(lag) for lag in range(1, PRICE_FEATURES - 1))]
    values = np.concatenate([x, np.stack(past, axis=2)], axis=2)
    month, stock = np.nonzero(listed)
    dates = pd.date_range("1990-01-31", periods=months, freq="ME")[month]
    keys = pd.DataFrame({"id": stock, "date": dates, "ret": ret[listed]})
    return pd.concat([keys, pd.DataFrame(values[listed]).add_prefix("x")], axis=1)


def refusal(seed: int) -> str | None:
    rng = np.random.default_rng([1, seed])
    stocks, months = np.exp(rng.uniform(np.log([15, 36]), np.log([300, 240]))).astype(int)
    with tempfile.TemporaryDirectory() as folder:
        honest_table(rng, stocks, months).to_feather(path := Path(folder, "panel.feather"))
        panel = {
            "path": path,
            "features": "all",
            "return_timing": "own_month",
            "return_kind": "total",
        }
        try:
            read_study_data(Study(results=folder, panel=panel, factors=None))
        except InputError as error:
            return f"seed {seed}, {stocks} stocks, {months} months: {error}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    with ProcessPoolExecutor() as pool:
        refused = list(filter(None, pool.map(refusal, range(studies))))
    low, high = proportion_confint(len(refused), studies, method="beta")
    print(*refused, f"{len(refused)} of {studies} refused (95%: {low:.2%} to {high:.2%})", sep="\n")


if __name__ == "__main__":
    main()
