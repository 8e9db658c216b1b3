"""Settings for the user's own files: the `table` and `simulated` layouts, and market series."""

from typing import Annotated, Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from boundsort.study.base import Count, InputPath, Number, OneOrMore, Section, Whole

MOST_VALUES = 3_000_000_000  # rows times columns in use: 24 GB as numbers
MOST_FEATURES = 2000  # before macro products: their moments grow with its square
MOST_SIMULATED = 500_000_000  # values, counting ten to a row beside its characteristics
Year = Annotated[Whole, Field(ge=1800, le=2199)]


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is no encoding. Try utf-8, cp1252 or utf-16.") from None
    return name


def _one_character(separator: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise ValueError('give one character, such as ";", or `tab` or `space`.')
    return separator


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is no time zone. Try Europe/Berlin or UTC.") from None
    return name


def lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def upper_case(value: object) -> object:
    return value.upper() if isinstance(value, str) else value


class FileFormat(Section):
    """What a reader cannot always tell from the file. A message says when one is needed."""

    separator: Annotated[str, AfterValidator(_one_character)] | None = None
    """What separates the columns of a text file. By default it is detected."""
    header_line: Count | None = None
    """The line of a text file that names the columns. By default it is detected."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    """A text file's encoding, such as `cp1252` or `utf-16`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. By default the numbers show it."""
    date_format: str | None = None
    """A pattern such as `%d/%m/%Y`, or `excel`, `stata_days` or `stata_months` for counts."""
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """The market's zone, such as `Europe/Berlin`, for times saved in another or in plain UTC."""
    missing: OneOrMore[str] = []
    """Further words or codes that mean a missing number, such as `-999`."""
    not_missing: OneOrMore[Number] = []
    """Numbers that look like such codes, and are real."""
    exact_ids: bool = False
    """Ids that differ only in case or leading zeros are different stocks."""


class DataFile(FileFormat):
    path: InputPath
    """The file: delimited text (plain or compressed), Parquet, Feather, Stata or Excel."""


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
    spread: str | None = None
    """The bid-ask spread over the midpoint at the row's month end, as a decimal, for costs."""
    exchange: str | None = None
    """The exchange, for NYSE breakpoints."""
    industry: str | None = None
    """The industry code, for `industry_dummies`."""


class PanelSettings(Section):
    """What every layout accepts. A layout's reader is the module of its name in data/layouts."""

    source: ClassVar[str]  # what the report calls the data
    holds: ClassVar[Literal["stocks", "anything", "no real stocks"]] = "anything"

    exclude: OneOrMore[str] = []
    """Columns that are not features."""
    vouch_for: OneOrMore[str] = []
    """Features or models that you know to be free of look-ahead, although a check flags them."""

    def vouches_for(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.vouch_for)


class TablePanel(PanelSettings, DataFile):
    source = "a table of returns and characteristics"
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
    nyse_codes: OneOrMore[str] = ["NYSE", "N", "1", "XNYS"]
    """The values of `columns.exchange` that mean NYSE."""


class SimulatedPanel(PanelSettings):
    source = "a simulated market"
    holds = "no real stocks"
    layout: Literal["simulated"]
    stocks: Annotated[Count, Field(le=100_000)] = 300
    """Stocks in a month, on average."""
    characteristics: Annotated[Count, Field(le=MOST_FEATURES)] = 12
    """The number of characteristics."""
    industries: Annotated[Count, Field(le=1000)] = 12
    """The number of industries."""
    first_year: Year = 1984
    """The first year of rows."""
    last_year: Year = 2016
    """The last year of rows."""
    seed: Annotated[Whole, Field(ge=0)] = 0
    """The source of the simulated market. The study's own `seed` leaves the market as it is."""
    macro: bool = False
    """Multiply every characteristic by eight simulated macro series."""

    @model_validator(mode="after")
    def _possible_size(self) -> Self:
        years = self.last_year - self.first_year + 1
        if years < 1:
            raise ValueError("`last_year` is before `first_year`.")
        if 12 * years * self.stocks * (self.characteristics + 10) > MOST_SIMULATED:
            raise ValueError(
                f"this would make more than {MOST_SIMULATED:,} values. "
                "Use fewer stocks, characteristics or years."
            )
        return self


# French's regions, and the start of their files' names.
REGIONS = {
    "us": "F-F_Research_Data",
    "north_america": "North_America",
    "europe": "Europe",
    "japan": "Japan",
    "asia_pacific_ex_japan": "Asia_Pacific_ex_Japan",
    "developed": "Developed",
    "developed_ex_us": "Developed_ex_US",
    "emerging": "Emerging",
}
Region: Any = Literal[*REGIONS]


class Factors(Section):
    download: Annotated[Region | None, BeforeValidator(lower_case)] = None
    """The region whose factors are fetched from French's library. By default `us`."""
    ff3: InputPath | None = None
    """French's three-factor file, which also gives the risk-free rate."""
    ff5: InputPath | None = None
    """French's five-factor file. Naming either file turns off the download of both."""
    return_unit: Literal["percent", "decimal"] | None = None
    """The named files' unit. By default the size of the market's returns shows it."""

    @model_validator(mode="after")
    def _unit_of_a_file(self) -> Self:
        if self.return_unit and not (self.ff3 or self.ff5):
            raise ValueError("`return_unit` describes your own files. Name `ff3` or `ff5` too.")
        if self.download and (self.ff3 or self.ff5):
            raise ValueError("give either `download` or your own files.")
        return self


class FileOrDownload(FileFormat):
    path: InputPath | None = None
    """The file. Give this or `download`."""
    download: str | None = None
    """What to fetch instead of a file."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.download is None):
            raise ValueError("give either `path` or `download`.")
        return self


class Downloadable(FileOrDownload):
    date: str | None = None
    """The date column. By default the one with a usual name for it, or else the first."""


class Benchmark(Downloadable):
    download: Literal["welch_goyal"] | None = None
    """`welch_goyal` fetches Welch and Goyal's file, whose `CRSP_SPvw` is the S&P 500."""
    column: str = "CRSP_SPvw"
    """The column of monthly returns."""
    return_kind: Literal["total", "excess"] | None = None
    """By default `total`, but `excess` in JKP's market file, or if the column's name says so."""
    return_unit: Literal["decimal", "percent"] = "decimal"
    """Whether 1% is written 0.01 (`decimal`) or 1 (`percent`)."""


class VolatilityIndex(Downloadable):
    download: Annotated[Literal["VXO", "VIX"] | None, BeforeValidator(upper_case)] = None
    """The index to fetch from FRED. VXO runs from 1986 to 2021, VIX from 1990."""
    column: str | None = None
    """The column of the index's level. By default the only column of numbers."""


class FactorModel(Downloadable):
    download: Annotated[Literal["momentum"] | None, BeforeValidator(lower_case)] = None
    """`momentum` fetches French's momentum factor, for the region of `factors`."""
    adds_to: Annotated[Literal["ff3", "ff5"] | None, BeforeValidator(lower_case)] = None
    """Join these factors to the study's three or five."""
    columns: OneOrMore[str] = []
    """The factors to use: columns, or names in a long file. By default all but a risk-free rate."""
    return_unit: Literal["percent", "decimal"] | None = None
    """The file's unit. By default the size of the returns shows it."""
