"""What a layout hands on: the user's data with its timing settled, not yet checked or ranked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd


@dataclass
class Source:
    # `id` and `month`, the integer month at whose END the row was known, in any order. Optional:
    # `market_cap`, `price`, `spread`, `nyse`, `industry`, `country`, `size_group` and `cap_limit`.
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
    downloads: list[Path] = field(default_factory=list)  # those that the data turned out to need
    problems: list[str] = field(default_factory=list)  # causes to stop for, with any found later

    @property
    def last_return_month(self) -> int:
        months = self.returns["month"].to_numpy()
        return int(
            months[self.returns["ret"].notna().to_numpy()].max(initial=months.min(initial=0))
        )
