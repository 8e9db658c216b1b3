import numpy as np
import pytest

from boundsort.data.panel import Panel
from boundsort.portfolios.universe import make_universe
from boundsort.study.settings import Portfolio


@pytest.mark.parametrize("seed", range(5))
def test_a_stock_is_followed_into_the_next_calendar_month_and_no_further(seed):
    rng = np.random.default_rng(seed)
    listed = (rng.random((20, 8)) < 0.6) & (rng.random((20, 1)) < 0.8)  # some months are empty
    month, stock = np.nonzero(listed)
    panel = Panel(np.arange(8), stock, month, np.zeros(len(stock)), np.empty((len(stock), 0)), [])
    universe = make_universe(panel, np.arange(len(stock)), Portfolio(), range(20))
    rows = {key: row for row, key in enumerate(zip(month, stock, strict=True))}
    assert universe.previous.tolist() == [rows.get((m - 1, s), -1) for m, s in rows]
    assert universe.leaves.tolist() == [(m + 1, s) not in rows for m, s in rows]
