def levels_of_sort(wildcards):
    """The point sort of outside forecasts starts with their bounds, so it reads those too."""
    if (sort := SORTS[wildcards.sort]).reads_widths:
        return [sort.level]
    return [study.headline_level] if wildcards.model in study.outside_forecasts else []


def code_of_sort(wildcards):
    """With the module of a user's own rule."""
    path = study.sort_rules.get(wildcards.sort)
    return code(portfolio_jobs.make, *([path.rpartition(".")[0]] if path else []))


rule portfolio:
    """Buy the highest long scores and sell the lowest short scores, month by month."""
    input:
        changes("portfolio"),
        **forecasts_or_uncertainty(lambda wildcards: SORTS[wildcards.sort].reads_uncertainty),
        bounds=lambda wildcards: bounds_at(levels_of_sort(wildcards)),
    output:
        series=results / "portfolios/{model}/{sort}.parquet",
        positions=results / "positions/{model}/{sort}.parquet",
        orders=results / "orders/{model}/{sort}.parquet",
    log:
        results / "logs/portfolios/{model}/{sort}.parquet.log",
    wildcard_constraints:
        model=one_of(study.all_models),
        sort=one_of(SORTS),
    localrule: True
    resources:
        mem_mb=boundsort.memory("portfolio"),
    params:
        code=code_of_sort,
        sort=lambda wildcards: SORTS[wildcards.sort],
        levels=levels_of_sort,
        portfolio=study.portfolio,
        target=study.target,
        years=YEARS,
        data=boundsort.data,
    run:
        work(input, output, params, wildcards, log)
