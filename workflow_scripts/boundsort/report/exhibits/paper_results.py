"""The figures that the paper's text gives, for setting beside a study of its years on stocks."""

import pandas as pd

from boundsort.report.context import Context
from boundsort.report.declare import Section
from boundsort.report.formats.table_layout import MODEL, SORT, Column, Table, label

YEARS = list(range(1992, 2017))
FEWEST_STOCKS = 1000  # a table with fewer ids may hold portfolios


STATISTICS = {
    "annual_return": ("Return (%)", 100),
    "annual_volatility": ("Volatility (%)", 100),
    "sharpe": ("Sharpe ratio", 1),
    "t_stat": ("t", 1),
    "ff3_alpha": ("FF3 alpha (%)", 100),
    "ff3_t": ("FF3 t", 1),
    "ff5_alpha": ("FF5 alpha (%)", 100),
    "ff5_t": ("FF5 t", 1),
}
# Liu, Luo, Wang and Zhang (arXiv 2601.00593), in the order of STATISTICS and as they write them.
PUBLISHED = {
    ("enet", "point", "long_short", "gross"): ["about 30", "", "1.66 to 1.68"],
    ("enet", "point", "long_short", "net"): ["", "", "about 1.29"],
    ("pcr", "point", "long_short", "gross"): ["", "", "1.22"],
    ("pls", "point", "long_short", "gross"): ["about 30", "", "1.66 to 1.68"],
    ("pls", "point", "long_short", "net"): ["", "", "about 1.29"],
    ("xgb", "point", "long_short", "gross"): [
        *("39.45", "18.40", "2.14", "10.38"),
        *("3.2", "9.76", "3.2", "8.31"),
    ],
    ("xgb", "point", "long_short", "net"): ["32.41", "", "1.76", "8.53"],
    ("xgb", "point", "long_only", "gross"): ["27.79", "24.36", "1.14", "5.35"],
    ("xgb", "point", "long_only", "net"): ["", "", "0.90"],
    ("nn1", "point", "long_short", "gross"): ["28.63", "", "1.48", "6.61"],
    ("nn1", "q5", "long_short", "gross"): ["19.35", "", "1.86", "8.46"],
    ("nn3", "point", "long_short", "net"): ["", "", "1.44"],
    ("nn3", "point", "long_only", "gross"): ["22.31", "", "1.03"],
}


def comparison(context: Context) -> pd.DataFrame:
    """The paper's figures that this study also has. No rows if the two are not alike."""
    holds, many = context.study.panel.holds, context.summary.stocks >= FEWEST_STOCKS
    stocks = holds == "stocks" or (holds == "anything" and many)
    if context.years != YEARS or not stocks:
        return pd.DataFrame()
    own = context.table("performance").set_index(["model", "sort", "strategy", "costs"])
    rows = []
    for (name, sort, strategy, costs), figures in PUBLISHED.items():
        key = (model := context.name(name)), sort, strategy, costs
        portfolio = f"{strategy.replace('_', '-').capitalize()}, {costs}"
        for (column, (statistic, unit)), figure in zip(STATISTICS.items(), figures, strict=False):
            if figure and key in own.index:
                rows.append((model, sort, portfolio, statistic, figure, unit * own.at[key, column]))
    return pd.DataFrame(rows, columns=[column.key for column in COMPARISON.columns])


COMPARISON = Table(
    "published",
    Section.PAPER,
    5,
    "The paper's published figures beside this study's",
    "The paper's column is quoted from its text, and was not computed here. Different stocks, "
    "characteristics and grids give different numbers.",
    "The paper: US common stocks from CRSP, 1992 to 2016, equal weights, costs of 20 basis points, "
    "and the S&P 500 as the benchmark. It reports a higher Sharpe ratio under the bounds for eight "
    "of its ten models. This study: {portfolios} {costs} {benchmark} {annual} {alphas} {lags}",
    (
        MODEL,
        SORT,
        label("portfolio", "Portfolio"),
        label("statistic", "Statistic"),
        Column("paper", "The paper's", str),
        Column("own", "This study's"),
    ),
    page_only=comparison,
)
EXHIBITS = [COMPARISON]
