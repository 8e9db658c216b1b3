# Only fits go through a cluster's queue, in batches of one model. Each reads the cached panel.


rule point_fit:
    """Train on the window's first years, tune on its last, and forecast the test year."""
    output:
        session.path(paths.FORECASTS),
        session.path(paths.POINT_RECORD),
    log:
        session.log(paths.FORECASTS),
    wildcard_constraints:
        model=session.one_of(study.models),
    priority: session.longest_first(paths.FORECASTS)
    group:
        session.batch
    threads: 1
    resources:
        mem_mb=session.memory(paths.FORECASTS),
        runtime=session.minutes(paths.FORECASTS),
        gres=session.gpu,
    run:
        session.execute(paths.FORECASTS, wildcards, log)


rule fold_fit:
    """Tune on one block of the window, and keep the residuals on the next."""
    output:
        session.path(paths.RESIDUALS),
        session.path(paths.FOLD_RECORD),
    log:
        session.log(paths.RESIDUALS),
    wildcard_constraints:
        model=session.one_of(study.models),
    priority: session.longest_first(paths.RESIDUALS)
    group:
        session.batch
    threads: 1
    resources:
        mem_mb=session.memory(paths.RESIDUALS),
        runtime=session.minutes(paths.RESIDUALS),
        gres=session.gpu,
    run:
        session.execute(paths.RESIDUALS, wildcards, log)
