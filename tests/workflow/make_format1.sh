#!/usr/bin/env bash
# Make format1.tar.xz: a small study on made-up data, as the release of format 1 left it.
# Run it from the top of a clone, with .venv activated and Snakemake 9.27 installed.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/release"
git archive a72513f | tar -x -C "$folder/release"
python - "$folder" <<'PYTHON'
import sys
from pathlib import Path

from tests.workflow.project import Project, stocks

folder = Path(sys.argv[1])
project = Project.new(folder / "study", models=["pls", "pcr"], levels=[0.05])
project.code = folder / "release"
table = stocks().eval("cap = exp(rest)")
table.to_parquet(project.folder / "stocks.parquet")
table.eval("forecast = value / 100")[["id", "date", "forecast"]].to_parquet(project.folder / "f.parquet")
outside = {"mine": {"path": "f.parquet", "dated_by": "month_before"}}
project.set(panel__columns={"market_cap": "cap"}, portfolio__weighting="value", outside_forecasts=outside)
project.run("fits")
project.set(models=["pls"])
project.run()
PYTHON
tar -c -C "$folder/study" --exclude .snakemake --exclude digests.json --owner 0 --group 0 . |
    xz -9e >tests/workflow/format1.tar.xz
