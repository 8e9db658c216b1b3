"""Settings for the user's own files: the `table` and `simulated` layouts, and market series."""

from typing import Literal

from boundsort.study.base import Count, InputPath, OneOrMore, Section, Whole


class DataFile(Section):
    path: InputPath
    """The file."""


class Columns(Section):
    id: str = "id"
    """The stock's identifier."""
    date: str = "date"
    """Any day of the row's month."""
    ret: str = "ret"
    """The return."""
    market_cap: str | None = None
    """Market capitalisation at the row's month end, for value weights and size screens."""
    price: str | None = None
    """The unadjusted price at the row's month end, for price screens."""
    exchange: str | None = None
    """The exchange, for NYSE breakpoints."""
    industry: str | None = None
    """The industry code, for `industry_dummies`."""


class PanelSettings(Section):
    """What every layout accepts."""

    exclude: OneOrMore[str] = []
    """Columns that are not features."""
    vouch_for: OneOrMore[str] = []
    """Features that you know to be free of look-ahead, although the leak check flags them."""


class TablePanel(PanelSettings, DataFile):
    layout: Literal["table"] = "table"
    columns: Columns = Columns()
    features: Literal["all"] | OneOrMore[str]
    """A list of columns, or `all`: every numeric column but `columns` and `exclude`."""
    return_timing: Literal["own_month", "next_month"]
    """Whether a row's return was earned in the row's `own_month` or in the `next_month`."""
    return_kind: Literal["total", "excess"]
    """Whether returns are `total` or in `excess` of the risk-free rate."""
    return_unit: Literal["decimal", "percent"] = "decimal"
    """Whether 1% is written 0.01 (`decimal`) or 1 (`percent`)."""


class SimulatedPanel(PanelSettings):
    layout: Literal["simulated"]
    stocks: Count = 300
    """Stocks in a month, on average."""
    characteristics: Count = 12
    """The number of characteristics."""
    first_year: Whole = 1984
    """The first year of rows."""
    last_year: Whole = 2016
    """The last year of rows."""


class Factors(Section):
    ff3: InputPath | None = None
    """French's three-factor file, which also gives the risk-free rate."""
    ff5: InputPath | None = None
    """French's five-factor file."""


class Benchmark(DataFile):
    column: str
    """The column of monthly total returns."""


class VolatilityIndex(DataFile):
    pass
