import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_through_the_whole_workflow_linear_fits_equal_the_peers():
    command = [sys.executable, "-m", "benchmarks.fits", "linear", "--stocks", "60", "--cores", "1"]
    output = subprocess.check_output(
        [*command, "--years", "2016", "2016"], cwd=Path(__file__).parents[2], text=True
    )
    rows = {tuple(line.split()[:2]): line.split() for line in output.splitlines()}
    assert all(float(rows[model, "peer"][-1]) < 1e-6 for model in ("enet", "pcr", "pls"))
