import os
from pathlib import Path

import pytest

# Fits run on one thread in the workflow, and tests run side by side.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each run of the workflow would compile it anew


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data, which is not part of the project."""
    if not os.environ.get("BOUNDSORT_DATA"):
        pytest.skip("BOUNDSORT_DATA does not name a folder of real data")
    return Path(os.environ["BOUNDSORT_DATA"]).resolve()
