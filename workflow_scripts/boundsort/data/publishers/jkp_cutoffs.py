"""JKP's monthly cutoffs: of CRSP's returns, to clip Compustat's, and of NYSE's market caps."""

import numpy as np
import pandas as pd

from boundsort.data.downloads import fetched
from boundsort.data.files.table_file import TableFile
from boundsort.data.panel import SIZE_PERCENTILES
from boundsort.data.series.monthly import one_row_a_month
from boundsort.data.source import Source
from boundsort.errors import InputError
from boundsort.months import name_months
from boundsort.study.layouts import JKP_WAIVERS, JkpPanel
from boundsort.study.settings import Study

SIZE_GROUPS = ["nano", "micro", "small", "large", "mega"]


def clip_returns(source: Source, from_compustat: np.ndarray, study: Study) -> None:
    returns = source.returns["ret"].to_numpy(float, copy=True)
    rows = np.flatnonzero(from_compustat & ~np.isnan(returns))
    months = source.returns["month"].to_numpy()[rows]
    limits = _cutoffs("return_cutoffs", ["ret_exc_0_1", "ret_exc_99_9"], months, source, study)
    if limits is not None:
        clipped = returns[rows].clip(*limits.T)
        source.notes.append(
            f"{np.count_nonzero(clipped != returns[rows]):,} of Compustat's returns are clipped at "
            "their month's 0.1% and 99.9% cutoffs, as JKP do."
        )
        returns[rows] = clipped
        source.returns["ret"] = returns


def add_sizes(source: Source, labels: pd.Categorical | None, study: Study) -> None:
    """With no NYSE stock to go by, sizes are set against NYSE's published percentiles."""
    known, names = source.known, [f"nyse_p{percentile}" for percentile in SIZE_PERCENTILES]
    if "market_cap" not in known:
        return
    limits = _cutoffs("nyse_cutoffs", names, known["month"].to_numpy(), source, study)
    if limits is not None:
        caps = known[["market_cap"]].to_numpy()
        known["cap_limit"] = limits[:, -1]
        known["size_group"] = np.where(caps[:, 0] > 0, (caps >= limits).sum(axis=1), np.nan)
    if labels is not None:
        groups = pd.Index(SIZE_GROUPS).get_indexer(labels.categories.str.lower())
        known["size_group"] = np.append(np.where(groups < 0, np.nan, groups), np.nan)[labels.codes]


def _cutoffs(
    name: str, columns: list[str], months: np.ndarray, source: Source, study: Study
) -> np.ndarray | None:
    """A row for each of `months`, unless there are none or the study waives the file."""
    settings = study.panel
    assert isinstance(settings, JkpPanel)
    if name in settings.waive:
        source.notes.append(f"The study waives {name}: {JKP_WAIVERS[name]}.")
    if name in settings.waive or not len(months):
        return None
    waiver = f"Or add {name} to panel.waive, and accept that {JKP_WAIVERS[name]}."
    if (path := getattr(settings, name)) is None:
        try:
            source.downloads.append(path := fetched(study, name))
        except InputError as error:
            raise InputError(
                *error.args, f"Your own copy goes under panel.{name}. {waiver}"
            ) from None
    rows = TableFile(path, setting=f"panel.{name}").read("eom", numbers=columns)
    table = one_row_a_month(pd.DataFrame(rows.numbers, rows.month, dtype=float), str(path)).dropna()
    if len(absent := np.setdiff1d(pd.unique(months), table.index)):
        raise InputError(
            f"{path} has no cutoffs for {name_months(absent.tolist())}. Name a file that has under "
            f"panel.{name}, or delete a download to fetch the latest. {waiver}"
        )
    return table.reindex(months).to_numpy()
