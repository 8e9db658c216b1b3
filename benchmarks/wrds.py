"""Time and peak memory from a local PostgreSQL to a panel, at the size of JKP's US table.

    python -m benchmarks.wrds                  # 4 million rows by 153 characteristics
    python -m benchmarks.wrds --rows 400000

The rows are random numbers, a quarter of them missing, in a table with no index. The server shares
the machine's cores, and its memory is not counted. It needs Debian's postgresql, and 12 GB of disk.
"""

import argparse
import os
import tempfile
from pathlib import Path

import yaml

from benchmarks.measure import measure, snakemake
from benchmarks.study import disk_gb
from boundsort.data.publishers.jkp_columns import PUBLISHED
from tests.data import postgres

MONTHS = 720
TABLE = """
create schema contrib;
create unlogged table contrib.global_factor as
select 10000 + month * {stocks} / 150 + stock as id, 'USA' as excntry,
    (date '1957-02-01' + month * interval '1 month')::date - 1 as eom,
    1 as obs_main, 1 as exch_main, 1 as common, 1 as primary_sec, 1 as source_crsp,
    1 + stock % 3 as crsp_exchcd, 1000 * random() as me, random() / 3 - 0.16 as ret_exc_lead1m,
    {characteristics}
from generate_series(0, {months} - 1) month, generate_series(1, {stocks}) stock;
grant usage on schema contrib to reader;
grant select on contrib.global_factor to reader;
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=4_000_000)
    stocks = -(-parser.parse_args().rows // MONTHS)
    columns = (f"case when random() < 0.75 then random() end as {n}" for n in PUBLISHED.split())
    with postgres.running() as server, tempfile.TemporaryDirectory() as name:
        with server.connect() as owner:
            owner.execute(
                TABLE.format(stocks=stocks, months=MONTHS, characteristics=", ".join(columns))
            )
            owner.execute("vacuum analyze contrib.global_factor")
        folder = Path(name)
        panel = {"layout": "jkp", "download": "wrds", "countries": "USA", "features": "published"}
        study = {"results": f"{folder}/results", "panel": panel, "factors": "none", "models": "pls"}
        (folder / "study.yaml").write_text(yaml.safe_dump(study))
        command = snakemake(folder / "study.yaml", "check")
        cost = measure(command, folder / "log", os.environ | server.environment())
        print(
            f"{stocks * MONTHS:,} rows: {cost.seconds:.0f} s, {cost.peak_gb:.1f} GB at peak, "
            f"an extract of {disk_gb(folder / 'results/downloads'):.1f} GB"
        )


if __name__ == "__main__":
    main()
