"""What a layout hands on: the user's data with its timing settled, not yet checked or ranked."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd


@dataclass
class Source:
    # `id` and `month`, the integer month at whose END the row was known, in any order. Optional:
    # `market_cap`, `price`, `nyse` and `industry`, as known then.
    known: pd.DataFrame
    # Numeric columns, row for row with `known`: the features, and any that `rank_changes` names.
    characteristics: dict[str, np.ndarray]
    features: list[str]
    # `id`, `month` and `ret`: the decimal return EARNED in that month.
    returns: pd.DataFrame
    return_kind: Literal["total", "excess"] = "total"
    # The layout's own columns for size, beme, op and inv; the study's `rank_changes` overrides it.
    regressors: dict[str, str] = field(default_factory=dict)
    flipped: frozenset[str] = frozenset()  # columns whose sign a regression must turn back
    ignored: dict[str, str] = field(default_factory=dict)  # column: why it is no feature
    dropped: dict[str, int] = field(default_factory=dict)  # reason: rows
    notes: list[str] = field(default_factory=list)  # sentences for the check
    problems: list[str] = field(default_factory=list)  # causes to stop for, with any found later
