"""Settings for the layouts of published data sets, for macro predictors and outside forecasts."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from boundsort.study.inputs import DataFile, SimulatedPanel, TablePanel


class Macro(DataFile):
    pass


class OutsideForecasts(DataFile):
    dated_by: Literal["holding_month", "month_before"]
    """Whether a forecast is dated by the month that it predicts, or by the month before."""


def _table_by_default(panel: Any) -> Any:
    return {"layout": "table", **panel} if isinstance(panel, dict) else panel


AnyPanel = Annotated[
    TablePanel | SimulatedPanel, Field(discriminator="layout"), BeforeValidator(_table_by_default)
]
