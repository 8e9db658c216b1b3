"""What the tables, the figures and the page are given."""

from collections.abc import Callable
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Provenance:
    """What reproduces a study."""

    settings_yaml: str  # with every default filled in
    digests: dict[str, str]  # by input file
    versions: dict[str, str]  # by package
    seconds: dict[str, float]  # of each model's fits
    devices: list[str]
