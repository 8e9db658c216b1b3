"""The study: every setting and its default."""

import re
from contextlib import suppress
from decimal import Decimal
from os.path import normpath
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, Field, field_validator, model_validator

from boundsort.study.base import Count, ImportPath, Number, OneOrMore, OrNone, Section, Whole
from boundsort.study.choices import Choices
from boundsort.study.declared import select
from boundsort.study.inputs import Benchmark, FactorModel, Factors, VolatilityIndex
from boundsort.study.layouts import AnyPanel, Macro, OutsideForecasts
from boundsort.study.models import MODELS, CustomModel, Grid, Grids, ModelSettings, Values

POINT = "point"
LOWEST_LEVEL = 1e-6
LONGEST_NAME = 100
PAPERS_NAMES = {"enet": "ENet", "xgb": "XGBoost"}  # the others are in capitals
DEFAULT_BINS = (5, 10, 20)  # of `sensitivity`
VOLATILITY_YEARS = 3  # of returns before the test, which a control reads


def level_name(level: float) -> str:
    """Name a level by its percentage: 0.025 is `q2.5`."""
    return f"q{(Decimal(str(level)) * 100).normalize():f}"


def _fraction(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"levels are fractions between 0 and 1, not {level:g}: 5% is 0.05.")
    if level < LOWEST_LEVEL:
        raise ValueError(f"the lowest level is {LOWEST_LEVEL:g}, which is a stock's least error.")
    return level


def _coverage(share: float) -> float:
    if not 0.01 <= share <= 0.999:
        raise ValueError(f"give a fraction from 0.01 to 0.999, not {share:g}: 90% is 0.9.")
    return share


def _plain_name(kind: str, taken: str) -> AfterValidator:
    """For a name that becomes a path. `taken` is a pattern of those that are in use."""

    def check(name: str) -> str:
        plain = re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII) and len(name) <= LONGEST_NAME
        if not plain or re.fullmatch(taken, name.lower()):
            raise ValueError(
                f"{name[:40]!r} cannot name a {kind}. Start with a letter, use up to "
                f"{LONGEST_NAME} letters, digits, _ and -, and avoid the built-in {kind}s' names."
            )
        return name

    return AfterValidator(check)


def _typed(value: Any) -> Any:
    """Give text the type that it spells, for arguments whose types we cannot know."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    for number in (int, float):
        with suppress(ValueError):
            return number(value)
    return {"true": True, "True": True, "false": False, "False": False, "None": None}.get(
        value, value
    )


Level = Annotated[Number, AfterValidator(_fraction)]
ModelName = Annotated[str, _plain_name("model", "|".join(MODELS))]
FactorModelName = Annotated[str, _plain_name("factor model", "ff3|ff5")]
RuleName = Annotated[str, _plain_name("rule", r"q\d+")]
Coverage = Annotated[Number, AfterValidator(_coverage)]
Target = Literal["excess", "demeaned"]


class Window(Section):
    first_test_year: Whole | None = None
    """By default the first that the data allows."""
    last_test_year: Whole | None = None
    """By default the last that the data allows."""
    train_years: Count = 20
    """The years that the point fit trains on."""
    validation_years: Count = 5
    """The years, just before the test year, that choose its hyperparameters."""
    folds: Annotated[Whole, Field(ge=3)] = 5
    """Blocks that the window is cut into, one for each fold fit."""
    expanding: bool = False
    """Every window starts where the first test year's does, so the training years grow."""

    @property
    def years(self) -> int:
        return self.train_years + self.validation_years

    def in_year(self, year: int, first_test_year: int) -> "Window":
        """One test year's window, as a rolling one of the same length."""
        grown = self.train_years + self.expanding * (year - first_test_year)
        return self.model_copy(update={"train_years": grown, "expanding": False})


class Portfolio(Section):
    bins: Annotated[Whole, Field(ge=2)] = 10
    """Each leg holds one bin of the month's stocks."""
    cost_bps: Annotated[Number, Field(ge=0)] = 20
    """The cost of each unit traded, in basis points."""
    costs: Literal["flat", "spread"] = "flat"
    """`spread` charges half of each stock's own bid-ask spread, in place of `cost_bps`."""
    hold_bins: Count = 1
    """A stock is bought on entering the end bin, and kept while it is in this many end bins."""
    weighting: Literal["equal", "value", "capped_value"] = "equal"
    """Weights within a leg. `capped_value` limits a market cap to the 80th percentile."""
    breakpoints: Literal["all", "nyse", "non_micro"] = "all"
    """The stocks that set each leg's cut. `non_micro` are those above the 20th percentile."""
    min_price: OrNone[Annotated[Number, Field(gt=0)]] = None
    """Sort only stocks at or above this price."""
    min_cap_percentile: OrNone[Annotated[Number, Field(ge=1, lt=100)]] = None
    """Sort only stocks above this percentile (1 to 99) of market cap, NYSE's where known."""

    @model_validator(mode="after")
    def _buffer_within_the_bins(self) -> Self:
        if self.hold_bins > self.bins:
            raise ValueError(
                f"`hold_bins` is {self.hold_bins}, of only {self.bins} `bins`. Lower it."
            )
        return self

    @property
    def needs(self) -> dict[str, str]:
        """Each setting in use that needs a column of the panel, and that column."""
        asked = {
            ("weighting", "market_cap"): self.weighting != "equal",
            ("min_cap_percentile", "market_cap"): self.min_cap_percentile,
            ("min_price", "price"): self.min_price,
            ("breakpoints", "nyse"): self.breakpoints == "nyse",
            ("breakpoints", "market_cap"): self.breakpoints == "non_micro",
            ("costs", "spread"): self.costs == "spread",
        }
        return dict(pair for pair, in_use in asked.items() if in_use)


class Placebo(Section):
    draws: Annotated[Count, Field(le=100_000)] = 200
    """Permutations of each shuffle."""


class Bootstrap(Section):
    draws: Annotated[Count, Field(le=100_000)] = 5000
    """Resamples in the test of a gap between Sharpe ratios."""
    block_months: Count = 6
    """The length of each resampled block."""


class RankChanges(Section):
    size: str | None = None
    """The panel's column for SIZE."""
    beme: str | None = None
    """The panel's column for BEME."""
    op: str | None = None
    """The panel's column for OP."""
    inv: str | None = None
    """The panel's column for INV."""


class Report(Section):
    names: dict[str, Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]] = {}
    """What exhibits call each model, as in `xgb: GBRT`. By default the paper's names."""
    label_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")] | None = None
    """With `us`, a LaTeX table's label is `tab:us:baseline`. By default the folder's name."""


class SlurmPartitions(Section):
    cpu: Annotated[str, Field(pattern=r"^[\w.,-]+$")]
    """The partition for batches that ask for no GPU."""
    gpu: Annotated[str, Field(pattern=r"^[\w.,-]+$")]
    """The partition for those that ask for one."""


class Study(Section):
    results: Annotated[Path, AfterValidator(lambda path: Path(normpath(path.expanduser())))]
    """The results folder. By default `results/` and the study file's stem."""
    seed: Annotated[Whole, Field(ge=0)] = 0
    """The source of every random number in fits, placebos and the bootstrap."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where `xgb` and the networks are fitted. A cluster run must name `cpu` or `cuda`."""
    slurm_partitions: SlurmPartitions | None = None
    """Where Slurm runs batches with a GPU, and those without."""

    panel: AnyPanel
    """The stocks: a block with `layout` (by default `table`) and that layout's keys."""
    factors: OrNone[Factors] = Factors()
    """By default downloaded from French's library. `none`: a risk-free rate of 0, no alphas."""
    benchmark: OrNone[Benchmark] = None
    """What long-only returns are measured against. By default the Fama-French market."""
    volatility_index: OrNone[VolatilityIndex] = None
    """VXO or VIX, for the rank-change regressions."""
    macro: OrNone[Macro] = None
    """Welch and Goyal's predictors, which multiply every characteristic."""
    industry_dummies: bool = False
    """Add a dummy for each industry to the features."""
    factor_models: dict[FactorModelName, FactorModel] = {}
    """More factors to measure alphas against, by name."""

    window: Window = Window()
    target: Target = "excess"
    """What models learn: the `excess` return, or that less its month's mean (`demeaned`)."""
    models: OneOrMore[str] = []
    """By default the ten and any `custom_models`, or none beside `outside_forecasts`."""
    grids: Grids = Grids()
    custom_models: dict[ModelName, CustomModel] = {}
    """Your own regressors, by name."""
    combinations: dict[ModelName, Values[str]] = {}
    """Means of fitted models, by name, as in `mix: [enet, xgb]`. They fit nothing."""
    outside_forecasts: dict[ModelName, OutsideForecasts] = {}
    """Forecasts made elsewhere, by name. They get `forward` bounds."""

    levels: Annotated[OneOrMore[Level], Field(min_length=1, max_length=50)] = [0.01, 0.05, 0.10]
    """Quantiles of a stock's absolute errors. They are low ones: the bands are narrow."""
    headline_level: Level = 0.05
    """The level of the placebos, controls and rank changes. Unset, the level nearest to 0.05."""
    min_pool: Count = 1
    """Shorter pools count as empty."""
    interval_coverage: Coverage = 0.9
    """The share of returns that the calibrated intervals aim to hold."""
    sort_rules: dict[RuleName, ImportPath] = {}
    """Your own rules for the contest, by name: the import path of each one's function."""
    portfolio: Portfolio = Portfolio()
    newey_west_lags: Annotated[Whole, Field(ge=0)] = 6
    """Lags in the standard errors of means and alphas."""
    placebo: Placebo = Placebo()
    bootstrap: Bootstrap = Bootstrap()
    rank_changes: RankChanges = RankChanges()
    subperiods: OneOrMore[Whole] = []
    """Years that each start a new subperiod. By default the test months are halved."""
    example_stock: str | None = None
    """The stock whose bands are drawn. By default one with the longest test history."""
    report: Report = Report()
    sensitivity: OrNone[Choices] = {"portfolio.bins": [*DEFAULT_BINS], "min_pool": [1, 12, 60]}
    """Settings, written with dots, and their values: every combination is run. `none`: off."""

    @field_validator("custom_models")
    @classmethod
    def _typed_grids(cls, models: dict[str, CustomModel]) -> dict[str, CustomModel]:
        return {
            name: model.model_copy(update={"grid": _typed(model.grid)})
            for name, model in models.items()
        }

    @field_validator("levels", "subperiods")
    @classmethod
    def _in_order(cls, values: list[Any]) -> list[Any]:
        return sorted(set(values))

    @model_validator(mode="after")
    def _resolve_defaults(self) -> Self:
        """Fill in the defaults that depend on other settings."""
        given, settle = self.model_fields_set, self.__dict__.__setitem__
        if "models" not in given:
            settle("models", [*([] if self.outside_forecasts else MODELS), *self.custom_models])
        unfitted = {*self.outside_forecasts, *self.combinations}
        settle("models", [model for model in dict.fromkeys(self.models) if model not in unfitted])
        if "headline_level" not in given:
            settle("headline_level", min(self.levels, key=lambda a: abs(a - self.headline_level)))
        if "sensitivity" not in given and self.sensitivity:
            own = self.portfolio
            bins = [count for count in DEFAULT_BINS if count >= own.hold_bins] or [own.bins]
            settle("sensitivity", self.sensitivity | {"portfolio.bins": bins})
        return self

    @property
    def name(self) -> str:
        return self.results.resolve().name

    @property
    def simulated(self) -> bool:
        return self.panel.layout == "simulated"

    @property
    def all_models(self) -> list[str]:
        return [*self.pooled_models, *self.outside_forecasts]

    @property
    def pooled_models(self) -> list[str]:
        """Those that have residuals: the fitted models, then their combinations."""
        return [*self.models, *self.combinations]

    def members(self, model: str) -> list[str]:
        """The fitted models whose mean it is: itself, if it is one."""
        return [model] if model in self.models else self.combinations.get(model, [])

    @property
    def model_names(self) -> dict[str, str]:
        """As the exhibits write them. CSV and Parquet files keep the study's own."""
        usual = {
            model: PAPERS_NAMES.get(model, model.upper()) for model in MODELS
        } | self.report.names
        return {model: usual.get(model, model) for model in self.all_models}

    @property
    def label_prefix(self) -> str:
        return self.report.label_prefix or re.sub(r"[^A-Za-z0-9_.-]+", "-", self.name)

    @property
    def bounds(self) -> dict[str, float]:
        """The levels by name."""
        return {level_name(level): level for level in self.levels}

    @property
    def sorts(self) -> list[str]:
        """The names of the sorts that every table compares."""
        return [POINT, *self.bounds]

    @property
    def downloads(self) -> Path:
        return self.results / "downloads"

    @property
    def wrds_years(self) -> tuple[int | None, int | None]:
        """The first and last year of rows to fetch, where the study has such limits."""
        if getattr(getattr(self.panel, "crsp", self.panel), "download", None) is None:
            return None, None
        first, history = self.window.first_test_year, max(self.window.years, VOLATILITY_YEARS)
        return first and first - history - 1, self.window.last_test_year

    @property
    def model_grids(self) -> dict[str, Grid]:
        return {model: self.grid(model) for model in self.models}

    def grid(self, model: str) -> Grid:
        if model in self.custom_models:
            return self.custom_models[model].grid
        return dict(getattr(self.grids, MODELS[model].section))

    def model(self, name: str) -> ModelSettings:
        if custom := self.custom_models.get(name):
            return ModelSettings(name, custom.grid, custom.estimator, custom.features)
        return ModelSettings(name, self.grid(name))

    def only(self, *names: str) -> "Study":
        """What a rule passes to its job: these settings or properties, and no others."""
        return cast(Study, select(self, names))
