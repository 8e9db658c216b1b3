# Each analysis declares the settings and the results that it reads, beside its code.
PER_MODEL, ACROSS = analysis_catalog.PER_MODEL, analysis_catalog.ACROSS


def levels_of_analysis(wildcards):
    return study.levels if PER_MODEL[wildcards.analysis].all_levels else [study.headline_level]


def pools_of_analysis(wildcards):
    read = PER_MODEL[wildcards.analysis].pools and wildcards.model in study.pooled_models
    return yearly("pools/{model}/{year}.parquet") if read else []


def residuals_of_analysis(wildcards):
    read = PER_MODEL[wildcards.analysis].residuals and wildcards.model in study.pooled_models
    files = results / "residuals/{{model}}/{year}/fold{k}.parquet"
    return expand(files, year=YEARS, k=FOLDS) if read else []


def settings_of_table(wildcards):
    return study.only(*ACROSS[wildcards.table].settings if wildcards.table in ACROSS else ())


rule analysis:
    """One model's part of a table: its placebos, controls, rank changes and so on."""
    input:
        changes("analysis"),
        **forecasts_or_uncertainty(lambda wildcards: PER_MODEL[wildcards.analysis].uncertainty),
        bounds=lambda wildcards: bounds_at(levels_of_analysis(wildcards)),
        pools=pools_of_analysis,
        residuals=residuals_of_analysis,
    output:
        rows=results / "analyses/{analysis}/{model}.parquet",
    log:
        results / "logs/analyses/{analysis}/{model}.parquet.log",
    wildcard_constraints:
        analysis=one_of(PER_MODEL.keys() - LEFT_OUT),
        model=one_of(study.all_models),
    localrule: True
    resources:
        mem_mb=boundsort.memory("analysis"),
    params:
        code=code(analysis_jobs.of_one_model),
        analysis=lambda wildcards: PER_MODEL[wildcards.analysis],
        settings=lambda wildcards: study.only(*PER_MODEL[wildcards.analysis].settings),
        levels=levels_of_analysis,
        target=study.target,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule importance:
    """What one model's saved point fits lose without each characteristic."""
    input:
        changes("importance"),
        forecasts=yearly("forecasts/{model}/{year}.parquet"),
        models=boundsort.saved_by("point_fit"),
    output:
        rows=results / "analyses/importance/{model}.parquet",
    log:
        results / "logs/analyses/importance/{model}.parquet.log",
    wildcard_constraints:
        model=one_of(study.pooled_models),
    localrule: True
    resources:
        mem_mb=boundsort.memory("importance"),
    params:
        code=with_model_code(importance_jobs.make),
        target=study.target,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule table:
    """One table of all the models: as tidy CSV, and as Parquet for what is made from it."""
    input:
        changes("table"),
        **gathered(lambda wildcards: analysis_catalog.sources(wildcards.table)),
    output:
        csv=report(results / "tables/{table}.csv", category="Tables"),
        parquet=results / "analyses/{table}.parquet",
    log:
        results / "logs/tables/{table}.csv.log",
    wildcard_constraints:
        table=one_of(TABLES),
    localrule: True
    resources:
        mem_mb=boundsort.memory("table"),
    params:
        code=code(analysis_jobs.table),
        analysis=lambda wildcards: ACROSS.get(wildcards.table),
        settings=settings_of_table,
        simulated=study.simulated,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
