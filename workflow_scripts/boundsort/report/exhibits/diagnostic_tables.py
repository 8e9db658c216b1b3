"""The tables that show whether the forecasts and the bounds work as they should."""

import re

import pandas as pd

from boundsort.report.declare import FITS, Need, Section
from boundsort.report.formats.table_layout import MODEL, SORT, Column, Table, label, percent, whole
from boundsort.report.text import wording
from boundsort.study.settings import Study

RIVAL = label("rival", "Rival")
DECILE = label("decile", "Decile")


def _numbered_models(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Head the columns with numbers, as names of any length would not fit."""
    number = {model: at for at, model in enumerate(frame["model"].unique(), 1)}
    # A blank for each model against itself keeps the columns in order.
    pairs = pd.MultiIndex.from_product([list(number)] * 2, names=["model", "rival"])
    frame = frame.set_index(["model", "rival"]).reindex(pairs).reset_index()
    return frame.assign(
        model=[f"({number[model]}) {model}" for model in frame["model"]],
        rival=[f"({number[rival]})" for rival in frame["rival"]],
    )


def _distinct_pools(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Fitted models have pools of the same sizes: show those once."""
    alike: dict[str, list[str]] = {}
    for model, part in frame.groupby("model", sort=False):
        alike.setdefault(part.drop(columns="model").to_csv(index=False), []).append(str(model))
    headings = {
        first: f"{first}, and the same for {wording.counted(len(others), 'other model')}"
        if others
        else first
        for first, *others in alike.values()
    }
    return frame.assign(model=frame["model"].map(headings)).dropna(subset="model")


def _years_by_choice(frame: pd.DataFrame, study: Study) -> pd.DataFrame:
    """One row for each value that a point fit chose from several."""
    chosen = frame[(frame["fold"] == 0) & frame["searched"]]
    marked = chosen.assign(
        value=[
            f"{_short(value)}{'*' if at_edge else ''}"
            for value, at_edge in zip(chosen["value"], chosen["at_edge"], strict=True)
        ]
    )
    years = marked.groupby(["model", "parameter", "value"], sort=False)["year"]
    rows = years.agg(wording.year_runs).reset_index()
    together = rows.groupby(["model", "parameter"], sort=False).ngroup()
    return rows.iloc[together.argsort(kind="stable")]


def _as_runs(years: object) -> str:
    return wording.year_runs(map(int, re.findall(r"\d{4}", str(years))))


def _short(value: object) -> str:
    """A grid's value. The column mixes numbers and words, so a number may come as text."""
    try:
        return f"{float(str(value)):.6g}"
    except ValueError:
        return str(value)


EXHIBITS = [
    Table(
        "forecast_quality",
        Section.DIAGNOSTICS,
        1,
        "Forecast quality",
        "A positive R\N{SUPERSCRIPT TWO} beats a forecast of zero, as a mere constant can. The "
        "demeaned one and the rank correlation show whether a model tells stocks apart.",
        "{sample} Out-of-sample R\N{SUPERSCRIPT TWO} is in percent, with a zero forecast as its "
        "benchmark. {target} The demeaned one takes each month's mean from both the forecasts and "
        "the returns. The rank correlation is the mean over months. {lags} {dash}",
        (
            MODEL,
            percent("r2_oos", "R\N{SUPERSCRIPT TWO}\n(%)"),
            percent("r2_demeaned", "Demeaned\nR\N{SUPERSCRIPT TWO} (%)"),
            Column("rank_correlation", "Rank\ncorrelation", lambda v: wording.number(v, 3)),
            Column("rank_correlation_t", "t"),
            whole("stock_months", "Stock-\nmonths"),
        ),
    ),
    Table(
        "diebold_mariano",
        Section.DIAGNOSTICS,
        2,
        "Diebold-Mariano tests of forecast accuracy",
        "A positive statistic favours the row's model over the column's. Beyond 1.96 in size it is "
        "significant at 5%, with no adjustment for the number of pairs.",
        "{sample} Diebold-Mariano t statistics on the monthly mean squared error. Columns are "
        "numbered as the rows are. {lags} {dash}",
        (MODEL, RIVAL, Column("statistic", "Statistic")),
        reshape=_numbered_models,
        across=RIVAL,
        needs=Need(
            lambda study, _: len(study.all_models) > 1, "List a second model to compare with."
        ),
    ),
    Table(
        "decile_returns",
        Section.DIAGNOSTICS,
        3,
        "Mean return by forecast decile",
        "Realised returns should rise from left to right, as the forecasts do.",
        "{sample} Excess returns in percent a month, equally weighted. Decile 1 has the lowest "
        "forecasts. {dash}",
        (MODEL, DECILE, percent("forecast", "Forecast"), percent("realized", "Realised")),
        across=DECILE,
    ),
    Table(
        "coverage",
        Section.DIAGNOSTICS,
        4,
        "Coverage of the bands",
        "Bounds are low quantiles of absolute errors, so a 5% band should hold about 5% of the "
        "outcomes, not 95%.",
        "{sample} Coverage is the percentage of stock-months with a return that fell inside the "
        "band. Half-widths are percent a month. {dash}",
        (
            MODEL,
            SORT._replace(header="Bound"),
            percent("coverage", "Coverage\n(%)"),
            percent("mean_half_width", "Mean\nhalf-width (%)"),
        ),
    ),
    Table(
        "pool_sizes",
        Section.DIAGNOSTICS,
        5,
        "Sizes of the pools of past errors",
        "With 20 errors or fewer the 5% width is the smallest of them, which says little. An empty "
        "pool takes the month's median width.",
        "{sample} Pool sizes are counts of past errors, over each test year's stock-months. Short "
        "is 20 or fewer. {dash}",
        (
            label("year", "Year"),
            whole("low_pool", "10th\npercentile"),
            whole("median_pool", "Median"),
            whole("high_pool", "90th\npercentile"),
            percent("empty_share", "Empty\n(%)", 1),
            percent("short_share", "Short\n(%)", 1),
        ),
        reshape=_distinct_pools,
        panel=lambda row: row["model"],
    ),
    Table(
        "hyperparameters",
        Section.DIAGNOSTICS,
        6,
        "Hyperparameters chosen",
        "A star marks a choice at the edge of its grid. If most years have one, a wider grid may "
        "do better.",
        "{sample} The point fits' choices, by validation mean squared error, for parameters with "
        "more than one value. * is at the grid's edge. The CSV file has the fold fits too.",
        (MODEL, label("parameter", "Parameter"), label("value", "Value"), label("year", "Years")),
        reshape=_years_by_choice,
        when_empty="No parameter had more than one value to choose from.",
        needs=FITS,
    ),
    Table(
        "constant_fits",
        Section.DIAGNOSTICS,
        7,
        "Fits with constant forecasts",
        "A constant point fit cannot rank stocks: that year the point sort holds nothing, and the "
        "bounds sort on their widths alone.",
        "{sample} Counts of fits. The years are those whose point fit is constant.",
        (
            MODEL,
            label("years", "Years", _as_runs),
            whole("fits", "Fits"),
            whole("constant_fits", "Constant\nfits"),
            whole("constant_point_fits", "Constant\npoint fits"),
        ),
        needs=FITS,
    ),
]
