rule latex:
    """One table as booktabs LaTeX."""
    input:
        session.inputs(paths.LATEX),
    output:
        session.path(paths.LATEX),
    log:
        session.log(paths.LATEX),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.LATEX),
    run:
        session.execute(paths.LATEX, wildcards, log)


rule figure:
    """One figure, as PDF and PNG."""
    input:
        session.inputs(paths.FIGURE_PDF),
    output:
        session.path(paths.FIGURE_PDF),
        session.path(paths.FIGURE_PNG),
    log:
        session.log(paths.FIGURE_PDF),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.FIGURE_PDF),
    run:
        session.execute(paths.FIGURE_PDF, wildcards, log)


rule page:
    """The report: one HTML file that opens offline."""
    input:
        session.inputs(paths.REPORT),
    output:
        session.path(paths.REPORT),
    log:
        session.log(paths.REPORT),
    localrule: True
    threads: 1
    resources:
        mem_mb=session.memory(paths.REPORT),
    run:
        session.execute(paths.REPORT, wildcards, log)
