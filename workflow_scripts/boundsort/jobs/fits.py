"""One grid search, which ends in a saved model."""

from boundsort.forecasting.fit import fit_model
from boundsort.forecasting.saved import save_fit
from boundsort.jobs.job import Job


def make(job: Job) -> None:
    data, model, settings = job.params.data, job.params.model, job.params.settings
    year, fold = int(job.wildcards.year), job.params.fold
    fit = fit_model(data.panel(), data.moments(), model, settings, year, fold, job.device)
    save_fit(job.output.model, fit, made_from=job.facts)
