"""Finished studies to present: the real analyses, run on a small made-up market."""

import json
import tempfile
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from boundsort.analyses.catalog import ACROSS, PER_MODEL
from boundsort.analyses.referee.sensitivity import variant_gap
from boundsort.analyses.tools.sorts import run_sort
from boundsort.data.summary import Pairing, Summary
from boundsort.months import january, month_name
from boundsort.portfolios.sorts import bound_sort
from boundsort.report import catalog
from boundsort.report.context import Context, Provenance
from boundsort.report.formats.spreadsheet import csv_text
from boundsort.report.formats.tables import latex_text
from boundsort.report.page import page_html
from boundsort.study.settings import Portfolio, level_name
from tests.analyses import builders

ODD_TEXT = [
    "<b>",
    "a_b&c",
    "$x$",
    "=1+1",
    "[1]*",
    "50% #{~^}\\",
    "Société Łódź",
    "株式会社",
    "W" * 40,
]
LONG_NAME = "my_very_long-name_for_a_Gradient_Machine"
TABLE = {"path": __file__, "features": "all", "return_timing": "own_month", "return_kind": "total"}
PROVENANCE = Provenance(
    "seed: 0\nexample_stock: <b>\n",
    {"a_b&c.csv": "ab12" * 16},
    {"numpy": "2"},
    {"fits": 61},
    ["cpu"],
    "2020-02-03",
    {"boundsort": "0123456789"},
)


def make_summary(panel, market, **changes):
    first, last = int(panel.month[0]), int(panel.month[-1])
    series = {name: getattr(market, name) for name in ("rf", "benchmark", "ff3", "ff5")}
    series["volatility_index"] = market.volatility_index
    example = Pairing(id="A", known_month=0, features={}, holding_month=1, ret=0, rf=0, realized=0)
    fields = {
        "layout": "simulated",
        "rows": len(panel.month),
        "stocks": len(panel.ids),
        "first_month": first,
        "last_month": last,
        "last_return_month": last - 1,
        "stocks_by_month": np.bincount(panel.month - first).tolist(),
        "missing_returns": 0,
        "missing_by_feature": dict.fromkeys(panel.feature_names, 0),
        "macro_series": [],
        "industries": 0,
        "attributes": [] if panel.market_cap is None else ["market_cap", "price", "nyse"],
        "regressors": {term: f"{term}_<b>" for term in panel.regressors},
        "ignored": {},
        "dropped": {},
        "spans": {k: (s.index[0], s.index[-1]) for k, s in series.items() if s is not None},
        "outside_spans": {},
        "benchmark_name": market.benchmark_name,
        "example": example,
        "notes": [],
        "warnings": [],
    }
    return Summary(**fields | changes)


def make_context(test_years=4, bare=False, odd_ids=False, **settings):
    """`bare` has no factors, volatility index, market caps, prices or exchanges."""
    study = builders.make_study(**settings)
    panel = builders.make_panel(years=builders.WINDOW_YEARS + test_years)
    if odd_ids:
        panel = replace(panel, ids=np.resize(ODD_TEXT, len(panel.ids)))
    market = builders.make_market(panel)
    if bare:
        panel = replace(panel, market_cap=None, price=None, nyse=None, regressors={})
        market = replace(market, ff3=None, ff5=None, volatility_index=None)
    years = [builders.FIRST_TEST_YEAR + year for year in range(test_years)]

    @cache
    def backtest(model):
        noise = np.random.default_rng(list(model.encode())).normal(0, 0.5, panel.features.shape)
        return builders.make_backtest(
            replace(panel, features=panel.features + noise),
            market=market,
            model=model,
            levels=study.levels,
            outside=model in study.outside_forecasts,
        )

    @cache
    def series():
        return builders.make_series(map(backtest, study.all_models), study, rules=True)

    @cache
    def variants():
        rows = []
        for model, (place, bins) in product(study.all_models, enumerate([4, 5])):
            variant = study.model_copy(update={"portfolio": Portfolio(bins=bins)})
            choices = json.dumps({"portfolio.bins": bins, "panel.path": ODD_TEXT[place + 1]})
            gap = variant_gap(backtest(model), backtest(model).half_widths[0.05], variant)
            rows.append({"place": place, "choices": choices, "model": model} | gap)
        return pd.DataFrame(rows)

    @cache
    def table(name):
        if name == "importance":
            rows = pd.DataFrame(product(study.models, ODD_TEXT[:7]), columns=["model", "feature"])
            return rows.assign(importance=np.random.default_rng(0).normal(0, 0.001, len(rows)))
        if name == "trades":
            orders = run_sort(
                backtest(study.all_models[0]), study.portfolio, bound_sort(0.05)
            ).orders
            orders = orders.assign(id=panel.ids[orders.pop("stock")], month="2009-12")
            return orders.assign(model=study.all_models[0], sort="q5")
        if name in ACROSS:
            analysis = ACROSS[name]
            given = {
                "series": series,
                "contest": series,
                "market": lambda: market,
                "fits": lambda: _fits(study, years),
                "variants": variants,
            }
            reads = [given[each]() if each in given else table(each) for each in analysis.reads]
            settings = [study.only(*analysis.settings)] if analysis.settings else []
            return analysis.function(*reads, *settings)
        analysis, own = PER_MODEL[name].function, study.only(*PER_MODEL[name].settings)
        parts = [analysis(backtest(m), own).assign(model=m) for m in study.all_models]
        rows = pd.concat(parts, ignore_index=True)
        if name == "holdings":
            rows = rows.assign(id=panel.ids[rows.pop("stock")], month=rows.month.map(month_name))
        return rows

    def example_bands():
        parts = []
        for test in map(backtest, study.all_models):
            own = test.stock == np.bincount(test.stock).argmax()
            for level, width in test.half_widths.items():
                band = {"lower": test.forecast - width, "upper": test.forecast + width}
                values = {"month": test.month, "forecast": test.forecast, "realized": test.realized}
                names = {"model": test.model, "sort": level_name(level), "id": "$x$ <b>"}
                parts.append(pd.DataFrame(names | values | band)[own])
        return pd.concat(parts)

    spans = dict.fromkeys(study.outside_forecasts, (january(years[0]), int(panel.month[-1])))
    summary = make_summary(panel, market, layout=study.panel.layout, outside_spans=spans)
    return Context(study, summary, years, table, series, example_bands)


def _fits(study, years):
    rng = np.random.default_rng(0)
    return [
        {
            "model": model,
            "year": year,
            "fold": fold,
            "chosen": {k: v[rng.integers(len(v))] for k, v in study.grid(model).items()},
            "features": 94,
            "constant": model == "nn5" and year < years[0] + 2,
        }
        for model in study.models
        for year in years
        for fold in range(study.window.folds + 1)
    ]


def with_tables(context, **tables):
    return replace(context, table=lambda n: tables[n] if n in tables else context.table(n))


def all_undefined(context):
    """The same study, with no statistic defined and no portfolio returns."""

    def table(name):
        frame = context.table(name)
        statistics = [name for name in frame.select_dtypes(float) if name != "level"]
        return frame.assign(**dict.fromkeys(statistics, np.nan))

    return replace(
        context,
        table=table,
        series=lambda: context.series()[:0],
        example_bands=lambda: context.example_bands()[:0],
    )


@cache
def study_named(name):
    custom = {"estimator": "sklearn.linear_model.Ridge", "grid": {"a_<b>": ODD_TEXT}}
    outside = {"mine": {"path": __file__, "dated_by": "holding_month"}}
    return {
        "ten_models": lambda: make_context(),
        "one_model": lambda: make_context(models="enet", levels=0.05, panel=TABLE),
        "odd_text": lambda: make_context(
            odd_ids=True,
            models=[LONG_NAME, "nn5"],
            custom_models={LONG_NAME: custom},
            levels=[0.005, 0.01, 0.025, 0.05, 0.1, 0.25],
        ),
        "outside_only": lambda: make_context(
            bare=True, outside_forecasts=outside, factors="none", panel=TABLE
        ),
        "one_year": lambda: make_context(test_years=1, bare=True, models="pcr"),
        "undefined": lambda: all_undefined(study_named("one_model")),
    }[name]()


def shown(names, context):
    absent = catalog.left_out(context.study, context.summary)
    return [name for name in names if name not in absent]


def make_page(context, png, name="a_b&c <b>", **options):
    """The page, with one picture standing in for every figure that has none of its own."""
    with tempfile.TemporaryDirectory() as folder:
        contents = {}
        for each in shown(catalog.FIGURES, context):
            contents |= {f"{each}.png": png(each).read_bytes(), f"{each}.pdf": b"%PDF"}
        for each in shown(catalog.TABLES, context):
            csv = csv_text(context.table(each), context.study.simulated)
            contents[f"{each}.csv"] = csv.encode()
            contents[f"{each}.tex"] = latex_text(catalog.TABLES[each], context).encode()
        files = {file: Path(folder, file) for file in contents}
        for file, content in contents.items():
            files[file].write_bytes(content)
        check = [("Panel", ["60 stocks <b>"])]
        return page_html(context, name, files, check, PROVENANCE, **options)
