"""Say where tied forecasts swelled a leg, so that a gap compares unlike portfolios."""

import pandas as pd

from boundsort.report.context import Context
from boundsort.report.text.wording import DAGGER, listed, percent


def tied_models(context: Context) -> pd.DataFrame:
    """By model, the row of `leg_sizes` for its most tied sort, if it has any."""
    sizes = context.table("leg_sizes")
    most = sizes.loc[sizes.groupby("model", sort=False)["tied_months"].idxmax()]
    return most[most["tied_months"] > 0].set_index("model")


def marked(models: pd.Series, context: Context) -> pd.Series:
    return models.mask(models.isin(tied_models(context).index), models + DAGGER)


def what_was_held(context: Context) -> str:
    cases = [
        f"{model} in {row['tied_months']} of {row['months']} months (up to "
        f"{percent(row['largest_share'], 0)} of the stocks)"
        for model, row in tied_models(context).iterrows()
    ]
    if not cases:
        return ""
    return (
        "Stocks tied at the cut share its last places, which made a leg over 1.5 times its bin "
        f"for {listed(cases)}. Gaps between those models' sorts compare unlike portfolios."
    )


def unlike(context: Context, models: pd.Series) -> str:
    """For a sentence that quotes these models' gaps."""
    tied = [model for model in tied_models(context).index if model in set(models)]
    if not tied:
        return ""
    return f"For {listed(tied)}, tied forecasts make the two portfolios unlike in size."
