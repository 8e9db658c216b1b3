# boundsort: sort stocks on the bounds round machine-learning forecasts of their returns.
#
#     snakemake --cores 2                          the simulated demo in config.yaml
#     snakemake --cores 2 --configfile my.yaml     your study
#
# The rules say what is made. workflow_scripts/boundsort/jobs/plan.py says what each job depends on.

import sys
from pathlib import Path

# In a clone, the code beside this file wins over any installed copy.
sys.path.insert(0, str(Path(workflow.basedir) / "workflow_scripts"))

from boundsort.jobs import paths
from boundsort.launch.session import Session

session = Session(workflow)
study, plan = session.study, session.plan


wildcard_constraints:
    model=session.one_of(study.all_models),
    year=session.one_of(session.run.years),
    fold=session.one_of(range(1, study.window.folds + 1)),
    level=session.one_of(list(study.sorts)[1:]),
    sort=session.one_of(study.sorts),
    analysis=session.one_of(plan.analyses),
    table=session.one_of(plan.tables),
    figure=session.one_of(plan.figures),


rule all:
    """The whole study, through to the report."""
    input:
        session.paths(plan.names(paths.LATEX, table=plan.tables)),
        session.path(paths.REPORT),


rule fits:
    """Forecasts and residuals alone."""
    input:
        session.paths(plan.fits()),


rule performance:
    """Everything up to tables/performance.csv."""
    input:
        session.path(paths.TABLE.format(table="performance")),


include: "rules/data.smk"
include: "rules/forecasts.smk"
include: "rules/bounds.smk"
include: "rules/portfolios.smk"
include: "rules/analyses.smk"
include: "rules/report.smk"


onstart:
    session.start()


onsuccess:
    session.succeed()


onerror:
    session.fail()
