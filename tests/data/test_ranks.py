import numpy as np
import pandas as pd
import pytest

from boundsort.data.ranks import rank_by_month, rank_rows


def test_worked_cases():
    nan, inf = np.nan, np.inf
    block = np.array([[3, 1, 2, nan], [5, 5, 1, -inf], [nan, 7, inf, nan], [nan] * 4, [4] * 4])
    expected = [[1, -1, 0, 0], [0.5, 0.5, -1, 0], [0] * 4, [0] * 4, [0] * 4]
    assert rank_rows(block)[0].tolist() == expected


def test_values_that_only_double_precision_tells_apart():
    assert rank_rows(np.array([[1 + 2e-12, 1.0, 1 + 1e-12]]))[0].tolist() == [[1, -1, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_ranks_equal_pandas(seed):
    rng = np.random.default_rng(seed)
    month = np.sort(rng.integers(-3, 20, 400))
    raw = rng.normal(size=(450, 4)).round(seed % 3)
    raw[rng.random(raw.shape) < [0, 0.1, 0.5, 0.95]] = np.nan
    rows = rng.permutation(450)[:400]
    ranked = rank_by_month(list(raw.T), rows, month, rng.normal(size=400))
    by_month = pd.DataFrame(raw[rows]).groupby(month)
    expected = (2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1).fillna(0)
    np.testing.assert_allclose(ranked.values, expected, atol=1e-7)
    np.testing.assert_allclose(ranked.missing, np.isnan(raw[rows]).mean(axis=0))


def test_the_correlation_is_spearmans_and_is_not_diluted_by_missing_values():
    rng = np.random.default_rng(0)
    month, returns = np.arange(10).repeat(200), rng.normal(size=2000)
    noisy = rng.normal(size=2000) - 0.5 * returns
    sparse = np.where(rng.random(2000) < 0.1, returns, np.nan)
    ranked = rank_by_month([noisy, sparse], np.arange(2000), month, returns)
    monthly = pd.DataFrame({"x": noisy, "y": returns}).groupby(month).corr("spearman")
    assert ranked.correlation[:, 0] == pytest.approx(
        monthly.xs("x", level=1).y.to_numpy(), abs=1e-5
    )
    assert ranked.correlation[:, 1].mean() > 0.95


def test_each_country_is_ranked_by_itself():
    rng = np.random.default_rng(0)
    month, country, x = np.arange(3).repeat(40), rng.integers(3, size=120), rng.normal(size=120)
    groups = pd.Series(x).groupby([month, country])
    expected = 2 * (groups.rank() - 1) / (groups.transform("count") - 1) - 1
    ranked = rank_by_month([x], np.arange(120), month, x, country)
    np.testing.assert_allclose(ranked.values[:, 0], expected, atol=1e-6)
