"""Gu, Kelly and Xiu's datashare.csv, whose rows pair with the CRSP return of their own month."""

from boundsort.data.publishers.with_crsp import read_with_crsp
from boundsort.data.source import Source
from boundsort.study.settings import Study

REGRESSORS = {"size": "mvel1", "beme": "bm", "op": "operprof", "inv": "agr"}


def read(study: Study) -> Source:
    # The authors have lagged the characteristics already.
    source = read_with_crsp(study, date="date", lag=1, regressors=REGRESSORS)
    # Their `agr` is asset growth with its sign turned.
    source.flipped = frozenset(name for name in source.characteristics if name.lower() == "agr")
    return source
