rule analysis:
    """One model's part of a table: its placebos, controls, rank changes and so on."""
    input:
        session.inputs(paths.ANALYSIS),
    output:
        session.path(paths.ANALYSIS),
    log:
        session.log(paths.ANALYSIS),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.ANALYSIS),
    run:
        session.execute(paths.ANALYSIS, wildcards, log)


rule table:
    """One table of all the models, as tidy CSV."""
    input:
        session.inputs(paths.TABLE),
    output:
        session.path(paths.TABLE),
        session.path(paths.TABLE_DATA),
    log:
        session.log(paths.TABLE),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.TABLE),
    run:
        session.execute(paths.TABLE, wildcards, log)
