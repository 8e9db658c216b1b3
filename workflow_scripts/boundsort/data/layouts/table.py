"""The user's own table: one row for each stock and month, known at that month's end."""

import numpy as np
import pandas as pd

from boundsort.data.checks.refusals import refuse_too_many_features
from boundsort.data.files.table_file import TableFile
from boundsort.data.problems import Problems
from boundsort.data.source import Source
from boundsort.study.inputs import TablePanel
from boundsort.study.settings import Study


def read(study: Study) -> Source:
    settings = study.panel
    assert isinstance(settings, TablePanel)
    file = TableFile(settings.path, settings)
    roles = settings.columns.model_dump(exclude_none=True)
    listed = [] if settings.features == "all" else settings.features
    regressors = list(study.rank_changes.model_dump(exclude_none=True).values())
    file.require([*roles.values(), *listed, *settings.exclude, *regressors])

    roles = {role: file.find(name) for role, name in roles.items()}
    regressors = [file.find(name) for name in regressors]
    ignored = {file.find(name): "it is listed under `exclude`" for name in settings.exclude}
    others = [name for name in file.columns if name not in [*roles.values(), *ignored]]
    listed = [name for name in dict.fromkeys(map(file.find, listed)) if name not in ignored]
    if settings.features != "all":
        ignored |= dict.fromkeys(others, "it is not listed under `features`")
        others = []

    refuse_too_many_features(len(listed) + len(others))
    problems = Problems()
    rows = file.read(
        roles["date"],
        roles["id"],
        numbers=[roles[role] for role in ("ret", "market_cap", "price", "spread") if role in roles]
        + listed
        + regressors,
        maybe_numbers=others,
        labels=[roles[role] for role in ("exchange", "industry") if role in roles],
        percent=[roles["ret"]] if settings.return_unit == "percent" else [],
        strays=problems,
    )

    known = pd.DataFrame({"id": rows.id, "month": rows.month})
    # The numbers behind Stata's labels are arbitrary: `encode` makes AMEX 1, which is CRSP's NYSE.
    if labels := file.value_labels(roles["id"]):
        known["id"] = known["id"].map(labels).fillna(known["id"].astype(str))
    earned = known["month"] + (settings.return_timing == "next_month")
    returns = pd.DataFrame({"id": known["id"], "month": earned, "ret": rows.numbers[roles["ret"]]})
    for role in ("market_cap", "price"):
        if role in roles:
            # CRSP marks a bid-ask midpoint with a minus sign, which a cap made from it inherits.
            known[role] = np.abs(rows.numbers[roles[role]])
    if "spread" in roles:
        known["spread"] = rows.numbers[roles["spread"]]
    if "industry" in roles:
        known["industry"] = rows.labels[roles["industry"]]
    if "exchange" in roles:
        shown = {str(code): text for code, text in file.value_labels(roles["exchange"]).items()}
        exchange = pd.Categorical(rows.labels[roles["exchange"]].map(lambda c: shown.get(c, c)))
        known["nyse"] = _on_nyse(exchange, settings, problems)

    features = listed + [name for name in others if name not in rows.ignored]
    return Source(
        known=known,
        characteristics={name: rows.numbers[name] for name in features + regressors},
        features=features,
        returns=returns,
        return_kind=settings.return_kind,
        ignored={n: why for n, why in (ignored | rows.ignored).items() if n not in features},
        problems=problems.causes,
    )


def _on_nyse(exchange: pd.Categorical, settings: TablePanel, problems: Problems) -> np.ndarray:
    codes = {code.casefold() for code in settings.nyse_codes}
    nyse = exchange.isin([label for label in exchange.categories if label.casefold() in codes])
    if not nyse.any():
        problems.add(
            f"No stock's exchange is NYSE: {settings.path} has "
            f"{', '.join(exchange.categories[:8]) or 'no values'} there. List NYSE's own under "
            "`panel.nyse_codes`, or leave out `panel.columns.exchange`."
        )
    return nyse
