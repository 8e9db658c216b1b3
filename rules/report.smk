# The settings that notes, captions and labels may state.
SHOWN = (
    *("all_models", "models", "combinations", "levels", "headline_level", "simulated", "factors"),
    *("portfolio", "window", "target", "seed", "newey_west_lags", "bootstrap", "placebo"),
    *("sensitivity", "interval_coverage", "model_names"),
)


def figure_reads(tables):
    """What the job's figure declares: either its tables, or its other sources."""
    return lambda wildcards: [
        name
        for name in exhibit_catalog.FIGURES[wildcards.figure].reads
        if (name in TABLES) == tables
    ]


def tables_named(names):
    return expand(results / "analyses/{table}.parquet", table=names)


rule latex:
    """One table as booktabs LaTeX."""
    input:
        changes("latex"),
        tables=tables_named(["{table}", "leg_sizes"]),
    output:
        tex=results / "tables/{table}.tex",
    log:
        results / "logs/tables/{table}.tex.log",
    wildcard_constraints:
        table=one_of(TABLES),
    localrule: True
    resources:
        mem_mb=boundsort.memory("latex"),
    params:
        code=code(exhibit_jobs.latex, *exhibit_catalog.MODULES),
        settings=study.only(*SHOWN, "label_prefix", "report.label_prefix"),
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule figure:
    """One figure, as PDF and PNG."""
    input:
        changes("figure"),
        **gathered(figure_reads(tables=False)),
        tables=lambda wildcards: tables_named(figure_reads(tables=True)(wildcards)),
    output:
        pdf=results / "figures/{figure}.pdf",
        png=report(results / "figures/{figure}.png", category="Figures"),
    log:
        results / "logs/figures/{figure}.pdf.log",
    wildcard_constraints:
        figure=one_of(FIGURES),
    localrule: True
    resources:
        mem_mb=boundsort.memory("figure"),
    params:
        code=code(exhibit_jobs.figure, *exhibit_catalog.MODULES),
        settings=study.only(*SHOWN),
        example_stock=lambda wildcards: study.example_stock,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


ON_THE_PAGE = dict(
    gathered(lambda wildcards: ["fits"]),
    tables=tables_named(TABLES),
    exhibits=expand(results / "tables/{name}.{kind}", name=TABLES, kind=["csv", "tex"])
    + expand(results / "figures/{name}.{kind}", name=FIGURES, kind=["pdf", "png"]),
)


rule page:
    """The report: one HTML file that opens offline."""
    input:
        changes("page"),
        **ON_THE_PAGE,
    output:
        html=report(results / "report.html", category="Report"),
    log:
        results / "logs/report.html.log",
    localrule: True
    resources:
        mem_mb=boundsort.memory("page"),
    params:
        code=code(exhibit_jobs.page, *exhibit_catalog.MODULES, *TEMPLATES),
        settings=study.only(*SHOWN, "panel", "outside_forecasts"),
        name=lambda wildcards: study.name,
        study_file=lambda wildcards: boundsort.study_file(),
        check=lambda wildcards: boundsort.data_check(),
        input_digests=boundsort.run.reading.input_digests,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule package:
    """What `boundsort export` hands out: all that reproduces the study, and none of its data."""
    input:
        changes("package"),
        **ON_THE_PAGE,
        portfolios=[
            results / f"portfolios/{model}/{sort}.parquet"
            for model in study.all_models
            for sort in [*study.sorts, *(rule.name for rule in contest(study, model))]
        ],
    output:
        package=results / "replication.zip",
    log:
        results / "logs/replication.zip.log",
    localrule: True
    resources:
        mem_mb=boundsort.memory("package"),
    params:
        code=code(package_jobs.make, *exhibit_catalog.MODULES, *TEMPLATES, package_jobs.README),
        settings=study.only(*SHOWN, "panel", "outside_forecasts"),
        name=lambda wildcards: study.name,
        study_file=lambda wildcards: boundsort.replication["study_file"],
        inputs=lambda wildcards: boundsort.replication["inputs"],
        modules=lambda wildcards: boundsort.replication["modules"],
        check=lambda wildcards: boundsort.data_check(shareable=True),
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
