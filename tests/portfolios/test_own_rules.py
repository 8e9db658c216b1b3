"""A user's own rule, and the rivals, through the API."""

import numpy as np
import pandas as pd
import pytest

from boundsort import api
from boundsort.analyses.tools.sorts import run_sort
from boundsort.errors import InputError
from boundsort.months import month_ends
from boundsort.portfolios.sorts import RIVALS
from boundsort.study.settings import Portfolio
from tests.analyses.builders import make_backtest

BACKTEST = make_backtest()
STOCKS = pd.DataFrame(
    {
        "id": BACKTEST.panel.ids[BACKTEST.stock],
        "month": month_ends(BACKTEST.month),
        "forecast": BACKTEST.forecast,
        "half_width": BACKTEST.half_widths[0.05],
        "realized": BACKTEST.realized,
        **{n: getattr(BACKTEST.panel, n)[BACKTEST.rows] for n in ("market_cap", "price", "spread")},
        **BACKTEST.measures,
    }
).sample(frac=1, random_state=0)
SETTINGS = {"bins": 5, "hold_bins": 2, "min_price": 5, "costs": "spread"}


@pytest.mark.parametrize("rival", RIVALS, ids=lambda rival: rival.name)
def test_the_api_has_each_rival(rival):
    market = pd.DataFrame({"rf": BACKTEST.market.rf, "benchmark": BACKTEST.market.benchmark})
    market["month"] = month_ends(market.index.to_numpy())
    ours = api.sort(STOCKS, rival.name, market, **SETTINGS).series
    expected = run_sort(BACKTEST, Portfolio(**SETTINGS), rival).series
    np.testing.assert_allclose(ours.long_short_net, expected.long_short_net)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda score, frame: score,
        lambda score, frame: score.to_numpy(),
        lambda score, frame: score.tolist(),
        lambda score, frame: score.sort_values(),
        lambda score, frame: score.set_axis(frame.id).sort_values(),
    ],
)
def test_a_rule_of_ones_own_equals_the_rival_that_it_restates(shaped):
    def precise(frame):
        assert "realized" not in frame
        assert list(frame)[:4] == ["id", "forecast", "half_width", "volatility"]
        frame["forecast"] -= frame.forecast.mean()  # its own copy
        floor = frame.fold_dispersion.quantile(0.05)
        score = shaped(frame.forecast / frame.fold_dispersion.clip(lower=floor), frame)
        return score, score

    ours, theirs = (api.sort(STOCKS, rule, **SETTINGS).positions for rule in (precise, "precise"))
    pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (lambda f: f.forecast, "must return the long and the short scores"),
        (lambda f: None, "It returned one NoneType"),
        (
            lambda f: (f.forecast[1:], f.forecast),
            r"long scores .* the shape \(\d+,\), for \d+ stocks",
        ),
        (lambda f: (f.forecast, 0), r"short scores .* the shape \(\)"),
        (lambda f: (f.id, f.id), "not all numbers"),
        (lambda f: (f.volatility, f.forecast), "missing for .* Those have no volatility"),
        (lambda f: f["realized"], r"KeyError\('realized'\).* has the columns id, forecast"),
    ],
)
def test_a_rule_that_goes_wrong_gets_a_plain_error(rule, words):
    with pytest.raises(InputError, match=words):
        api.sort(STOCKS, rule)


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (STOCKS.drop(columns="fold_dispersion"), {"rule": "stable"}, "fold_dispersion"),
        (STOCKS.eval("spread = spread * 100"), {"costs": "spread"}, "20 basis points is 0.002"),
        (STOCKS.drop(columns="spread"), {"costs": "spread"}, "spread"),
        (STOCKS, {"bins": 3, "hold_bins": 4}, "`hold_bins` is 4, of only 3"),
    ],
)
def test_bad_input(frame, options, words):
    with pytest.raises(InputError, match=words):
        api.sort(frame, **options)
