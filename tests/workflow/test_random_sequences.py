"""Whatever is edited, built or killed on the way, a study ends as it would from nothing."""

import os
import random
import signal
import time
from contextlib import suppress

import pytest

from tests.workflow.project import (
    assert_nothing_foreign,
    documented,
    from_nothing,
    rebuild,
    stocks,
)

SETTINGS = {
    "seed": [0, 1],
    "models": [["pls"], ["pcr", "pls"], ["enet"]],
    "window__folds": [3, 4],
    "window__train_years": [1, 2],
    "window__first_test_year": [2003, 2004],
    "grids__pls__n_components": [1, [1, 2]],
    "levels": [[0.05], [0.05, 0.2], [0.1]],
    "min_pool": [1, 12],
    "portfolio__bins": [3, 10],
    "newey_west_lags": [2, 6],
}
TARGETS = ["fits", "performance", "results/study/tables/controls.tex", "all"]


def edit(project, rng):
    match rng.choice(["setting"] * 4 + ["data", "damage"]):
        case "setting":
            name = rng.choice(list(SETTINGS))
            project.set(**{name: rng.choice(SETTINGS[name])})
        case "data":
            table = stocks(rng.choice(["2004-05", "2004-11"]))
            table.loc[table.date.dt.year == rng.randint(2000, 2004), "ret"] *= 0.9
            table.to_parquet(project.folder / "stocks.parquet")
        case "damage" if names := sorted(documented(project.results)):
            file = project.results / rng.choice(names)
            file.unlink() if rng.random() < 0.5 else file.write_bytes(file.read_bytes()[:20])


def kill_midway(project, target, rng):
    """After a random number of jobs, unless the run ends first."""
    before, jobs = project.stamps().items(), rng.randint(1, 12)
    run = project.start(target, cores=2)
    while run.poll() is None:
        with suppress(FileNotFoundError):  # the run is removing what is stale
            if len(project.stamps().items() - before) >= jobs:
                os.killpg(run.pid, rng.choice([signal.SIGKILL, signal.SIGINT]))
                break
        time.sleep(0.02)
    run.communicate(timeout=120)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("BOUNDSORT_SEQUENCES", 3))))
def test_any_sequence_ends_as_a_run_from_nothing(small, seed):
    rng = random.Random(seed)
    small.set(window__first_test_year=2003)
    for _ in range(6):
        for _ in range(rng.randint(1, 3)):
            edit(small, rng)
        if rng.random() < 0.5:
            kill_midway(small, rng.choice(TARGETS), rng)
        else:
            small.run(rng.choice(TARGETS[:-1]), cores=2)
    small.run("fits")
    assert_nothing_foreign(small, from_nothing(small))
    rebuild(small)
    assert not small.rerun()
