"""A user's rule: a function from one month's frame to its long and short scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from boundsort.errors import InputError
from boundsort.own_code import import_named
from boundsort.portfolios.stocks import ABSENT, Scores, Stocks


@dataclass(frozen=True)
class OwnRule:
    name: str
    function: str | Callable[..., Any]  # or its import path

    def load(self) -> Callable[..., Any]:
        found = self.function
        found = import_named(found, f"sort_rules.{self.name}") if isinstance(found, str) else found
        if not callable(found):
            raise InputError(f"sort_rules.{self.name}: {self.function} is no function. Name one.")
        return found

    def check(self) -> None:
        self.load()

    def __call__(self, stocks: Stocks) -> Scores:
        columns = {"id": stocks.id} | stocks._asdict()
        if stocks.market_cap is ABSENT:
            del columns["market_cap"]
        frame = pd.DataFrame({k: np.nan if v is ABSENT else v for k, v in columns.items()})
        function = self.load()
        try:
            scores = function(frame.copy())
        except (Exception, SystemExit) as error:
            raise InputError(
                f"The rule {self.name} fails with {error!r}. Correct its code. Its frame has the "
                f"columns {', '.join(frame)}."
            ) from error
        if not (
            isinstance(scores, tuple | list | np.ndarray)
            and np.iterable(scores)
            and len(scores) == 2
        ):
            raise InputError(
                f"The rule {self.name} must return the long and the short scores, as in `return "
                f"score, score`. It returned one {type(scores).__name__}."
            )
        return self._checked(scores[0], "long", frame), self._checked(scores[1], "short", frame)

    def _checked(self, score: Any, side: str, frame: pd.DataFrame) -> np.ndarray:
        whose = f"The {side} scores of the rule {self.name}"
        try:
            values = np.asarray(score, float)
        except (TypeError, ValueError):
            raise InputError(f"{whose} are not all numbers. Give one for each stock.") from None
        if values.shape != (len(frame),):
            raise InputError(
                f"{whose} have the shape {values.shape}, for {len(frame):,} stocks. Give one "
                "number for each row of the frame."
            )
        if isinstance(score, pd.Series):  # it may have been sorted on the way
            for labels in (frame.index, pd.Index(frame["id"])):
                if score.index.is_unique and score.index.isin(labels).all():
                    values = values[score.index.get_indexer(labels)]
                    break
        if (missing := np.isnan(values)).any():
            gaps = [name for name in frame if frame[name][missing].isna().all()]
            raise InputError(
                f"{whose} are missing for {missing.sum():,} of a month's {len(frame):,} stocks, "
                f"such as {frame['id'][missing].iloc[0]}. "
                + f"Those have no {', '.join(gaps)}. " * bool(gaps)
                + "Give each a score, with `fillna` for example."
            )
        return values
