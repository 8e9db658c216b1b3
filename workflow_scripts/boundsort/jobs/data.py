"""Read the study's data once, and keep it for every job."""

import hashlib
import json
from pathlib import Path

import numpy as np

from boundsort.data.build import read_study_data
from boundsort.data.panel import Panel
from boundsort.forecasting.moments import monthly_moments
from boundsort.jobs import store
from boundsort.months import year_of
from boundsort.study.settings import Study
from boundsort.tracking.atomic import staged


def year_digest(panel: Panel, year: int) -> str:
    """A digest of all that a fit can read in one year, which rows of other years cannot change."""
    rows = panel.rows_of_years(year, year)
    month = panel.month[rows]
    # Codes shift when another year gains a stock or an industry, so hash what they stand for.
    stocks, stock = np.unique(panel.stock[rows], return_inverse=True)
    names = [panel.feature_names, panel.ids[stocks].tolist()]
    realized = np.nan_to_num(panel.realized[rows], nan=np.inf)  # NaN has many bit patterns
    arrays = [stock, month, realized, panel.features[rows]]
    if panel.industry is not None:
        codes, industry = np.unique(panel.industry[rows], return_inverse=True)
        names.append([panel.industry_labels[code] if code >= 0 else None for code in codes])
        arrays.append(industry)
    if panel.macro is not None:
        arrays.append(np.nan_to_num(panel.macro[np.unique(month) - panel.month[0]], nan=np.inf))
    digest = hashlib.sha256(json.dumps(names).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]


def years_by_stock(panel: Panel, years: range) -> dict[str, list[int]]:
    present: dict[str, list[int]] = {}
    for year in years:
        stocks = np.unique(panel.stock[panel.rows_of_years(year, year)])
        for name in panel.ids[stocks].tolist():
            present.setdefault(str(name), []).append(year)
    return present


def build(study: Study, folder: Path) -> None:
    panel, market, summary = read_study_data(study)
    years = range(year_of(summary.first_month), year_of(summary.last_month) + 1)
    facts = {
        "summary": summary.model_dump(),
        "year_digests": {year: year_digest(panel, year) for year in years},
    }
    with staged(study.results, folder) as (draft,):
        draft.mkdir()
        store.save(draft, panel, market, monthly_moments(panel))
        (draft / "years_by_stock.json").write_text(json.dumps(years_by_stock(panel, years)))
        sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
        (draft / store.FACTS).write_text(json.dumps(facts | {"sizes": sizes}))
