"""Where each analysis lives, and what it reads. The rules read this: it imports none of them."""

from typing import NamedTuple


class PerModel(NamedTuple):
    """A function `name(backtest, study)` that returns one model's rows."""

    module: str
    all_levels: bool = False  # else it is given the headline level's half-widths alone
    pools: bool = False  # whether it reads them


class Across(NamedTuple):
    """A function `name(source, ...)` that returns a table of all models."""

    module: str
    source: str  # `series`, `fits`, or a name in PER_MODEL


PER_MODEL = {
    "monthly_loss": PerModel("forecast_quality"),
    "forecast_quality": PerModel("forecast_quality"),
    "decile_returns": PerModel("forecast_quality"),
    "coverage": PerModel("diagnostics", all_levels=True),
    "pool_sizes": PerModel("diagnostics"),
    "rank_changes": PerModel("rank_changes"),
    "placebo_draws": PerModel("placebos"),
    "bound_width": PerModel("bound_width", all_levels=True, pools=True),
    "controls": PerModel("controls", pools=True),
    "leg_contents": PerModel("leg_contents"),
    "robustness": PerModel("robustness"),
    "holdings": PerModel("holdings", all_levels=True),
}

# A table that is not listed here is the rows of the PER_MODEL analysis of its name.
ACROSS = {
    "performance": Across("performance", "series"),
    "baseline": Across("performance", "series"),
    "levels": Across("performance", "series"),
    "subperiods": Across("tradability", "series"),
    "break_even": Across("tradability", "series"),
    "sharpe_gaps": Across("gaps", "series"),
    "net_sharpe_gaps": Across("gaps", "series"),
    "spanning": Across("spanning", "series"),
    "chosen_level": Across("chosen_level", "series"),
    "chosen_level_by_year": Across("chosen_level", "series"),
    "hyperparameters": Across("diagnostics", "fits"),
    "constant_fits": Across("diagnostics", "fits"),
    "diebold_mariano": Across("forecast_quality", "monthly_loss"),
    "placebo": Across("placebos", "placebo_draws"),
    "placebo_differences": Across("placebos", "placebo_draws"),
    "volatility_placebo": Across("placebos", "placebo_draws"),
}
