"""Which of a study's variants a job serves.

A design is all that one model's forecasts and pools rest on. Variants that differ only in later
settings have one design, and share its jobs. Designs share every fit that has the same key.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from boundsort.launch.declarations import DESIGN, KEY
from boundsort.launch.reading import Reading, reading_settings
from boundsort.tracking.digests import digest


class Design(NamedTuple):
    model: str
    variants: dict[int, Reading]  # by their places in the grid
    is_own: bool  # the study's, whose forecasts and pools it then reads

    @property
    def reading(self) -> Reading:
        return next(iter(self.variants.values()))


def _name(reading: Reading, model: str) -> str:
    study = reading.study
    fitted = [repr(study.model(member)) for member in study.members(model)]
    fitting = [study.seed, study.target, repr(study.window)] if fitted else reading.years
    return digest(model, reading_settings(study), fitted, fitting)[:12]


class Designs:
    def __init__(self, own: Reading) -> None:
        self.own = own
        self.named: dict[str, Design] = {}
        self.of_key: dict[str, str] = {}  # for each fit that only variants use, one such design
        for place, variant in enumerate(own.variants):
            for model in variant.study.all_models:
                name = _name(variant, model)
                is_own = model in own.study.all_models and name == _name(own, model)
                self.named.setdefault(name, Design(model, {}, is_own)).variants[place] = variant
        # Those that need forecasts and pools of their own.
        self.refitted = {
            name: design
            for name, design in self.named.items()
            if not design.is_own and design.model in design.reading.study.pooled_models
        }
        everyone = [own, *own.variants]
        self.models = list(dict.fromkeys(m for each in everyone for m in each.study.all_models))
        self.fitted = list(dict.fromkeys(m for each in everyone for m in each.study.models))
        self.years = sorted({year for each in everyone for year in each.years})
        self.folds = range(1, max(each.study.window.folds for each in everyone) + 1)

    def name_in(self, wildcards: Any) -> str | None:
        """The job's design. None stands for the study itself."""
        return wildcards.get(DESIGN) or self.of_key.get(wildcards.get(KEY))

    def reading(self, name: str | None) -> Reading:
        return self.named[name].reading if name else self.own

    def with_fit(self, wildcards: Mapping[str, str]) -> Iterator[str | None]:
        """Each design that has a fit of this model, year and fold. The study's own is first."""
        model, year, fold = wildcards["model"], int(wildcards["year"]), wildcards.get("fold", 0)
        for name in [None, *(name for name, it in self.refitted.items() if it.model == model)]:
            study, years = self.reading(name).study, self.reading(name).years
            if model in study.models and year in years and int(fold) <= study.window.folds:
                yield name
