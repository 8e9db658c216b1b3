# The variants of `sensitivity`. Those with the same forecasts and pools have one `design`, and
# launch/designs.py says which. They get their fits from the same rules as the study does.


def design_of(wildcards):
    return DESIGNS.named[wildcards.design]


rule variant_forecasts:
    """A test year's forecasts and pools under a design that is not the study's own."""
    input:
        changes("variant_forecasts"),
        point_fits=boundsort.saved_by("point_fit"),
        fold_fits=boundsort.saved_by("fold_fit"),
    output:
        forecasts=results / "variants/{model}/{design}/forecasts/{year}.parquet",
        pools=results / "variants/{model}/{design}/pools/{year}.parquet",
    log:
        results / "logs/variants/{model}/{design}/forecasts/{year}.parquet.log",
    wildcard_constraints:
        model=one_of(DESIGNS.models),
        design=one_of(DESIGNS.refitted),
        year=one_of(DESIGNS.years),
    localrule: True
    resources:
        mem_mb=boundsort.memory("variant_forecasts"),
    params:
        code=with_model_code(variant_jobs.forecasts_and_pools),
        settings=boundsort.only("window.years", "window.folds"),
        data=boundsort.data_of("window", "test year"),
    run:
        work(input, output, params, wildcards, log)


def variants_of(wildcards):
    compared = ("portfolio", "headline_level", "min_pool", "bootstrap", "seed")
    return {
        place: {"choices": variant.choices, "study": variant.study.only(*compared)}
        for place, variant in design_of(wildcards).variants.items()
    }


def is_checked(wildcards):
    """Whether to hold its forecasts to the test of `credibility`, which sees only the study's."""
    design = design_of(wildcards)
    return not (
        design.is_own or design.reading.study.simulated or design.reading.study.panel.vouch_for
    )


rule variant_gaps:
    """The headline level against the point sort, in each variant of one design."""
    input:
        changes("variant_gaps"),
        forecasts=lambda wildcards: of_design(wildcards.design, "forecasts"),
        pools=lambda wildcards: of_design(wildcards.design, "pools"),
    output:
        rows=results / "variants/{model}/{design}/gaps.parquet",
    log:
        results / "logs/variants/{model}/{design}/gaps.parquet.log",
    wildcard_constraints:
        model=one_of(DESIGNS.models),
        design=one_of(DESIGNS.named),
    localrule: True
    resources:
        mem_mb=boundsort.memory("variant_gaps"),
    params:
        code=code(variant_jobs.gaps),
        variants=variants_of,
        checked=is_checked,
        target=lambda wildcards: design_of(wildcards).reading.study.target,
        years=lambda wildcards: design_of(wildcards).reading.years,
        data=lambda wildcards: design_of(wildcards).reading.whole,
    run:
        work(input, output, params, wildcards, log)
