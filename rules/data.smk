# The data is read, checked and cached as the Snakefile loads: the jobs depend on what it holds.


rule check:
    """Say what was read and what the study will cost. Fits nothing."""
    log:
        session.log("check"),
    localrule: True
    threads: 1
    resources:
        mem_mb=100,
    run:
        session.check(log)


rule outside_forecasts:
    """A test year of forecasts that were made elsewhere."""
    output:
        session.path(paths.FORECASTS),
    log:
        session.log(paths.FORECASTS),
    wildcard_constraints:
        model=session.one_of(study.outside_forecasts),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.FORECASTS),
    run:
        session.execute(paths.FORECASTS, wildcards, log)
