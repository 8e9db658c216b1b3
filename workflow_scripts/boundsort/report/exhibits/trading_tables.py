"""The tables that answer a referee: can it be traded?"""

import pandas as pd

from boundsort.report.declare import Need, Section
from boundsort.report.exhibits.reality_tables import GAP_COLUMNS, GAP_NOTE
from boundsort.report.formats.table_layout import (
    GAP,
    GAP_TEST,
    MODEL,
    MONTHS,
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
from boundsort.study.settings import Study, level_name

EXTRACT = 10  # holdings shown from each side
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
