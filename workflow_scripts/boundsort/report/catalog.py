"""The exhibits by name, and those that a study cannot have. The rules read this: keep it light."""

from boundsort.data.summary import Summary
from boundsort.study.settings import Study

TABLES = [
    "performance",
    "baseline",
    "levels",
    "bound_width",
    "rank_changes",
    "placebo",
    "placebo_differences",
    "sharpe_gaps",
    "spanning",
    "chosen_level",
    "chosen_level_by_year",
    "controls",
    "volatility_placebo",
    "leg_contents",
    "net_sharpe_gaps",
    "break_even",
    "robustness",
    "subperiods",
    "holdings",
    "forecast_quality",
    "diebold_mariano",
    "decile_returns",
    "coverage",
    "pool_sizes",
    "hyperparameters",
    "constant_fits",
]

# Each figure, and all that it reads through `Context`.
FIGURES: dict[str, list[str]] = {
    "bands": ["example_bands"],
    "windows": [],
    "wealth": ["series"],
    "wealth_equal_volatility": ["series"],
    "bound_width": ["bound_width"],
    "placebo": ["placebo_draws"],
    "sharpe_gaps": ["sharpe_gaps"],
}


def left_out(study: Study, summary: Summary) -> dict[str, str]:
    """The tables and figures that this study lacks the input for, and what would bring each in."""
    remedies = {}
    if "volatility_index" not in summary.spans:
        remedies["rank_changes"] = "Set volatility_index to a file of VXO or VIX."
    if not summary.attributes:
        remedies["robustness"] = (
            "Give the panel a market cap, a price or an exchange (in a table, under panel.columns)."
        )
    if len(study.all_models) < 2:
        remedies["diebold_mariano"] = "List a second model to compare with."
    if not study.models:
        fitted = ["windows", "hyperparameters", "constant_fits"]
        remedies |= dict.fromkeys(fitted, "Nothing was fitted. List a model under models.")
    return remedies
