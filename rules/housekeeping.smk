rule check:
    """Say what was read and what the study will cost. Fits nothing."""
    localrule: True
    run:
        boundsort.run.check(rules.all.input)


rule unused_fits:
    """Show the kept fits that the study no longer uses."""
    localrule: True
    run:
        boundsort.run.prune(rules.all.input, delete=False)


rule delete_unused_fits:
    """Remove them."""
    localrule: True
    run:
        boundsort.run.prune(rules.all.input, delete=True)


STRAYS = boundsort.strays()


rule stray:
    """Snakemake would call a file up to date if its path matched no rule."""
    input:
        lambda wildcards: boundsort.own_path(STRAYS[wildcards.path]),
    output:
        "{path}",
    wildcard_constraints:
        path=one_of(STRAYS),
    localrule: True
