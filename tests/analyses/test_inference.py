import numpy as np
import pytest

from benchmarks.gap_test import World, family_error, rejection_rate
from boundsort.analyses.tools.inference import Resampled, adjusted_p_values, gap_test, resample
from boundsort.study.settings import Bootstrap
from tests.analyses.portfolio_series import noise, plain_sharpe

SETTINGS = Bootstrap(draws=199)


def pair(months=62, seed=0, gain=0.003):
    point = noise(months, seed)
    return point + 0.5 * noise(months, seed + 1000, 0) + gain, point


def plain_gap_and_influence(returns):
    """From months by series, with a numerical gradient."""

    def gap(moments):
        ratios = moments[:2] / np.sqrt(moments[2:] - moments[:2] ** 2)
        return ratios[0] - ratios[1]

    values = np.column_stack([returns, returns**2])
    moments = values.mean(axis=0)
    gradient = np.array([gap(moments + h) - gap(moments - h) for h in 1e-8 * np.eye(4)]) / 2e-8
    return gap(moments), (values - moments) @ gradient


def plain_gap_and_error(blocks):
    gap, influence = plain_gap_and_influence(np.concatenate(blocks))
    return gap, np.linalg.norm(influence.reshape(-1, 6).sum(axis=1)) / len(influence)


def test_the_bootstrap_equals_one_that_resamples_the_months_themselves():
    bound, point = pair(62)
    returns = np.column_stack([bound, point])
    gap, influence = plain_gap_and_influence(returns)
    rho = np.corrcoef(influence, np.roll(influence, 1))[0, 1]
    white = influence - rho * np.roll(influence, 1)
    bartlett = sum((1 - abs(lag) / 6) * (white @ np.roll(white, lag)) for lag in range(-5, 6))
    error = np.sqrt(bartlett) / 62 / (1 - rho)

    blocks = returns[(np.arange(62)[:, None] + np.arange(6)) % 62]
    starts = np.random.default_rng([7, 62]).integers(62, size=(199, 11))
    draws = [plain_gap_and_error(blocks[row]) for row in starts]
    null = np.array([abs(drawn - gap) / drawn_error for drawn, drawn_error in draws])

    result = gap_test(bound, point, SETTINGS, seed=7)
    assert result.gap == pytest.approx(plain_sharpe(bound) - plain_sharpe(point))
    assert result.p_value == (1 + np.sum(null >= abs(gap) / error)) / 200
    margin = np.sort(null)[-10] * error * result.gap / gap
    assert (result.low, result.high) == pytest.approx((result.gap - margin, result.gap + margin))


@pytest.mark.parametrize("draws", [19, 50, 199, 200])
def test_the_interval_excludes_zero_exactly_when_the_test_rejects(draws):
    results = [gap_test(*pair(seed=s, gain=0.008), Bootstrap(draws=draws), s) for s in range(100)]
    rejected = [result.p_value <= 0.05 for result in results]
    assert rejected == [not result.low <= 0 <= result.high for result in results]
    assert 10 < sum(rejected) < 90


def test_leverage_changes_nothing_and_swapping_the_pair_changes_the_sign():
    bound, point = pair()
    gap, low, high, p_value = gap_test(bound, point, SETTINGS, 0)
    assert gap_test(point / 1000, 3 * bound, SETTINGS, 0) == pytest.approx(
        (-gap, -high, -low, p_value)
    )
    assert gap_test(bound, point, SETTINGS, 1).low != low


def test_months_that_either_series_lacks_are_left_out():
    bound, point = pair()
    expected = gap_test(bound[5:], point[5:], SETTINGS, 0)
    bound[:5] = np.nan
    assert gap_test(bound, point, SETTINGS, 0) == expected


@pytest.mark.parametrize(
    ("returns", "reference", "settings"),
    [
        (noise(60), noise(60), SETTINGS),
        (noise(60) * 0.3, noise(60), SETTINGS),
        (*pair(23), SETTINGS),
        (*pair(60), Bootstrap(block_months=16)),
    ],
)
def test_equal_series_and_short_ones_have_a_gap_and_no_test(returns, reference, settings):
    gap, *test = gap_test(returns, reference, settings, 0)
    assert gap == pytest.approx(plain_sharpe(returns) - plain_sharpe(reference))
    assert np.isnan(test).all()


@pytest.mark.parametrize("returns", [np.zeros(60), np.full(60, 0.01), np.array([])])
def test_a_series_with_no_sharpe_ratio_has_no_gap(returns):
    assert np.isnan(gap_test(returns, noise(len(returns)), SETTINGS, 0)).all()


def test_too_few_draws_give_no_interval():
    result = gap_test(*pair(), Bootstrap(draws=18), 0)
    assert np.isnan([result.low, result.high]).all()
    assert result.p_value >= 1 / 19


def test_resamples_that_miss_all_of_a_series_variation_are_left_out():
    bound, point = pair(120)
    bound[6:] = point[6:] = 0  # forecasts that were constant but for half a year
    result = resample(bound, point, SETTINGS, 0)
    assert 0 < np.isnan(result.null).sum() < 100
    assert np.isfinite(result.test()).all()


def test_step_down_by_hand():
    family = [
        Resampled(3.5, 1.0, np.array([1.0, 2, 4, 3])),  # ranks 4 | 1, 2, 5, 3
        Resampled(0.0, np.nan, np.full(4, np.nan)),
        Resampled(-18.0, 2.0, np.array([2.0, 1, 3, 4])),  # ranks 5 | 2, 1, 3, 4
        Resampled(3.2, 1.0, np.array([5.0, 1, 2, 3])),  # ranks 4 | 5, 1, 2, 3
    ]
    # No draw matches the third pair. The first then meets the highest ranks 5, 2, 5, 3. The last
    # would get 2/5 alone, but a less extreme pair cannot have the smaller p-value.
    np.testing.assert_allclose(adjusted_p_values(family), [3 / 5, np.nan, 1 / 5, 3 / 5])
    np.testing.assert_allclose(adjusted_p_values(family[2:]), [1 / 5, 2 / 5])


def test_a_model_that_is_seldom_invested_does_not_hide_anothers_gap():
    settings = Bootstrap(draws=999)
    real = resample(*pair(120, gain=0.008), settings, 0)
    bound, point = pair(120, seed=1)
    bound[12:] = point[12:] = 0
    seldom = resample(bound, point, settings, 0)
    assert np.mean(seldom.null > real.statistic) > 0.05
    assert adjusted_p_values([real, seldom])[0] <= 2.1 * real.test().p_value < 0.05


def test_a_pair_tried_twice_costs_nothing_and_an_unrelated_one_does():
    one, twin, other = (resample(*pair(seed=s), SETTINGS, 0) for s in (0, 0, 1))
    assert list(adjusted_p_values([one, twin])) == [one.test().p_value] * 2
    assert adjusted_p_values([one, other]).min() > min(one.test().p_value, other.test().p_value)


def test_size_and_power_on_fat_tailed_autocorrelated_returns():
    # Three standard errors either side of 5%.
    assert 0.029 < rejection_rate(World(), months=120, gap=0, runs=1000, draws=99) < 0.071
    assert rejection_rate(World(), months=300, gap=0.4, runs=100, draws=99) > 0.8


def test_the_adjustment_holds_the_error_over_thirty_pairs():
    unadjusted, adjusted = family_error(World(), months=120, runs=100, draws=99)
    assert unadjusted > 0.5
    assert adjusted < 0.115
