"""What the variants of `sensitivity` show, and which of the choices that matter were not varied."""

import pandas as pd

from boundsort.analyses.referee.sensitivity import varied
from boundsort.analyses.tools.inference import SIGNIFICANCE
from boundsort.report.context import Context
from boundsort.report.text.wording import counted, listed, number, percent


def _gaps(context: Context) -> pd.DataFrame:
    if not context.study.sensitivity:
        return pd.DataFrame()
    return context.table("sensitivity").dropna(subset="gap")


def shares(context: Context) -> str:
    """In how many variants the bounds gain."""
    if (rows := _gaps(context)).empty:
        return ""
    gains, models = rows["gap"] > 0, rows["model"].nunique()
    variants = counted(len(rows.drop_duplicates(varied(rows))), "variant")
    cases = f"{variants} of the study" + f" and {models} models" * (models > 1)
    return (
        f"Across {cases}, the bounds gain in {percent(gains.mean(), 0)} of cases, and "
        f"significantly in {percent((gains & (rows['p_value'] <= SIGNIFICANCE)).mean(), 0)}."
    )


def spread(context: Context) -> str:
    if (rows := _gaps(context)).empty:
        return ""
    sentences = [
        f"The variants differ in {listed(varied(rows))}. Their gaps run from "
        f"{number(rows['gap'].min(), sign='+')} to {number(rows['gap'].max(), sign='+')}, and each "
        "is tested alone."
    ]
    both = context.table("sensitivity_spread").dropna(subset=["gap_deviation", "standard_error"])
    if len(both):
        sentences.append(
            f"A model's gap has a standard deviation of {number(both['gap_deviation'].mean())} "
            f"across them, beside a standard error of {number(both['standard_error'].mean())} for "
            "one gap."
        )
    return " ".join(sentences)


def _lines_to_add(context: Context) -> dict[str, str]:
    study = context.study
    if not study.models:
        return {}
    keys = [key for key, values in (study.sensitivity or {}).items() if len(values) > 1]
    folds = sorted({study.window.folds, 3 if study.window.folds > 3 else 5})
    lines = {
        "seed": f"seed: {[study.seed + step for step in range(3)]}",
        "window": f"window.folds: {folds}",
        "target": "target: [excess, demeaned]",
    }
    # Other test years are another sample, and not another way to fit.
    tried = {key.partition(".")[0] for key in keys if not key.endswith("_test_year")}
    return {name: line for name, line in lines.items() if name not in tried}


def not_varied(context: Context) -> str:
    if not (names := [f"the {name}" for name in _lines_to_add(context)]):
        return ""
    verb = "were" if len(names) > 1 else "was"
    return f"{listed(names).capitalize()} {verb} not varied, and can move the answer."


def lines_to_add(context: Context) -> str:
    """As they would stand in the study file."""
    lines = _lines_to_add(context).values()
    return "\n  ".join(["sensitivity:", *lines]) if lines else ""
