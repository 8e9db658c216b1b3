"""Chen and Zimmermann's predictors, whose rows predict the month after `yyyymm`."""

import numpy as np

from boundsort.data.publishers.with_crsp import read_with_crsp
from boundsort.data.source import Source
from boundsort.study.settings import Study

REGRESSORS = {"beme": "bm", "op": "operprof", "inv": "assetgrowth"}
# The published file leaves these to those who have CRSP.
FROM_CRSP = {"Size": ("market_cap", True), "Price": ("price", True), "STreversal": ("ret", False)}
# In issues 95, 152 and 158 of OpenSourceAP/CrossSection.
LOOK_AHEAD = """announcementreturn high52 trendfactor shareiss1y shareiss5y delbreadth
    io_shortinterest activism1 activism2"""
DOUBTED = dict.fromkeys(
    LOOK_AHEAD.split(),
    "its authors report look-ahead in some releases, and `vouch_for` does not name it",
)
CRSP_SIZE = "CRSP market cap"


def read(study: Study) -> Source:
    source = read_with_crsp(study, "yyyymm", 0, REGRESSORS, FROM_CRSP, DOUBTED)
    source.flipped = frozenset(filter(lambda n: _is_signed(n, source), source.characteristics))
    if "market_cap" in source.known:
        source.characteristics[CRSP_SIZE] = source.known["market_cap"].to_numpy(copy=True)
        source.regressors["size"] = CRSP_SIZE
    return source


def _is_signed(name: str, source: Source) -> bool:
    """The wide file turns these two, so that high values predict high returns. Others may not."""
    if name.casefold() not in ("size", "assetgrowth"):
        return False
    values = source.characteristics[name]
    if not len(values := values[np.isfinite(values)]):
        return False
    if name.casefold() == "assetgrowth" and np.abs(values).max() > 1:
        return bool(values.min() < -1)  # assets cannot shrink by more than all of them
    return bool(np.median(values) < 0)
