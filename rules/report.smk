# The settings that notes, captions and labels may state.
SHOWN = (
    *("all_models", "models", "combinations", "levels", "headline_level", "simulated", "factors"),
    *("portfolio", "window", "target", "seed", "newey_west_lags", "bootstrap", "placebo"),
    *("sensitivity", "interval_coverage"),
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
        settings=study.only(*SHOWN),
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


rule page:
    """The report: one HTML file that opens offline."""
    input:
        changes("page"),
        **gathered(lambda wildcards: ["fits"]),
        tables=tables_named(TABLES),
        figures=expand(results / "figures/{figure}.png", figure=FIGURES),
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
