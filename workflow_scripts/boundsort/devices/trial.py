"""Before a library gets a GPU, a tiny fit there must agree with the same fit on the CPU."""

import warnings

import numpy as np

from boundsort.data.panel import Panel
from boundsort.devices.driver import Card, NoGpuError, free_mb
from boundsort.forecasting.fit import fit_model
from boundsort.forecasting.moments import monthly_moments
from boundsort.forecasting.predict import forecast
from boundsort.forecasting.saved import family_module
from boundsort.forecasting.task import CudaBuild
from boundsort.study.models import family_of
from boundsort.study.settings import Study

STOCKS, MONTHS = 200, 24
TOLERANCE = 0.15  # of the forecasts' own deviation. The devices round differently.


def try_out(model: str, card: Card) -> int:
    """Run this in a worker that sees only that card. It gives the card's free memory, in MB."""
    build = family_module(family_of(model).module).cuda_build()
    if cause := unfit(build, card):
        raise NoGpuError(cause)
    free, expected = free_mb(), tiny_forecasts(model, "cpu")
    try:
        with warnings.catch_warnings(action="ignore"):
            found = tiny_forecasts(model, "cuda")
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise NoGpuError(
            f"{build.library} fails on the {card.name} ({first_line}). Install a build for that "
            "card and driver"
        ) from None
    if not np.sqrt(np.mean((found - expected) ** 2)) <= TOLERANCE * expected.std():
        raise NoGpuError(
            f"{build.library} gives other forecasts on the {card.name} than on the CPU. Install "
            "another build, or use another card"
        )
    return free


def unfit(build: CudaBuild, card: Card) -> str | None:
    """What can be told without a trial: whether the build, the driver or the card is the cause."""
    if build.version is None:
        return f"the installed {build.library} is a build for CPUs. Install its CUDA build"
    if card.cuda < build.version:
        return (
            f"{build.library} is built for CUDA {build.version}, and the driver runs only CUDA "
            f"{card.cuda}. Update the driver, or install a build for CUDA {card.cuda}"
        )
    if card.capability < build.least_card:
        has, needs = (".".join(map(str, each)) for each in (card.capability, build.least_card))
        return (
            f"the {card.name} has compute capability {has}, and {build.library} needs {needs}. "
            "Install a build for older cards"
        )
    return None


def tiny_forecasts(model: str, device: str) -> np.ndarray:
    """With a macro series and dummies, so that every part of a real fit runs."""
    rng, rows = np.random.default_rng(0), np.arange(STOCKS * MONTHS, dtype=np.int32)
    x = rng.uniform(-1, 1, (len(rows), 3)).astype(np.float32)
    y = x[:, 0] + 0.5 * np.sign(x[:, 1]) + 0.1 * rng.normal(size=len(rows))
    industries, macro = (rows % 2, ["a", "b"]), rng.normal(size=(MONTHS, 1))
    panel = Panel(rows, rows % STOCKS, rows // STOCKS, y, x, list("xyz"), *industries, macro)
    family = family_of(model)
    module = family_module(family.module)
    study = Study.model_validate(
        {
            "results": "unused",
            "panel": {"layout": "simulated"},
            "window": {"train_years": 1, "validation_years": 1},
            "grids": {family.section: module.TRIAL},
        }
    )
    fit = fit_model(
        panel, monthly_moments(panel), study.model(module.TRIAL_MODEL), study, 1972, 0, device
    )
    return forecast(fit, panel, rows, model)
