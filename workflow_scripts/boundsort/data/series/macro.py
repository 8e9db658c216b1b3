"""Gu, Kelly and Xiu's eight macro predictors, from Welch and Goyal's monthly sheet."""

import numpy as np
import pandas as pd

from boundsort.data.downloads import series_file
from boundsort.data.files.table_file import TableFile
from boundsort.data.series.monthly import read_series, without_holes
from boundsort.study.settings import Study

EARNINGS_DELAY_MONTHS = 3
COLUMNS = ["d12", "e12", "b/m", "ntis", "tbl", "lty", "baa", "aaa", "svar"]


def read_macro(study: Study) -> pd.DataFrame:
    """The predictors, indexed by the month at whose end they were known."""
    assert study.macro
    path = series_file(study, study.macro)
    # Some releases call the S&P 500's level `price`.
    level = "price" if TableFile(path, study.macro, "macro").has("price") else "index"
    sheet = read_series(path, study.macro, "macro", [level, *COLUMNS])
    earnings = sheet["e12"].set_axis(sheet.index + EARNINGS_DELAY_MONTHS).reindex(sheet.index)

    def log_yield(flow: pd.Series) -> pd.Series:
        return np.log(flow.where(flow > 0) / sheet[level].where(sheet[level] > 0))

    predictors = {
        "dp": log_yield(sheet["d12"]),
        "ep": log_yield(earnings),
        "bm": sheet["b/m"],
        "ntis": sheet["ntis"],
        "tbl": sheet["tbl"],
        "tms": sheet["lty"] - sheet["tbl"],
        "dfy": sheet["baa"] - sheet["aaa"],
        "svar": sheet["svar"],
    }
    return without_holes(pd.DataFrame(predictors), f"A macro predictor from {path}")
