rule forecasts:
    """Forecast the test year with its point fit."""
    input:
        changes("forecasts"),
        models=boundsort.saved_by("point_fit"),
    output:
        forecasts=results / "forecasts/{model}/{year}.parquet",
        record=results / "fits/{model}/{year}/point.json",
    log:
        results / "logs/forecasts/{model}/{year}.parquet.log",
    wildcard_constraints:
        model=one_of(study.models),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("forecasts"),
    params:
        code=with_model_code(forecast_jobs.from_model),
        data=boundsort.data_of("window", "test year"),
    run:
        work(input, output, params, wildcards, log)


rule residuals:
    """Each fold fit's errors on the block that it left out."""
    input:
        changes("residuals"),
        models=boundsort.saved_by("fold_fit"),
    output:
        residuals=expand(results / "residuals/{{model}}/{{year}}/fold{k}.parquet", k=FOLDS),
        records=expand(results / "fits/{{model}}/{{year}}/fold{k}.json", k=FOLDS),
    log:
        results / "logs/residuals/{model}/{year}/fold1.parquet.log",
    wildcard_constraints:
        model=one_of(study.models),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("residuals"),
    params:
        code=with_model_code(forecast_jobs.residuals),
        settings=boundsort.only("window.years", "window.folds"),
        data=boundsort.data_of("window"),
    run:
        work(input, output, params, wildcards, log)


def of_members(pattern, **values):
    def files(wildcards):
        members = study.combinations[wildcards.model]
        return expand(results / pattern, member=members, year=wildcards.year, **values)

    return files


rule combined_forecasts:
    """A combination's forecasts are the means of its members'."""
    input:
        changes("combined_forecasts"),
        members=of_members("forecasts/{member}/{year}.parquet"),
    output:
        forecasts=results / "forecasts/{model}/{year}.parquet",
        record=results / "fits/{model}/{year}/point.json",
    log:
        results / "logs/forecasts/{model}/{year}.parquet.log",
    wildcard_constraints:
        model=one_of(study.combinations),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("combined_forecasts"),
    params:
        code=code(forecast_jobs.combined_forecasts),
        data=boundsort.data_of("test year"),
    run:
        work(input, output, params, wildcards, log)


rule combined_residuals:
    """And so are its residuals."""
    input:
        changes("combined_residuals"),
        members=of_members("residuals/{member}/{year}/fold{k}.parquet", k=FOLDS),
    output:
        residuals=expand(results / "residuals/{{model}}/{{year}}/fold{k}.parquet", k=FOLDS),
    log:
        results / "logs/residuals/{model}/{year}/fold1.parquet.log",
    wildcard_constraints:
        model=one_of(study.combinations),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("combined_residuals"),
    params:
        code=code(forecast_jobs.combined_residuals),
        data=boundsort.data_of("window"),
    run:
        work(input, output, params, wildcards, log)


rule credibility:
    """Stop, before any table, at forecasts that are too good to be true."""
    input:
        changes("credibility"),
        forecasts=yearly("forecasts/{model}/{year}.parquet"),
        models=boundsort.saved_by("point_fit"),
    output:
        verdict=results / "analyses/credibility/{model}.json",
    log:
        results / "logs/analyses/credibility/{model}.json.log",
    wildcard_constraints:
        model=one_of(study.models),
    localrule: True
    resources:
        mem_mb=boundsort.memory("credibility"),
    params:
        code=with_model_code(credibility_jobs.check),
        vouch_for=study.panel.vouch_for,
        simulated=study.simulated,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule outside_forecasts:
    """A test year of forecasts that were made elsewhere."""
    input:
        changes("outside_forecasts"),
    output:
        forecasts=results / "forecasts/{model}/{year}.parquet",
    log:
        results / "logs/forecasts/{model}/{year}.parquet.log",
    wildcard_constraints:
        model=one_of(study.outside_forecasts),
        year=one_of(YEARS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("outside_forecasts"),
    params:
        code=code(forecast_jobs.from_outside),
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)


rule panel:
    """What `api.load` needs of the test years: caps, prices, exchanges and macro series."""
    input:
        changes("panel"),
    output:
        stocks=results / "panel/stocks.parquet",
        macro=results / "panel/macro.parquet",
    log:
        results / "logs/panel/stocks.parquet.log",
    localrule: True
    resources:
        mem_mb=boundsort.memory("panel"),
    params:
        code=code(forecast_jobs.held_rows),
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
