"""The `boundsort` command."""

import argparse
import os
import sys
from itertools import pairwise
from pathlib import Path

from boundsort import __version__

USAGE = """\
examples:
  boundsort run --cores 2                                  the simulated demo
  boundsort init                                           write study.yaml to edit
  boundsort run check --cores 1 --configfile study.yaml    read and check the data, fit nothing
  boundsort run --cores 8 --configfile study.yaml          the whole study
  boundsort run --profile slurm --configfile study.yaml    the same on a Slurm cluster

targets of run: all (the default), check, fits, performance, or a result file's path
"""


def workflow_folder() -> Path:
    """Where the Snakefile is: inside an installed package, or at the top of a clone."""
    package = Path(__file__).parent
    return package / "workflow" if (package / "workflow").is_dir() else package.parents[1]


def init(file: Path, example: str) -> None:
    try:
        with file.open("xb") as study:
            study.write((workflow_folder() / "examples" / f"{example}.yaml").read_bytes())
    except OSError as error:
        sys.exit(f"Cannot write {file}: {error.strerror}. Name another file.")
    print(f"Wrote {file}. Edit it, then: boundsort run check --cores 1 --configfile '{file}'")


def run(arguments: list[str]) -> None:
    folder = workflow_folder()
    for index, (flag, name) in enumerate(pairwise(arguments), start=1):
        shipped = folder / "profiles" / name.removeprefix("profiles/")
        if flag == "--profile" and shipped.is_dir() and not Path(name).exists():
            arguments[index] = str(shipped)
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(folder / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *arguments])


def main() -> None:
    if sys.argv[1:2] == ["run"] and sys.argv[2:] not in (["-h"], ["--help"]):
        run(sys.argv[2:])
    parser = argparse.ArgumentParser(
        prog="boundsort",
        description="Uncertainty-adjusted portfolio sorts on machine-learning return forecasts.",
        epilog=USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"boundsort {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "run",
        help="run a study; takes Snakemake's arguments",
        usage="boundsort run [TARGET ...] --cores N [--configfile STUDY] [SNAKEMAKE'S OPTIONS]",
        description="Run a study. -n shows what would run; `snakemake --help` lists the rest.",
        epilog=USAGE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    start = commands.add_parser("init", help="write a commented study file to start from")
    start.add_argument("file", nargs="?", type=Path, default="study.yaml", help="(study.yaml)")
    examples = sorted(file.stem for file in (workflow_folder() / "examples").glob("*.yaml"))
    start.add_argument("--example", choices=examples, default="table", help="its layout (table)")
    options = parser.parse_args()
    init(options.file, options.example)
