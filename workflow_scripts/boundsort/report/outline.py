"""The order of the page, and each figure's title and line on how to read it."""

from typing import NamedTuple

from boundsort.report.context import Context


class Caption(NamedTuple):
    title: str
    reading: str  # takes the fields of `notes.fill`


CAPTIONS = {
    "sharpe_gaps": Caption(
        "Every model's gap to the point sort",
        "Right of the line, the bounds have the higher long-short Sharpe ratio before costs. Each "
        "interval is for one gap alone. A filled mark is significant after allowing for all.",
    ),
    "bands": Caption(
        "One stock's forecasts and bands",
        "The long leg ranks stocks on the top of a band, and the short leg on its bottom. Bands "
        "are narrow by design. The stock's last five test years at most are drawn; example_stock "
        "names another.",
    ),
    "windows": Caption(
        "Windows and folds",
        "The point fit gives the forecasts, and the folds' calibration blocks give the errors "
        "behind the bounds. A fold may train on months after its block, but not on the test year.",
    ),
    "wealth": Caption(
        "Wealth, scaled to end together",
        "As in the paper, the orange path is multiplied by a constant so that both end level. That "
        "shows smoothness only: it is not leverage, and it hides any difference in return.",
    ),
    "wealth_equal_volatility": Caption(
        "Wealth at equal volatility",
        "Here the {level} portfolio's returns are levered to the point sort's volatility, measured "
        "afterwards. The path that ends higher earned more for the same risk, before costs.",
    ),
    "bound_width": Caption(
        "Return, volatility and Sharpe ratio against width",
        "Level 0 is the point sort. The paper expects volatility to fall faster than return at "
        "first, so that the Sharpe ratio has a peak.",
    ),
    "placebo": Caption(
        "The placebos' distributions",
        "Each grey histogram is {draws} of the {level} widths. An orange line to the right of one "
        "means that the actual widths did better than that shuffle.",
    ),
}

# Each section's exhibits, by their path under the results folder.
SECTIONS = {
    "The paper's exhibits": [
        "figures/bands",
        "figures/windows",
        "tables/baseline",
        "tables/levels",
        "published",
        "figures/wealth",
        "figures/wealth_equal_volatility",
        "figures/bound_width",
        "tables/bound_width",
        "tables/rank_changes",
        "tables/placebo",
        "tables/placebo_differences",
        "figures/placebo",
    ],
    "Is it real?": [
        "tables/sharpe_gaps",
        "tables/spanning",
        "tables/chosen_level",
        "tables/chosen_level_by_year",
    ],
    "Where does it come from?": [
        "tables/controls",
        "tables/volatility_placebo",
        "tables/leg_contents",
    ],
    "Can it be traded?": [
        "tables/net_sharpe_gaps",
        "tables/break_even",
        "tables/robustness",
        "tables/subperiods",
        "tables/holdings",
    ],
    "Diagnostics": [
        "tables/forecast_quality",
        "tables/diebold_mariano",
        "tables/decile_returns",
        "tables/coverage",
        "tables/pool_sizes",
        "tables/hyperparameters",
        "tables/constant_fits",
        "tables/performance",
    ],
}


def parts_left_out(context: Context) -> dict[str, str]:
    """What is missing from exhibits that are shown, and what would bring it in."""
    study, summary = context.study, context.summary
    parts = {
        f"{name.upper()} alphas": f"Name French's {size}-factor file under factors.{name}."
        for name, size in (("ff3", "three"), ("ff5", "five"))
        if name not in summary.spans
    }
    unnamed = [term for term in ("size", "beme", "op", "inv") if term not in summary.regressors]
    if unnamed and "volatility_index" in summary.spans:
        terms = ", ".join(unnamed).upper()
        parts[f"{terms} in the rank changes"] = "Name the panel's columns under rank_changes."
    for attribute, (variants, column) in {
        "market_cap": ("Value weights and the size screen", "a market cap"),
        "nyse": ("NYSE breakpoints", "an exchange"),
        "price": ("The price screen", "an unadjusted price"),
    }.items():
        if summary.attributes and attribute not in summary.attributes:
            parts[variants] = f"Give the panel {column}."
    if study.outside_forecasts:
        parts["The normal, seasoned and forward controls for outside forecasts"] = (
            "They are set against pools from fold fits, which only a fitted model has."
        )
    return parts
