rule scales:
    """How large each stock's return should be, from its history and its characteristics."""
    input:
        changes("scales"),
    output:
        scales=results / "uncertainty/parts/scales.parquet",
    log:
        results / "logs/uncertainty/parts/scales.parquet.log",
    localrule: True
    resources:
        mem_mb=boundsort.memory("scales"),
    params:
        code=code(uncertainty_jobs.scales),
        target=study.target,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule fold_dispersion:
    """How far a year's fold fits disagree on its test rows."""
    input:
        changes("fold_dispersion"),
        models=boundsort.saved_by("fold_fit"),
    output:
        dispersion=results / "uncertainty/parts/folds/{model}.parquet",
    log:
        results / "logs/uncertainty/parts/folds/{model}.parquet.log",
    wildcard_constraints:
        model=one_of(study.pooled_models),
    localrule: True
    resources:
        mem_mb=boundsort.memory("fold_dispersion"),
    params:
        code=with_model_code(uncertainty_jobs.across_folds),
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule model_dispersion:
    """How far the fitted models disagree."""
    input:
        changes("model_dispersion"),
        forecasts=yearly("forecasts/{model}/{year}.parquet", model=study.models),
    output:
        dispersion=results / "uncertainty/parts/models.parquet",
    log:
        results / "logs/uncertainty/parts/models.parquet.log",
    localrule: True
    resources:
        mem_mb=boundsort.memory("model_dispersion"),
    params:
        code=code(uncertainty_jobs.across_models),
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


def folds_of_model(wildcards):
    fitted = wildcards.model in study.pooled_models
    return [results / f"uncertainty/parts/folds/{wildcards.model}.parquet"] * fitted


rule uncertainty:
    """Both dispersions and a calibrated interval, for each forecast."""
    input:
        changes("uncertainty"),
        forecasts=yearly("forecasts/{model}/{year}.parquet"),
        scales=results / "uncertainty/parts/scales.parquet",
        folds=folds_of_model,
        models=[results / "uncertainty/parts/models.parquet"] * (len(study.models) > 1),
    output:
        uncertainty=results / "uncertainty/{model}.parquet",
    log:
        results / "logs/uncertainty/{model}.parquet.log",
    wildcard_constraints:
        model=one_of(study.all_models),
    localrule: True
    resources:
        mem_mb=boundsort.memory("uncertainty"),
    params:
        code=code(uncertainty_jobs.of_one_model),
        coverage=study.interval_coverage,
        target=study.target,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
