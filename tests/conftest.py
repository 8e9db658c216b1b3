import os
from pathlib import Path

import pytest

# Fits run on one thread in the workflow, and tests run side by side.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each run of the workflow would compile it anew
# Nothing listens there: a transfer that a test did not mean cannot leave the machine.
for variable in [name for name in os.environ if name.startswith("PG")]:
    del os.environ[variable]
os.environ |= {"BOUNDSORT_MIRROR": "http://127.0.0.1:9", "PGHOST": "127.0.0.1", "PGPORT": "9"}


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data, which is not part of the project."""
    if not os.environ.get("BOUNDSORT_DATA"):
        pytest.skip("BOUNDSORT_DATA does not name a folder of real data")
    return Path(os.environ["BOUNDSORT_DATA"]).resolve()


@pytest.fixture(scope="session")
def database():
    """The simulated market of tests/data/crsp_market.py, under the publishers' schemas."""
    import pandas as pd

    from tests.data import crsp_market, postgres

    if postgres.PROGRAMS is None:
        pytest.skip("needs Debian's postgresql")
    market = crsp_market.simulate()
    jkp, _ = crsp_market.jkp_tables(market)
    abroad = jkp.assign(id=jkp["id"] + 300_000_000, excntry="JPN", source_crsp=0, crsp_exchcd=None)
    with postgres.running() as server:
        for table, frame in zip(
            ("msf_v2", "stkdelists"), crsp_market.ciz_tables(market), strict=True
        ):
            server.load(f"crsp.{table}", frame)
        world = pd.concat([jkp, abroad]).astype({"crsp_exchcd": float})
        server.load("contrib_global_factor.global_factor", world)
        server.load("contrib.global_factor", jkp, readers="veteran")
        yield server
