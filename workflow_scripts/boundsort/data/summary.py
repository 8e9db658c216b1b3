"""What was read, as plain values: the check prints it, and the report includes it."""

from pydantic import BaseModel


class Pairing(BaseModel):
    """One row of the panel, to show which features go with which return."""

    id: str
    known_month: int
    features: dict[str, float | None]  # a few, as read, before ranking
    holding_month: int
    ret: float | None  # as read, in decimals
    rf: float | None
    realized: float | None


class Summary(BaseModel):
    layout: str
    rows: int
    stocks: int
    first_month: int  # holding months
    last_month: int
    last_return_month: int  # the last holding month with any `realized`
    stocks_by_month: list[int]  # from `first_month` on
    missing_returns: int  # rows up to `last_return_month` with no `realized`
    missing_by_feature: dict[str, float]  # each feature, and the share of rows that lack it
    macro_series: list[str]
    industries: int  # dummies in use; 0 without `industry_dummies`
    attributes: list[str]  # those of market_cap, price, nyse and spread that the panel has
    regressors: dict[str, str]  # term: column
    ignored: dict[str, str]  # column: reason
    dropped: dict[str, int]  # reason: rows
    # First and last month of each series present: rf, benchmark, ff3, ff5, volatility_index, macro.
    # Macro's are the holding months that it serves.
    spans: dict[str, tuple[int, int]]
    outside_spans: dict[str, tuple[int, int]]  # first and last holding month, by name
    benchmark_name: str
    example: Pairing
    notes: list[str]
    warnings: list[str]
    # For each series that ends early: the first holding month without it, and a warning.
    early_ends: list[tuple[int, str]] = []
    rf_stand_in: tuple[int, str] | None = None  # the first month with one, and what it is
    empty_months: dict[str, list[int]] = {}  # by attribute: holding months in which no stock has it
    countries: dict[str, int] = {}  # and their stocks, where the layout tells
    size_groups: bool = False  # whether JKP's stand in for percentiles of market cap
    downloads: list[str] = []  # the files that were read from the downloads folder
    factor_models: dict[str, tuple[list[str], int, int]] = {}  # factors, first and last month
