#!/usr/bin/env python3
"""Submit one batch of fits, and print its id. As written it speaks to PBS Pro."""

import json
import subprocess
import sys
from pathlib import Path

script = Path(sys.argv[-1])
job = json.loads(script.read_text().partition("# properties = ")[2].splitlines()[0])
cpus, resources = job["threads"], job["resources"]
megabytes, minutes, gpus = resources["mem_mb"], resources["runtime"], int("gres" in resources)

# Edit this for your scheduler.
command = [
    "qsub",
    "-V",
    *("-l", f"select=1:ncpus={cpus}:mem={megabytes}mb" + (f":ngpus={gpus}" if gpus else "")),
    *("-l", f"walltime={minutes // 60}:{minutes % 60:02d}:00"),
    str(script),
]
sys.exit(subprocess.call(command))
