"""Settings for the layouts of published data sets, for macro predictors and outside forecasts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from boundsort.study.base import InputPath, OneOrMore, Section
from boundsort.study.inputs import (
    DataFile,
    Downloadable,
    FileOrDownload,
    PanelSettings,
    SimulatedPanel,
    TablePanel,
    lower_case,
    upper_case,
)

# French's sets of portfolios: the prefix of their assets' ids, and the name of the published file.
FRENCH_SETS = {
    "ME_BM": "25_Portfolios_5x5",
    "ME_OP": "25_Portfolios_ME_OP_5x5",
    "ME_INV": "25_Portfolios_ME_INV_5x5",
    "ME_AC": "25_Portfolios_ME_AC_5x5",
    "ME_BETA": "25_Portfolios_ME_BETA_5x5",
    "ME_VAR": "25_Portfolios_ME_VAR_5x5",
    "ME_RESVAR": "25_Portfolios_ME_RESVAR_5x5",
    "ME_PRIOR_12_2": "25_Portfolios_ME_Prior_12_2",
    "ME_PRIOR_1_0": "25_Portfolios_ME_Prior_1_0",
    "ME_PRIOR_60_13": "25_Portfolios_ME_Prior_60_13",
    "ME_BM_OP": "32_Portfolios_ME_BEME_OP_2x4x4",
    "IND49": "49_Industry_Portfolios",
}


class PublishedPanel(PanelSettings):
    features: Literal["all"] | OneOrMore[str] = "all"
    """A list of characteristics, or `all` that the layout has but for `exclude`."""


class FileOrWrds(FileOrDownload):
    download: Annotated[Literal["wrds"] | None, BeforeValidator(lower_case)] = None
    """`wrds` fetches the columns and years that the study needs, with your login."""


# What a study may do without, and what it then accepts.
CRSP_WAIVERS = {
    "delisting_returns": "failed stocks lose their delisting returns, which flatters the results",
    "delisting_dates": "a part-month return may pass for a failed stock's delisting return",
    "every_delisting": "some failed stocks leave with no loss, which flatters the results",
    "share_codes": "funds, ADRs and REITs are mixed in with common stock",
    "exchange_codes": "stocks off the NYSE, AMEX and Nasdaq are mixed in",
    "trading_status": "halted and when-issued stocks are mixed in",
}
JKP_WAIVERS = {
    "return_cutoffs": "Compustat's wild errors stay in the returns",
    "nyse_cutoffs": "capped weights stop at the panel's own 80th percentile, and not at NYSE's",
}
CrspWaiver: Any = Literal[*CRSP_WAIVERS]
JkpWaiver: Any = Literal[*JKP_WAIVERS]


class CrspFile(FileOrWrds):
    delistings: InputPath | None = None
    """CRSP's file of delistings, if the stock file lacks its columns."""
    waive: OneOrMore[CrspWaiver] = []
    """What you choose to do without. A file that lacks one of these is otherwise an error."""


def _path_alone(file: Any) -> Any:
    return file if isinstance(file, dict | Section) else {"path": file}


class CrspPanel(PublishedPanel, DataFile):
    crsp: Annotated[CrspFile, BeforeValidator(_path_alone)]
    """CRSP's monthly stock file, legacy or CIZ: its path, or a block of the keys below."""


class GkxPanel(CrspPanel):
    source = "Gu, Kelly and Xiu's characteristics with CRSP returns"
    holds = "stocks"
    layout: Literal["gkx"]


class OsapPanel(CrspPanel):
    source = "Chen and Zimmermann's predictors with CRSP returns"
    holds = "stocks"
    layout: Literal["osap"]


def _country(code: str) -> str:
    if not re.fullmatch("[A-Z]{3}", code):
        raise ValueError(f"{code[:20]!r} is no country. Give JKP's `excntry`, such as USA or JPN.")
    return code


Country = Annotated[str, BeforeValidator(upper_case), AfterValidator(_country)]


def _all_or_listed(countries: list[str]) -> list[str]:
    return ["ALL"] if "ALL" in countries else sorted(set(countries))


class JkpPanel(PublishedPanel, FileOrWrds):
    source = "Jensen, Kelly and Pedersen's characteristics"
    holds = "stocks"
    layout: Literal["jkp"]
    features: Literal["all", "published"] | OneOrMore[str] = "all"  # type: ignore[assignment]
    """A list, `all` of the file's characteristics, or those among the authors' 153 `published`."""
    countries: Annotated[OneOrMore[Country], AfterValidator(_all_or_listed)] = []
    """Codes such as `[JPN, KOR]`, or `all`. A file of one country needs none."""
    return_cutoffs: InputPath | None = None
    """JKP's `return_cutoffs.csv`. By default it is downloaded, if any return is Compustat's."""
    nyse_cutoffs: InputPath | None = None
    """JKP's `nyse_cutoffs.csv`. By default it is downloaded, for a study outside the US."""
    waive: OneOrMore[JkpWaiver] = []
    """Those of these two files that you choose to do without."""
    screens: OneOrMore[Literal["obs_main", "exch_main", "common", "primary_sec"]] = [
        "obs_main",
        "exch_main",
        "common",
        "primary_sec",
    ]
    """Flags that must be 1, where the file has them."""

    @property
    def named_countries(self) -> list[str]:
        return [] if self.countries == ["ALL"] else self.countries

    @model_validator(mode="after")
    def _not_the_world_unasked(self) -> Self:
        if self.download and not self.countries:
            raise ValueError("WRDS has every country. Pick yours, as in `countries: [USA]`.")
        return self


class PriceColumns(Section):
    id: str | None = None
    """A long file's stock identifier. By default `id`, `ticker`, `symbol` or `permno`."""
    date: str | None = None
    """The date of each price. By default `date`."""
    price: str | None = None
    """A long file's adjusted price. By default the one named so, else `close` or `price`."""
    volume: str | None = None
    """A long file's shares traded. By default `volume` or `vol`, if there is one."""


class PricesPanel(PublishedPanel, DataFile):
    source = "a file of prices"
    layout: Literal["prices"]
    columns: PriceColumns = PriceColumns()
    volume: InputPath | None = None
    """For a wide file of prices, a file of shares traded in the same shape."""


def _french_set(name: str) -> str:
    if name.upper() not in FRENCH_SETS:
        raise ValueError(f"{name} is not one of French's sets: {', '.join(FRENCH_SETS)}.")
    return name.upper()


class FrenchPanel(PublishedPanel):
    source = "French's sorted portfolios"
    holds = "no real stocks"
    layout: Literal["french"]
    path: InputPath | None = None
    """A folder of French's files as published, zipped or not. By default they are downloaded."""
    sets: Annotated[OneOrMore[Annotated[str, AfterValidator(_french_set)]], Field(min_length=1)] = (
        list(FRENCH_SETS)
    )
    """The sets of portfolios that serve as assets."""


class Macro(Downloadable):
    download: Literal["welch_goyal"] | None = None
    """`welch_goyal` fetches Welch and Goyal's file."""


class ForecastColumns(Section):
    id: str = "id"
    """The stock's identifier, as in the panel."""
    date: str = "date"
    """Any day of the month that `dated_by` names."""
    forecast: str = "forecast"
    """The forecast of the excess return."""


class OutsideForecasts(DataFile):
    columns: ForecastColumns = ForecastColumns()
    dated_by: Literal["holding_month", "month_before"]
    """Whether a forecast is dated by the month that it predicts, or by the month before."""
    return_unit: Literal["decimal", "percent"] = "decimal"
    """Whether 1% is written 0.01 (`decimal`) or 1 (`percent`)."""


def _table_by_default(panel: Any) -> Any:
    return {"layout": "table", **panel} if isinstance(panel, dict) else panel


AnyPanel = Annotated[
    TablePanel | SimulatedPanel | GkxPanel | OsapPanel | JkpPanel | PricesPanel | FrenchPanel,
    Field(discriminator="layout"),
    BeforeValidator(_table_by_default),
]
