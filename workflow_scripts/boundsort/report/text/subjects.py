"""Name the models and levels that a sentence is about, whether there is one or many."""

import pandas as pd

from boundsort.report.text.wording import listed, sort_label


def which_models(some: pd.DataFrame, of: pd.DataFrame) -> str:
    """Name the models of `some` rows among those of a table: '2 of 10 models (pcr and xgb)'."""
    names, total = list(some["model"].unique()), of["model"].nunique()
    if not names:
        return "none of the models" if total > 1 else "none"
    if total == 1:
        return names[0]
    if len(names) == total:
        return "both models" if total == 2 else f"all {total} models"
    return f"{len(names)} of {total} models" + (f" ({listed(names)})" if len(names) <= 3 else "")


def which_cases(some: pd.DataFrame, of: pd.DataFrame) -> str:
    """Name the models, and the levels too unless those models have every level among `some`."""
    models = which_models(some, of)
    if len(some) == of["model"].isin(some["model"]).sum():
        return models
    levels = [sort_label(sort) for sort in of["sort"].unique() if sort in set(some["sort"])]
    if len(some) < len(levels) * some["model"].nunique():
        return f"{models}, with one bound or more"
    return f"{models}, with the {listed(levels)} bound{'s' if len(levels) > 1 else ''}"


def mean_of(rows: pd.DataFrame | pd.Series) -> str:
    """Words that mark a figure as an average, where there are several models."""
    return "models' mean " if len(rows) > 1 else ""
