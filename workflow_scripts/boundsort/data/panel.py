"""The panel and the market's series: what every layout ends in and every later stage reads."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from boundsort.months import january

SIZE_PERCENTILES = [1, 20, 50, 80]  # of NYSE's market caps, between JKP's size groups


@dataclass(frozen=True)
class Panel:
    """One row per stock and holding month, ordered by month and then by stock.

    All but `realized` was known at the end of the month before. No month is without rows.
    """

    ids: np.ndarray  # each stock's id as the user wrote it (text or int64), ordered as text
    stock: np.ndarray  # int32 position in `ids`
    month: np.ndarray  # int32 holding month, see boundsort.months
    realized: np.ndarray  # float64 excess return; NaN where the input has none
    features: np.ndarray  # float32, rows by characteristics, ranked to [-1, 1] within the month
    feature_names: list[str]  # in case-folded order
    industry: np.ndarray | None = None  # int32 codes in label order, -1 unknown; for dummies
    industry_labels: list[str] = field(default_factory=list)  # the label of each code
    macro: np.ndarray | None = None  # float64, holding months from the first by series
    market_cap: np.ndarray | None = None  # float64; NaN where unknown
    price: np.ndarray | None = None  # float64; NaN where unknown
    spread: np.ndarray | None = None  # float64: bid-ask over the midpoint; NaN where unknown
    nyse: np.ndarray | None = None  # bool
    # These are for JKP's countries. Features are ranked and stocks sorted within a country.
    country: np.ndarray | None = None  # int32 position in `countries`, if there are several
    countries: list[str] = field(default_factory=list)
    size_group: np.ndarray | None = None  # float64: how many of SIZE_PERCENTILES it is above
    cap_limit: np.ndarray | None = None  # float64: NYSE's 80th percentile of market cap
    regressors: dict[str, np.ndarray] = field(default_factory=dict)  # size, beme, op, inv: ranked
    outside: dict[str, np.ndarray] = field(default_factory=dict)  # forecasts by name, or NaN

    def rows(self, first_month: int, last_month: int) -> slice:
        """The rows of these holding months, both included."""
        limits = np.array([first_month, last_month + 1], self.month.dtype)
        return slice(*self.month.searchsorted(limits).tolist())

    def rows_of_years(self, first_year: int, last_year: int) -> slice:
        """The rows held in these calendar years, both included."""
        return self.rows(january(first_year), january(last_year + 1) - 1)

    def months_without(self, column: str, rows: np.ndarray | slice, months: range) -> list[int]:
        """Those of `months` in which none of these rows has the column, so no sort can use it."""
        values = getattr(self, column)
        present = [] if values is None else pd.unique(self.month[rows][values[rows] > 0])
        return np.setdiff1d(months, present).tolist()


@dataclass(frozen=True)
class Market:
    """Monthly series as decimals, indexed by integer month. Each may end early; none has holes."""

    rf: pd.Series
    benchmark: pd.Series  # total return
    benchmark_name: str  # as a table's note would say it: "the Fama-French market"
    ff3: pd.DataFrame | None = None  # the factors alone, without the risk-free rate
    ff5: pd.DataFrame | None = None
    volatility_index: pd.Series | None = None  # the last value in each month: not lagged
    rf_stand_in: tuple[int, str] | None = None  # the first month with one, and what it is
    factor_models: dict[str, pd.DataFrame] = field(default_factory=dict)  # the study's own, by name
