"""What the tables, the figures and the page are given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from boundsort.data.summary import Summary
from boundsort.study.settings import Study


@dataclass(frozen=True)
class Context:
    """A finished study. Results are read on demand, so that an exhibit reads only its own."""

    study: Study
    summary: Summary
    years: list[int]  # the test years, ascending
    # Any of `catalog.TABLES`, or `placebo_draws`. Months are text, and holdings have an `id`.
    table: Callable[[str], pd.DataFrame]
    # Every portfolio series, with `model`, `sort` and an integer `month`.
    series: Callable[[], pd.DataFrame]
    # One stock under every model and level: `model`, `sort`, `id`, an integer `month`,
    # `forecast`, `realized`, `lower` and `upper`.
    example_bands: Callable[[], pd.DataFrame]
    names: Mapping[str, str] = field(default_factory=dict)  # of models, as those frames have them

    def name(self, model: str) -> str:
        return self.names.get(model, model)

    @property
    def models(self) -> list[str]:
        return list(map(self.name, self.study.all_models))

    def with_names(self, names: Mapping[str, str]) -> "Context":
        """The same results, with each model under the name that a reader is to see."""

        def renaming(read: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
            def renamed(*arguments: str) -> pd.DataFrame:
                frame = read(*arguments)
                columns = frame.columns.intersection(["model", "rival"])
                return frame.assign(**{name: frame[name].replace(dict(names)) for name in columns})

            return cache(renamed)

        table, series = renaming(self.table), renaming(self.series)
        bands = renaming(self.example_bands)
        return Context(self.study, self.summary, self.years, table, series, bands, names)


@dataclass(frozen=True)
class Provenance:
    """What reproduces a study."""

    settings_yaml: str  # with every default filled in
    digests: dict[str, str]  # by input file
    versions: dict[str, str]  # by package
    seconds: dict[str, float]  # of each model's fits
    devices: list[str]
    date: str  # of the run
    commits: dict[str, str]  # of boundsort's clone and of the working folder, where they have one
