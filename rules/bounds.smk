rule pools:
    """Gather each stock's absolute residuals from a test year's fold fits."""
    input:
        changes("pools"),
        residuals=expand(results / "residuals/{{model}}/{{year}}/fold{k}.parquet", k=FOLDS),
    output:
        pools=results / "pools/{model}/{year}.parquet",
    log:
        results / "logs/pools/{model}/{year}.parquet.log",
    wildcard_constraints:
        model=one_of(study.pooled_models),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("pools"),
    params:
        code=code(bound_jobs.pools),
        data=boundsort.data_of("test year"),
    run:
        work(input, output, params, wildcards, log)


rule bounds:
    """Put a band round each forecast: a low quantile of the stock's pool."""
    input:
        changes("bounds"),
        forecasts=results / "forecasts/{model}/{year}.parquet",
        pools=results / "pools/{model}/{year}.parquet",
    output:
        bounds=results / "bounds/{model}/{year}/{level}.parquet",
    log:
        results / "logs/bounds/{model}/{year}/{level}.parquet.log",
    wildcard_constraints:
        model=one_of(study.pooled_models),
        year=one_of(YEARS),
        level=one_of(study.bounds),
    localrule: True
    resources:
        mem_mb=boundsort.memory("bounds"),
    params:
        code=code(bound_jobs.from_pools),
        level=lambda wildcards: study.bounds[wildcards.level],
        min_pool=study.min_pool,
        data=boundsort.data_of("test year"),
    run:
        work(input, output, params, wildcards, log)


def forecasts_so_far(wildcards):
    return yearly("forecasts/{model}/{year}.parquet")[: YEARS.index(int(wildcards.year)) + 1]


rule forward_bounds:
    """Outside forecasts have no pools: take the quantile of the stock's earlier errors."""
    input:
        changes("forward_bounds"),
        forecasts=forecasts_so_far,
    output:
        bounds=results / "bounds/{model}/{year}/{level}.parquet",
    log:
        results / "logs/bounds/{model}/{year}/{level}.parquet.log",
    wildcard_constraints:
        model=one_of(study.outside_forecasts),
        year=one_of(YEARS),
        level=one_of(study.bounds),
    localrule: True
    resources:
        mem_mb=boundsort.memory("forward_bounds"),
    params:
        code=code(bound_jobs.from_past_errors),
        level=lambda wildcards: study.bounds[wildcards.level],
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
