"""The tables that answer a referee: where does the difference come from?"""

from boundsort.report.declare import Need, Section
from boundsort.report.exhibits.paper_tables import PLACEBO_NOTE, PLACEBO_P, PLACEBO_RANGE
from boundsort.report.formats.table_layout import (
    GAP_TEST,
    MODEL,
    MONTHS,
    OVERLAP,
    SORT,
    Column,
    Table,
    label,
    percent,
    side_by_side,
    whole,
)
from boundsort.report.text import wording

ALPHA_KEYS = ["factor_model", "model", "sort"]

EXHIBITS = [
    Table(
        "alphas",
        Section.SOURCE,
        5,
        "Alphas on each factor model",
        "An alpha is the return that those factors leave unexplained. The CSV file has the "
        "loadings.",
        "{sample} {portfolios} Alphas of the long-short return are percent a month. {lags} Net is "
        "after costs. {costs} {factor_models} {dash}",
        (
            MODEL,
            SORT,
            percent("gross_alpha", "Alpha"),
            Column("gross_t_stat", "t"),
            percent("net_alpha", "Net\nalpha"),
            Column("net_t_stat", "Net\nt"),
            whole("gross_months", "Months"),
        ),
        reshape=lambda frame, study: side_by_side(
            frame[[*ALPHA_KEYS, "costs", "alpha", "t_stat", "months"]], ALPHA_KEYS, "costs"
        ),
        panel=lambda row: row["factor_model"],
        needs=Need(
            lambda _, summary: summary.factor_models or {"ff3", "ff5"} & summary.spans.keys(),
            "Name factors, or any table of them under factor_models.",
        ),
    ),
    Table(
        "controls",
        Section.SOURCE,
        1,
        "Other widths in place of the paper's",
        "A gap near zero means that the control does about as well as the paper's rule, so the "
        "ingredient that it removes is not shown to matter.",
        "{sample} {portfolios} {sharpe} All but the last are before costs. {costs} They are for "
        "the {level} bound, over the "
        "months that the control has. The gap is the control's less the paper's rule's. Normal: a "
        "normal quantile times the pool's root mean square. Seasoned: pools under 60 count as "
        "empty. No model: absolute returns in place of residuals. Volatility: trailing 36-month "
        "volatility. Forward: earlier test errors only. Cautious: buy the highest lower bound and "
        "sell the lowest upper. {bootstrap} They are not adjusted for the number of tests. {dash}",
        (
            MODEL,
            label("control", "Control", wording.plain),
            MONTHS,
            OVERLAP._replace(header="Over-\nlap (%)"),
            Column("sharpe", "Control\nSharpe"),
            Column("paper_sharpe", "Paper's\nrule"),
            *GAP_TEST,
            Column("net_sharpe", "Net\nSharpe"),
        ),
    ),
    Table(
        "volatility_placebo",
        Section.SOURCE,
        2,
        "A placebo among stocks of similar volatility",
        "This shuffle keeps the link between width and volatility and breaks the rest. If the "
        "actual value is inside its range, nothing beyond volatility is shown.",
        PLACEBO_NOTE + PLACEBO_P,
        (
            MODEL,
            Column("actual", "Actual\nSharpe"),
            Column("sharpe", "Shuffled\nSharpe"),
            *PLACEBO_RANGE,
        ),
    ),
    Table(
        "leg_contents",
        Section.SOURCE,
        3,
        "Contents of the legs",
        "Compare the stocks that the bound adds with those that it drops. Netted stocks are in "
        "both legs, and cancel.",
        "{sample} {portfolios} The {level} bound's legs are set against the point sort's. Share is "
        "of the leg's weight: kept, added and netted make up the bound's leg, and dropped is part "
        "of the point sort's. Size is the percentile in the month, by market cap or else SIZE. "
        "Volatility is "
        "trailing, in percent a year. Pool is the number of past errors. {dash}",
        (
            MODEL,
            label("leg", "Leg", wording.plain),
            label("group", "Stocks", wording.plain),
            percent("share", "Share\n(%)", 1),
            whole("size_percentile", "Size\npercentile")._replace(optional=True),
            percent("volatility", "Vol.\n(%)", 1),
            whole("pool_size", "Pool"),
        ),
    ),
    Table(
        "leg_sizes",
        Section.SOURCE,
        4,
        "Breadth of the legs",
        "Where forecasts tie at the cut, all the tied stocks are held in part. The bounds break "
        "such ties, so the two sorts then differ in breadth as well as in choice.",
        "{sample} {portfolios} Stocks is the mean number sorted. Long and short are the mean "
        "shares of them that each leg held, and largest is the most that either held in a month. "
        "In a tied month, ties made a leg over 1.5 times its bin. {dash}",
        (
            MODEL,
            SORT,
            whole("stocks", "Stocks"),
            percent("long_share", "Long\n(%)", 1),
            percent("short_share", "Short\n(%)", 1),
            percent("largest_share", "Largest\n(%)", 1),
            whole("tied_months", "Tied\nmonths"),
            MONTHS,
        ),
    ),
    Table(
        "legs",
        Section.SOURCE,
        2.3,
        "Each leg alone",
        "The short leg's return is that of the stocks sold, so a lower one is better.",
        "{sample} {portfolios} Excess returns before costs. {annual} {lags} Share is the mean "
        "percentage of the month's stocks that the leg held. {dash}",
        (
            MODEL,
            SORT,
            *(
                column
                for leg in ("long", "short")
                for column in (
                    percent(f"{leg}_annual_return", f"{leg.title()}:\nreturn"),
                    percent(f"{leg}_annual_volatility", "Vol."),
                    Column(f"{leg}_t_stat", "t"),
                    percent(f"{leg}_share", "Share", 1),
                )
            ),
        ),
        reshape=lambda frame, study: side_by_side(frame, ["model", "sort"], "leg"),
    ),
    Table(
        "double_sort",
        Section.SOURCE,
        2.6,
        "Returns by forecast and by width",
        "The paper's rule pays if wide bands earn more among high forecasts, and less among low.",
        "{sample} Mean excess returns in percent a month, equally weighted. Stocks are cut into "
        "fifths by forecast, with 1 the lowest, and each fifth into thirds by the {level} "
        "half-width. {lags} {dash}",
        (
            MODEL,
            label("forecast_fifth", "Forecast"),
            *(
                percent(f"{third}_realized", third.title())
                for third in ("narrow", "middle", "wide")
            ),
            percent("wide_less_narrow_realized", "Wide less\nnarrow"),
            Column("wide_less_narrow_t_stat", "t"),
        ),
        reshape=lambda frame, study: side_by_side(
            frame, ["model", "forecast_fifth"], "width_third"
        ),
    ),
]
