# The names that the rules share, and that a rule of your own may use.

from boundsort.analyses import catalog as analysis_catalog
from boundsort.jobs import analyses as analysis_jobs
from boundsort.jobs import bounds as bound_jobs
from boundsort.jobs import credibility as credibility_jobs
from boundsort.jobs import exhibits as exhibit_jobs
from boundsort.jobs import forecasts as forecast_jobs
from boundsort.jobs import importance as importance_jobs
from boundsort.jobs import package as package_jobs
from boundsort.jobs import portfolios as portfolio_jobs
from boundsort.jobs import uncertainty as uncertainty_jobs
from boundsort.jobs import variants as variant_jobs
from boundsort.launch.spellings import one_of
from boundsort.portfolios.sorts import contest
from boundsort.report import catalog as exhibit_catalog
from boundsort.report.page import TEMPLATES
from boundsort.study.settings import level_name

study, results = boundsort.study, boundsort.results
changes, code, work = boundsort.changes, boundsort.code, boundsort.run.work
with_model_code = boundsort.with_model_code

YEARS = boundsort.years
DESIGNS = boundsort.designs
FOLDS = range(1, study.window.folds + 1)
SORTS = boundsort.sorts
LEFT_OUT = exhibit_catalog.left_out(study, boundsort.summary)
TABLES = [table for table in exhibit_catalog.TABLES if table not in LEFT_OUT]
FIGURES = [figure for figure in exhibit_catalog.FIGURES if figure not in LEFT_OUT]


def yearly(pattern, **values):
    """The pattern's files for each of these values, and within each for every test year."""
    return expand(results / pattern, **values, year=YEARS, allow_missing=True)


def forecasts_or_uncertainty(reads):
    """A backtest's inputs. The file of a model's uncertainty has its forecasts too."""
    forecasts = yearly("forecasts/{model}/{year}.parquet")
    return dict(
        forecasts=lambda wildcards: [] if reads(wildcards) else forecasts,
        uncertainty=lambda wildcards: [results / f"uncertainty/{wildcards.model}.parquet"]
        * reads(wildcards),
    )


def of_design(name, folder):
    """A design's forecasts or pools, for each of its test years."""
    design, pattern = DESIGNS.named[name], "variants/{model}/{name}/{folder}/{year}.parquet"
    if design.model in design.reading.study.outside_forecasts:
        return []
    if design.is_own:
        pattern = "{folder}/{model}/{year}.parquet"
    values = dict(model=design.model, name=name, folder=folder, year=design.reading.years)
    return expand(results / pattern, **values)


def bounds_at(levels, **values):
    return yearly("bounds/{model}/{year}/{level}.parquet", **values, level=map(level_name, levels))


def gathered(reads):
    """The inputs of a table or a figure, by the names that jobs/gather.py reads them under.

    `reads` gives the sources that the job's analysis or exhibit declares.
    """
    models, parts = study.all_models, ["point", *(f"fold{fold}" for fold in FOLDS)]
    files = {
        "series": expand(results / "portfolios/{m}/{sort}.parquet", m=models, sort=study.sorts),
        "contest": [
            results / f"portfolios/{model}/{name}.parquet"
            for model in models
            for name in ["point", *(rule.name for rule in contest(study, model))]
        ],
        "trades": expand(results / "orders/{m}/{sort}.parquet", m=models, sort=study.sorts),
        "example_bands": bounds_at(study.levels, model=models),
        "fits": yearly("fits/{model}/{year}/{part}.json", model=study.models, part=parts),
        "importance": expand(results / "analyses/importance/{m}.parquet", m=study.pooled_models),
        "variants": [
            results / f"variants/{design.model}/{name}/gaps.parquet"
            for name, design in DESIGNS.named.items()
        ],
    }

    def if_read(source):
        return lambda wildcards: files[source] if source in reads(wildcards) else []

    def analyses(wildcards):
        names = [name for name in reads(wildcards) if name in analysis_catalog.PER_MODEL]
        own = expand(results / "analyses/{name}/{model}.parquet", name=names, model=models)
        return own + if_read("importance")(wildcards)

    return dict(
        series=lambda wildcards: if_read("series")(wildcards) + if_read("contest")(wildcards),
        orders=if_read("trades"),
        bounds=if_read("example_bands"),
        fits=if_read("fits"),
        variants=if_read("variants"),
        analyses=analyses,
        credible=expand(results / "analyses/credibility/{model}.json", model=study.models),
    )
