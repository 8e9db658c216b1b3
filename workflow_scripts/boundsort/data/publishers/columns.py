"""Choosing the features and rows of a layout whose columns are known in advance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boundsort.data.checks.refusals import refuse_too_many_features, unknown_names
from boundsort.errors import InputError
from boundsort.study.layouts import PublishedPanel
from boundsort.study.settings import Study


class Choice(NamedTuple):
    features: list[str]
    named: list[str]  # what the study or the regression asks for by name, so must be numeric
    regressors: dict[str, str]
    ignored: dict[str, str]

    @property
    def unnamed(self) -> list[str]:
        """The features that `all` brought in. One that proves to be text is ignored."""
        return [name for name in self.features if name not in self.named]


def choose_columns(
    study: Study,
    columns: Iterable[str],
    barred: dict[str, str],
    regressors: dict[str, str],
    doubted: dict[str, str] | None = None,
) -> Choice:
    """Apply `features`, `exclude` and `rank_changes` to a layout's columns, ignoring case.

    `barred` says, by lower-case name, why a column can never be a feature. `regressors` are the
    layout's own columns for the rank-change regression; those that are absent are left out.
    `doubted` says why a column is no feature unless the study lists it or vouches for it.
    """
    panel = study.panel
    assert isinstance(panel, PublishedPanel)
    written = {name.casefold(): name for name in columns}
    causes: list[str] = []

    def find(names: Iterable[str], setting: str) -> list[str]:
        causes.extend(unknown_names(dict.fromkeys(names, setting), list(written.values())))
        return [written[name.casefold()] for name in names if name.casefold() in written]

    listing = isinstance(panel.features, list)
    listed = find(panel.features, "panel.features") if listing else []
    excluded = find(panel.exclude, "panel.exclude")
    chosen = find([name for _, name in study.rank_changes if name], "rank_changes")
    causes += [
        f"panel.features: {name} cannot be a feature: it is {barred[name.casefold()]}."
        for name in listed
        if name.casefold() in barred
    ]
    if causes:
        raise InputError(*causes)

    ignored = {}
    for folded, name in written.items():
        if folded in barred:
            ignored[name] = f"it is {barred[folded]}"
        elif name in excluded:
            ignored[name] = "it is listed under `exclude`"
        elif listing and name not in listed:
            ignored[name] = "it is not listed under `features`"
        elif doubted and folded in doubted and not listing and not panel.vouches_for(name):
            ignored[name] = doubted[folded]
    refuse_too_many_features(len(written) - len(ignored))
    own = {term: written[name] for term, name in regressors.items() if name in written}
    named = list(dict.fromkeys([*(n for n in listed if n not in ignored), *chosen, *own.values()]))
    return Choice([name for name in written.values() if name not in ignored], named, own, ignored)


def screen(rows: int, tests: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """Which rows pass every test, and the others counted under the first that they fail."""
    keep, dropped = np.ones(rows, bool), {}
    for reason, passes in tests.items():
        if failed := int((keep & ~passes).sum()):
            dropped[reason] = failed
        keep &= passes
    return keep, dropped
