rule portfolio:
    """Buy the highest upper bounds and sell the lowest lower ones, month by month."""
    input:
        session.inputs(paths.PORTFOLIOS),
    output:
        session.path(paths.PORTFOLIOS),
        session.path(paths.POSITIONS),
    log:
        session.log(paths.PORTFOLIOS),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.PORTFOLIOS),
    run:
        session.execute(paths.PORTFOLIOS, wildcards, log)
