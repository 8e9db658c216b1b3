"""The tables that the paper has."""

import pandas as pd

from boundsort.report.declare import Need, Section
from boundsort.report.formats.table_layout import (
    MODEL,
    OVERLAP,
    P_VALUE,
    RETURN,
    SHARPE,
    SORT,
    T_STAT,
    VOLATILITY,
    Column,
    Table,
    label,
    percent,
    side_by_side,
)
from boundsort.report.text import wording
from boundsort.study.settings import Study

PANELS = {
    ("long_short", "gross"): "Panel A: long-short",
    ("long_only", "gross"): "Panel B: long-only, against the benchmark",
    ("long_short", "net"): "Panel C: long-short, after costs",
    ("long_only", "net"): "Panel D: long-only, against the benchmark, after costs",
}
STATISTICS = (
    RETURN,
    VOLATILITY,
    SHARPE,
    T_STAT,
    percent("ff3_alpha", "FF3\nalpha", optional=True),
    Column("ff3_t", "FF3\nt", optional=True),
    percent("ff5_alpha", "FF5\nalpha", optional=True),
    Column("ff5_t", "FF5\nt", optional=True),
    percent("max_drawdown", "Max.\nfall (%)", 1),
)
STATISTICS_NOTE = (
    "{sample} {portfolios} {annual} {alphas} {lags} {benchmark} {costs} "
    "Max. fall is the largest drawdown of the compounded series. {dash}"
)
DIFFERENCE = label(
    "difference", "Difference", lambda text: text.title().replace(" - ", f"\n{wording.MINUS} ")
)
PLACEBO_RANGE = (
    Column("low", "5th\npercentile"),
    Column("high", "95th\npercentile"),
    P_VALUE,
    Column("net_sharpe", "After\nspreads", optional=True),
)
PLACEBO_NOTE = (
    "{sample} {portfolios} {sharpe} They are before costs, for the {level} bound. A shuffle's "
    "figure is the mean of {draws}."
)
PLACEBO_P = " p is (1 + draws at or above the actual) / (1 + draws). {dash}"


def _regression(case: str, header: str) -> tuple[Column, Column]:
    return percent(f"{case}_coefficient", header), Column(f"{case}_t_stat", "t")


def _panel(row: pd.Series) -> str:
    return PANELS[row["strategy"], row["costs"]]


def _in_panel_order(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    return frame.assign(panel=frame.apply(_panel, axis=1)).sort_values("panel", kind="stable")


EXHIBITS = [
    Table(
        "baseline",
        Section.PAPER,
        3,
        "Portfolios sorted on the point forecast",
        "This is what the bounds have to beat: each model's usual sort, before and after costs.",
        STATISTICS_NOTE,
        (MODEL, *STATISTICS),
        reshape=_in_panel_order,
        panel=_panel,
    ),
    Table(
        "performance",
        Section.DIAGNOSTICS,
        8,
        "Every portfolio's performance",
        "The baseline's four panels, for the point sort and for every bound.",
        STATISTICS_NOTE,
        (MODEL, SORT, *STATISTICS),
        reshape=_in_panel_order,
        panel=_panel,
    ),
    Table(
        "levels",
        Section.PAPER,
        4,
        "The point sort against the bounds",
        "Read down each model. The Sharpe ratio rises where the bounds cut volatility by a larger "
        "share than return. Overlap alone cuts both, as stocks in both legs net out.",
        "{sample} {portfolios} Portfolios are long-short, with no benchmark. A bound buys the "
        "highest upper bounds and sells the lowest lower bounds. {annual} {lags} Net is after "
        "costs. {costs} Traded is the mean monthly sum of absolute changes in net weights. "
        "Overlap is the mean share of a leg that is also in the other. {dash}",
        (
            MODEL,
            SORT,
            percent("gross_annual_return", RETURN.header),
            percent("gross_annual_volatility", VOLATILITY.header),
            Column("gross_sharpe", "Sharpe"),
            Column("gross_t_stat", "t"),
            percent("net_annual_return", "Net\nreturn"),
            Column("net_sharpe", "Net\nSharpe"),
            Column("net_t_stat", "Net\nt"),
            Column("gross_traded", "Traded"),
            percent("gross_overlap", OVERLAP.header, 1),
        ),
        reshape=lambda frame, study: side_by_side(frame, ["model", "sort"], "costs"),
    ),
    Table(
        "bound_width",
        Section.PAPER,
        9,
        "Performance by the width of the bounds",
        "The paper expects the Sharpe ratio to peak at a narrow bound. The best one here is picked "
        "with hindsight.",
        "{sample} {portfolios} {annual} {sharpe} All are before costs. A bound of 0% is the point "
        "sort. {dash}",
        (MODEL, label("level", "Bound", wording.level_label), RETURN, VOLATILITY, SHARPE, OVERLAP),
    ),
    Table(
        "rank_changes",
        Section.PAPER,
        10,
        "Changes in rank under the bounds",
        "A positive coefficient means that the bound moves stocks with more of that "
        "characteristic toward the leg.",
        "{sample} {index} The dependent variable is a stock's rank under the {level} bound less "
        "its rank under the forecast, in percentile points. Characteristics are ranked to [-1, 1]: "
        "{regressors}. INDEX is the volatility index at the end of the month before, standardised. "
        "Each regression is on the stocks held in that leg, or on all. Least squares, with errors "
        "clustered by stock and by month, so no lags. Over all stocks CONST and INDEX are zero by "
        "construction and have no t. {dash}",
        (
            label("term", "Term", lambda term: term.upper().replace(":", wording.TIMES)),
            *_regression("long_held", "Long leg:\nheld"),
            *_regression("short_held", "Short leg:\nheld"),
            *_regression("long_all", "Long leg:\nall"),
            *_regression("short_all", "Short leg:\nall"),
        ),
        reshape=lambda frame, study: side_by_side(
            frame.assign(case=frame["leg"] + "_" + frame["sample"]), ["model", "term"], "case"
        ),
        panel=lambda row: row["model"],
        needs=Need(
            lambda _, summary: "volatility_index" in summary.spans,
            "Set volatility_index to a file of VXO or VIX.",
        ),
    ),
    Table(
        "placebo",
        Section.PAPER,
        11,
        "Placebos with shuffled half-widths",
        "If it matters which stock has which width, the stock shuffle falls below no shuffle. "
        "These are descriptive: time and all move later widths into the past.",
        PLACEBO_NOTE + " Time permutes widths among a stock's own months, stock among a month's "
        "stocks, and all among all stock-months." + PLACEBO_P,
        (MODEL, label("shuffle", "Shuffle", wording.SHUFFLES), SHARPE, *PLACEBO_RANGE),
    ),
    Table(
        "placebo_differences",
        Section.PAPER,
        12,
        "Differences between the placebos",
        "The four steps add up to the gap between the bound and the point sort. The paper finds "
        "the first two positive and the last two near zero.",
        PLACEBO_NOTE + " Each column is a difference between two of them. {dash}",
        (MODEL, DIFFERENCE, Column("value", "Value")),
        across=DIFFERENCE,
    ),
]
