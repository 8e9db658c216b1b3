"""Real panels against a plain pandas version."""

import numpy as np
import pandas as pd
import pytest

from boundsort.data.build import read_study_data
from tests.data.builders import table_study


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "id"), [("us_stocks_monthly", "ticker"), ("french_portfolios_monthly", "asset")]
)
def test_the_panel_equals_a_merge_and_a_grouped_rank(real_data, name, id):
    path = real_data / f"{name}.parquet"
    panel, _, summary = read_study_data(table_study(path, {"columns": {"id": id}}))

    raw = pd.read_parquet(path).sort_values(["date", id])
    month = pd.to_datetime(raw.date).dt.to_period("M")
    earned = raw.set_index([id, month]).ret.reindex(pd.MultiIndex.from_arrays([raw[id], month + 1]))
    by_month = raw[panel.feature_names].replace([np.inf, -np.inf], np.nan).groupby(month)
    ranks = (2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1).fillna(0)
    assert panel.ids[panel.stock].tolist() == raw[id].tolist()
    np.testing.assert_equal(panel.realized, earned.to_numpy(float))
    np.testing.assert_allclose(panel.features, ranks, atol=1e-7)
    assert summary.warnings[0].startswith("Survivorship")
