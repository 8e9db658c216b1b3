"""Chen and Zimmermann's signed predictors, whose rows predict the month after `yyyymm`."""

from boundsort.data.publishers.with_crsp import read_with_crsp
from boundsort.data.source import Source
from boundsort.study.settings import Study

REGRESSORS = {"beme": "bm", "op": "operprof", "inv": "assetgrowth"}
# Each predictor is signed so that high values predict high returns, which turns these around.
FLIPPED = {"assetgrowth", "size"}
CRSP_SIZE = "CRSP market cap"


def read(study: Study) -> Source:
    source = read_with_crsp(study, date="yyyymm", lag=0, regressors=REGRESSORS)
    source.flipped = frozenset(name for name in source.characteristics if name.lower() in FLIPPED)
    if "market_cap" in source.known:  # the published file leaves out Size, which is CRSP's
        source.characteristics[CRSP_SIZE] = source.known["market_cap"].to_numpy(copy=True)
        source.regressors["size"] = CRSP_SIZE
    return source
