"""Settings for the layouts of published data sets, for macro predictors and outside forecasts."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from boundsort.study.base import InputPath, OneOrMore, Section
from boundsort.study.inputs import (
    DataFile,
    Downloadable,
    PanelSettings,
    SimulatedPanel,
    TablePanel,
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


class CrspFile(DataFile):
    waive: OneOrMore[Literal["delisting_returns", "share_codes", "exchange_codes"]] = []
    """What you choose to do without. A file that lacks one of these is otherwise an error."""


def _path_alone(file: Any) -> Any:
    return file if isinstance(file, dict | Section) else {"path": file}


class CrspPanel(PublishedPanel, DataFile):
    crsp: Annotated[CrspFile, BeforeValidator(_path_alone)]
    """CRSP's monthly stock file, legacy or CIZ: its path, or a block with `path` and `waive`."""


class GkxPanel(CrspPanel):
    source = "Gu, Kelly and Xiu's characteristics with CRSP returns"
    holds = "stocks"
    layout: Literal["gkx"]


class OsapPanel(CrspPanel):
    source = "Chen and Zimmermann's predictors with CRSP returns"
    holds = "stocks"
    layout: Literal["osap"]


class JkpPanel(PublishedPanel, DataFile):
    source = "Jensen, Kelly and Pedersen's characteristics"
    holds = "stocks"
    layout: Literal["jkp"]
    screens: OneOrMore[Literal["obs_main", "exch_main", "common", "primary_sec"]] = [
        "obs_main",
        "exch_main",
        "common",
        "primary_sec",
    ]
    """Flags that must be 1, where the file has them."""


class PriceColumns(Section):
    id: str | None = None
    """A long file's stock identifier. By default `id`, `ticker`, `symbol` or `permno`."""
    date: str | None = None
    """The date of each price. By default `date`."""
    price: str | None = None
    """A long file's adjusted price. By default `adj close`, else `close` or `price`."""
    volume: str | None = None
    """A long file's shares traded. By default `volume`, if there is one."""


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
