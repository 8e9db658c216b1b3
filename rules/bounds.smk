rule pools:
    """Gather each stock's absolute residuals from a test year's fold fits."""
    input:
        session.inputs(paths.POOLS),
    output:
        session.path(paths.POOLS),
    log:
        session.log(paths.POOLS),
    wildcard_constraints:
        model=session.one_of(study.models),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.POOLS),
    run:
        session.execute(paths.POOLS, wildcards, log)


rule bounds:
    """Put a band round each forecast: a low quantile of the stock's pool."""
    input:
        session.inputs(paths.BOUNDS),
    output:
        session.path(paths.BOUNDS),
    log:
        session.log(paths.BOUNDS),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.BOUNDS),
    run:
        session.execute(paths.BOUNDS, wildcards, log)
