# boundsort: sort stocks on the bounds round machine-learning forecasts of their returns.
#
#     snakemake --cores 2                          the simulated demo in config.yaml
#     snakemake --cores 2 --configfile my.yaml     your study
#
# Each rule's `code` runs in a warm worker, and sees only the rule's inputs and params. `changes`
# compares those with what the result was last made from. docs/extending.md has more.

import sys
from pathlib import Path

# In a clone, the code beside this file wins over any installed copy. A user's statistics.py wins
# over nothing: the folders that Snakemake puts first go last.
sys.path.sort(key=lambda folder: Path(folder).resolve() in (Path.cwd(), Path(workflow.basedir)))
sys.path.insert(0, str(Path(workflow.snakefile).parent / "workflow_scripts"))

from boundsort.launch.workflow import Workflow

# This reads, checks and caches the data, since the test years depend on it.
boundsort = Workflow(workflow, config, rules, Path(workflow.snakefile))


include: "rules/common.smk"


envvars:
    boundsort.variable,


rule all:
    """The whole study, through to the report."""
    input:
        results / "report.html",
        results / "replication.zip",
        results / "panel/stocks.parquet",


rule fits:
    """Forecasts and residuals alone, with the fits of any variants."""
    input:
        expand(results / "forecasts/{model}/{year}.parquet", model=study.all_models, year=YEARS),
        expand(
            results / "residuals/{model}/{year}/fold1.parquet",
            model=study.pooled_models,
            year=YEARS,
        ),
        [of_design(name, "forecasts") for name in DESIGNS.refitted],
        results / "panel/stocks.parquet",


rule performance:
    """Everything up to tables/performance.csv, with what the legs held."""
    input:
        results / "tables/performance.csv",
        results / "tables/leg_sizes.csv",
        results / "panel/stocks.parquet",


include: "rules/fits.smk"
include: "rules/forecasts.smk"
include: "rules/bounds.smk"
include: "rules/uncertainty.smk"
include: "rules/portfolios.smk"
include: "rules/variants.smk"
include: "rules/analyses.smk"
include: "rules/report.smk"
include: "rules/housekeeping.smk"


onstart:
    boundsort.run.start()


onsuccess:
    boundsort.run.close()


onerror:
    boundsort.run.fail()
