"""The tables that answer a referee: is the gain real, what is its source, and can it be traded?"""

import pandas as pd

from boundsort.report.declare import Need, Section
from boundsort.report.exhibits.paper_tables import PLACEBO_NOTE, PLACEBO_P, PLACEBO_RANGE
from boundsort.report.formats.table_layout import (
    GAP,
    GAP_TEST,
    MODEL,
    MONTHS,
    OVERLAP,
    RETURN,
    SHARPE,
    SORT,
    VOLATILITY,
    Column,
    Table,
    label,
    percent,
    side_by_side,
    whole,
)
from boundsort.report.text import wording
from boundsort.study.settings import Study, level_name

EXTRACT = 10  # holdings shown from each side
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
VARIANTS = {
    "study": "The study's own settings",
    "equal_weights": "Equal weights",
    "value_weights": "Value weights",
    "capped_value_weights": "Value weights, capped at the 80th percentile",
    "nyse_breakpoints": "NYSE breakpoints",
    "nyse_value_weights": "NYSE breakpoints and value weights",
    "min_price_5": "Prices of 5 or more",
    "no_microcaps": "Above the 20th percentile of market cap",
    "jkp": "JKP's: cut on stocks above micro size, with capped value weights",
}
ALPHA_KEYS = ["factor_model", "model", "sort"]
TOO_SHORT = "There are too few test months to choose a bound from earlier ones."


def _years_by_sort(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    years = frame.groupby(["model", "sort"], sort=False)["year"].agg(wording.year_runs)
    return years.reset_index()


def _first_model(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    rows = frame[frame["sort"] == level_name(study.headline_level)]
    return rows[rows["model"].isin(rows["model"].head(1))]


def _largest_orders(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    rows = _first_model(frame, study)
    buy, sell = rows[rows["trade"] > 0], rows[rows["trade"] < 0]
    return pd.concat([buy.nlargest(EXTRACT, "trade"), sell.nsmallest(EXTRACT, "trade")])


def _largest_positions(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    rows = _first_model(frame, study)
    long = rows.sort_values(["net_weight", "upper"], ascending=False).head(EXTRACT)
    short = rows.sort_values(["net_weight", "lower"]).head(EXTRACT)
    return pd.concat([long[long["net_weight"] > 0], short[short["net_weight"] < 0]])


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
    Table(
        "net_sharpe_gaps",
        Section.TRADING,
        1,
        "The gap after costs",
        "The same test on returns net of costs. A gap can be positive where both sorts lose money.",
        GAP_NOTE + " All are after costs. {costs}",
        GAP_COLUMNS,
    ),
    Table(
        "break_even",
        Section.TRADING,
        2,
        "Break-even trading costs",
        "A strategy pays only if trading costs less than this. A negative figure means that it "
        "loses before any cost.",
        "{sample} {portfolios} Traded is the mean monthly sum of absolute changes in weights. "
        "Break-even is the mean return over that, in basis points per unit traded. {benchmark} "
        "{dash}",
        (
            MODEL,
            SORT,
            Column("long_short_traded", "Long-short\ntraded"),
            whole("long_short_break_even_bps", "Long-short\nbreak-even"),
            Column("long_only_traded", "Long-only\ntraded"),
            whole("long_only_break_even_bps", "Long-only\nbreak-even"),
        ),
        reshape=lambda frame, study: side_by_side(frame, ["model", "sort"], "strategy"),
    ),
    Table(
        "robustness",
        Section.TRADING,
        3,
        "Other weights and universes",
        "A result that fades under value weights or a screen rests on small stocks, which cost "
        "most to trade.",
        "{sample} {sharpe} Bound is the {level} bound, and the gap is its Sharpe ratio less the "
        "point sort's, before costs. Weights and screens use values at the end of the month "
        "before. {bootstrap} They are not adjusted for the number of tests. Net is after costs. "
        "{costs} Excluded counts stock-months picked but left out for want of a market cap. {ties} "
        "{dash}",
        (
            MODEL,
            Column("point_sharpe", "Point"),
            Column("sharpe", "Bound"),
            *GAP_TEST,
            Column("net_point_sharpe", "Net\npoint"),
            Column("net_sharpe", "Net\nbound"),
            whole("excluded", "Excluded"),
        ),
        panel=lambda row: VARIANTS.get(row["variant"], row["variant"]),
        needs=Need(
            lambda _, summary: set(summary.attributes) - {"spread"},
            "Give the panel a market cap, a price or an exchange (in a table: panel.columns).",
        ),
    ),
    Table(
        "subperiods",
        Section.TRADING,
        4,
        "Subperiods",
        "A gap that changes sign between periods is weak evidence, however large its average.",
        "{sample} {portfolios} {annual} {sharpe} The gap is a bound's less the point sort's, "
        "before costs, and is not tested. Net is after costs. {costs} {dash}",
        (MODEL, SORT, MONTHS, RETURN, VOLATILITY, SHARPE, Column("net_sharpe", "Net\nSharpe"), GAP),
        panel=lambda row: row["period"],
    ),
    Table(
        "holdings",
        Section.TRADING,
        5,
        "Holdings for the last month forecast: an extract",
        "The first model's largest positions under the {level} bound. The CSV file has every "
        "position of every model and sort.",
        f"At most {EXTRACT} positions on each side. {{portfolios}} Forecasts and bounds are excess "
        "returns in percent a month. Weights are percent of one leg's capital.",
        (
            label("id", "Stock"),
            percent("forecast", "Forecast"),
            percent("lower", "Lower"),
            percent("upper", "Upper"),
            percent("long_weight", "Long\nweight"),
            percent("short_weight", "Short\nweight"),
            percent("net_weight", "Net\nweight"),
        ),
        reshape=_largest_positions,
        panel=lambda row: (
            f"{row['model']}, {'long' if row['net_weight'] > 0 else 'short'} in {row['month']}"
        ),
        when_empty="The headline bound has no net position in the last month.",
        names_stocks=True,
    ),
    Table(
        "trades",
        Section.TRADING,
        6,
        "Orders for the last month forecast: an extract",
        "The first model's largest orders under the {level} bound. The CSV file has every order of "
        "every model and sort.",
        f"At most {EXTRACT} orders on each side. {{portfolios}} Weights are percent of one leg's "
        "capital. Drifted is what the month before left in the stock.",
        (
            label("id", "Stock"),
            percent("drifted_weight", "Drifted\nweight"),
            percent("net_weight", "Net\nweight"),
            percent("trade", "Trade"),
        ),
        reshape=_largest_orders,
        panel=lambda row: (
            f"{row['model']}, to {'buy' if row['trade'] > 0 else 'sell'} for {row['month']}"
        ),
        when_empty="The headline bound has no order for the last month.",
        names_stocks=True,
    ),
]
