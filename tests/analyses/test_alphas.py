from dataclasses import replace

import pytest
import statsmodels.api as sm

from boundsort.analyses.referee.alphas import alphas
from tests.analyses.builders import make_backtest, make_series, make_study


def test_alphas_and_loadings_are_statsmodels():
    backtest, study = make_backtest(), make_study(models="enet", newey_west_lags=3)
    own = backtest.market.ff5[["CMA", "SMB"]].rename(columns={"CMA": "alpha"})[:-20]
    series = make_series([backtest], study)
    table = alphas(series, replace(backtest.market, factor_models={"own": own}), study)
    assert len(table) == 4 * 2 * 3
    row = table.query("sort == 'q5' and costs == 'net' and factor_model == 'own'").iloc[0]
    both = series.query("sort == 'q5'").set_index("month").join(own, how="inner")
    fit = sm.OLS(both.long_short_net, sm.add_constant(both[list(own)])).fit(
        cov_type="HAC", cov_kwds={"maxlags": 3}
    )
    assert row[["alpha", "beta_alpha", "beta_SMB"]].tolist() == pytest.approx(fit.params.tolist())
    assert (row.t_stat, row.months) == (pytest.approx(fit.tvalues["const"]), len(both))
