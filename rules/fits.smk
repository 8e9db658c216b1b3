# A fit is kept under a `key` made from its params, so it is never stale and never overwritten.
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
        model=one_of(study.models),
        year=one_of(YEARS),
    priority: boundsort.longest_first("point_fit")
    group:
        boundsort.batch
    resources:
        mem_mb=boundsort.memory("point_fit"),
        runtime=boundsort.minutes("point_fit"),
        gres=boundsort.gpu,
    params:
        code=lambda wildcards: boundsort.fit_code(wildcards.model),
        model=lambda wildcards: study.model(wildcards.model),
        fold=0,
        settings=study.only("seed", "window.years", "window.train_years"),
        data=boundsort.data_of_years(-study.window.years, -1),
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
        model=one_of(study.models),
        year=one_of(YEARS),
        fold=one_of(FOLDS),
    priority: boundsort.longest_first("fold_fit")
    group:
        boundsort.batch
    resources:
        mem_mb=boundsort.memory("fold_fit"),
        runtime=boundsort.minutes("fold_fit"),
        gres=boundsort.gpu,
    params:
        code=lambda wildcards: boundsort.fit_code(wildcards.model),
        model=lambda wildcards: study.model(wildcards.model),
        fold=lambda wildcards: int(wildcards.fold),
        settings=study.only("seed", "window.years", "window.folds"),
        data=boundsort.data_of_years(-study.window.years, -1),
    run:
        work(input, output, params, wildcards, log)
