from boundsort.study.loading import make_study, read_settings


def load_study(files, overrides):
    """As a run reads them, without Snakemake."""
    return make_study({"results": f"results/{files[0].stem}", **read_settings(files, overrides)})
