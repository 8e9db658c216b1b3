# A fit is kept under a `key` made from its params, so it is never stale and never overwritten.
# The key also says whose fit it is: the study's own, or that of some variants of `sensitivity`.
# Only fits go through a cluster's queue, in batches of one model.
# Leave the `run` lines as they are: Snakemake repeats a job whose own have changed.


rule point_fit:
    """Train on the window's first years, and tune on its last."""
    input:
        changes("point_fit"),
    output:
        model=results / "saved_models/{model}/{year}/point-{key}.npz",
    log:
        results / "logs/saved_models/{model}/{year}/point-{key}.npz.log",
    wildcard_constraints:
        model=one_of(DESIGNS.fitted),
        year=one_of(DESIGNS.years),
    priority: boundsort.longest_first("point_fit")
    group:
        boundsort.batch
    resources:
        **boundsort.partition,
        mem_mb=boundsort.memory("point_fit"),
        runtime=boundsort.minutes("point_fit"),
        gres=boundsort.gpu,
    params:
        code=boundsort.fit_code,
        model=boundsort.model,
        fold=0,
        settings=boundsort.only("seed", "target", "window.years", "window.train_years"),
        data=boundsort.data_of("window"),
    run:
        work(input, output, params, wildcards, log)


rule fold_fit:
    """Tune on one block of the window, leave out the next, and train on the rest."""
    input:
        changes("fold_fit"),
    output:
        model=results / "saved_models/{model}/{year}/fold{fold}-{key}.npz",
    log:
        results / "logs/saved_models/{model}/{year}/fold{fold}-{key}.npz.log",
    wildcard_constraints:
        model=one_of(DESIGNS.fitted),
        year=one_of(DESIGNS.years),
        fold=one_of(DESIGNS.folds),
    priority: boundsort.longest_first("fold_fit")
    group:
        boundsort.batch
    resources:
        **boundsort.partition,
        mem_mb=boundsort.memory("fold_fit"),
        runtime=boundsort.minutes("fold_fit"),
        gres=boundsort.gpu,
    params:
        code=boundsort.fit_code,
        model=boundsort.model,
        fold=lambda wildcards: int(wildcards.fold),
        settings=boundsort.only("seed", "target", "window.years", "window.folds"),
        data=boundsort.data_of("window"),
    run:
        work(input, output, params, wildcards, log)
