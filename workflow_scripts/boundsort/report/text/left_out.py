"""The parts of exhibits that a study lacks the input for."""

from boundsort.report.context import Context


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
        if set(summary.attributes) - {"spread"} and attribute not in summary.attributes:
            parts[variants] = f"Give the panel {column}."
    if len(study.models) < 2:
        parts["The rule agreed"] = "It needs two fitted models. List another under models."
    if study.outside_forecasts:
        parts["The rules stable and precise for outside forecasts"] = (
            "They rest on fold fits, which only a fitted model has."
        )
        parts["The normal, seasoned and forward controls for outside forecasts"] = (
            "They are set against pools from fold fits, which only a fitted model has."
        )
    return parts
