"""Take apart the frame that holds every model's and sort's portfolio series."""

from collections.abc import Callable, Iterator

import pandas as pd

from boundsort.study.settings import POINT, Study

COMPARED = ["all_models", "sorts"]  # the settings that the functions below read
# Each strategy, and the column that says how much it trades.
STRATEGIES = {"long_short": "traded", "long_only": "traded_long"}


def by_model_and_sort(series: pd.DataFrame) -> Callable[[str, str], pd.DataFrame]:
    """Gives one model's and sort's rows by month: none before any return."""
    positions = series.groupby(["model", "sort"]).indices
    return lambda *key: series.iloc[positions.get(key, [])].set_index("month").sort_index()


def each_sort(series: pd.DataFrame, study: Study) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each model and sort in the study's order, with its rows."""
    rows_of = by_model_and_sort(series)
    for model in study.all_models:
        for sort in study.sorts:
            yield model, sort, rows_of(model, sort)


def each_model(
    series: pd.DataFrame, study: Study, column: str = "long_short"
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model, with a column of returns for each sort over the months that all of them have."""
    returns = {(model, sort): rows[column] for model, sort, rows in each_sort(series, study)}
    for model in study.all_models:
        by_sort = {sort: returns[model, sort] for sort in study.sorts}
        yield model, pd.DataFrame(by_sort, dtype=float).dropna()


def each_level(
    series: pd.DataFrame, study: Study, column: str = "long_short"
) -> Iterator[tuple[str, str, pd.Series, pd.Series]]:
    """Each model and level, with its returns and the point sort's."""
    for model, returns in each_model(series, study, column):
        for sort in returns.columns.drop(POINT):
            yield model, sort, returns[sort], returns[POINT]
