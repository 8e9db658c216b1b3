"""The tables that answer a referee: is the gain real?"""

import pandas as pd

from boundsort.report.declare import Section
from boundsort.report.formats.table_layout import (
    GAP_TEST,
    MODEL,
    MONTHS,
    SORT,
    Column,
    Table,
    label,
    percent,
    side_by_side,
)
from boundsort.report.text import wording
from boundsort.study.settings import Study

POINT_SHARPE = Column("point_sharpe", "Point\nSharpe")
GAP_COLUMNS = (
    MODEL,
    SORT._replace(header="Bound"),
    POINT_SHARPE,
    Column("sharpe", "Bound\nSharpe"),
    *GAP_TEST,
    Column("adjusted_p_value", "Adjusted\np", wording.p_value),
)
GAP_NOTE = (
    "{sample} {portfolios} {sharpe} The gap is the bound's less the point sort's. {bootstrap} "
    "Adjusted p is Romano and Wolf's step-down over all models and bounds. {dash}"
)
TOO_SHORT = "There are too few test months to choose a bound from earlier ones."


def _years_by_sort(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    years = frame.groupby(["model", "sort"], sort=False)["year"].agg(wording.year_runs)
    return years.reset_index()


EXHIBITS = [
    Table(
        "sharpe_gaps",
        Section.REALITY,
        1,
        "Tests of the gap in Sharpe ratios",
        "Go by the adjusted p, which allows for every model and bound that was tried. An interval "
        "that spans zero leaves the sign of the gap open.",
        GAP_NOTE + " All are before costs.",
        GAP_COLUMNS,
    ),
    Table(
        "spanning",
        Section.REALITY,
        2,
        "Spanning regressions",
        "A positive alpha of the bound on the point sort is a return that no multiple of the point "
        "sort delivers. The last three columns ask the reverse.",
        "{sample} {portfolios} Each long-short return, before costs, is regressed on the other, "
        "which is its benchmark. Alphas are percent a month. {lags} {dash}",
        (
            MODEL,
            SORT._replace(header="Bound"),
            percent("bound_on_point_alpha", "Bound on\npoint: alpha"),
            Column("bound_on_point_t_stat", "t"),
            Column("bound_on_point_beta", "Beta"),
            percent("point_on_bound_alpha", "Point on\nbound: alpha"),
            Column("point_on_bound_t_stat", "t"),
            Column("point_on_bound_beta", "Beta"),
        ),
        reshape=lambda frame, study: side_by_side(frame, ["model", "sort"], "direction"),
    ),
    Table(
        "chosen_level",
        Section.REALITY,
        3,
        "A bound chosen without hindsight",
        "Each year uses the sort that had done best in earlier test years, as an investor could "
        "have done.",
        "{chosen_sample} {portfolios} {sharpe} Both are before costs. "
        "{bootstrap} They are not adjusted for the number of models. {dash}",
        (MODEL, MONTHS, POINT_SHARPE, Column("sharpe", "Chosen\nSharpe"), *GAP_TEST),
        reshape=lambda frame, study: frame if frame["months"].any() else frame[:0],
        when_empty=TOO_SHORT,
    ),
    Table(
        "chosen_level_by_year",
        Section.REALITY,
        4,
        "The sort chosen for each year",
        "A choice that keeps changing is a sign that no bound is reliably best.",
        "Each choice is by the long-short Sharpe ratio of earlier test years alone, and needs 24 "
        "months of them.",
        (MODEL, SORT, label("year", "Years")),
        reshape=_years_by_sort,
        when_empty=TOO_SHORT,
    ),
]
