"""The `boundsort` command."""

import argparse
import os
import sys
from pathlib import Path

import yaml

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


def check_syntax(study: Path) -> None:
    """Snakemake reads the file before we can, and would not say where it is at fault."""
    try:
        with study.open("rb") as file:
            yaml.compose(file, yaml.SafeLoader)
    except OSError as error:
        sys.exit(f"Cannot read {study}: {error.strerror}. `boundsort init` writes a study file.")
    except yaml.YAMLError as error:
        sys.exit(f"{study} must be YAML, saved as UTF-8 and indented with spaces:\n{error}")


def run(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="boundsort run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", type=Path)
    parser.add_argument("--profile", action="append", default=[])
    ours, others = parser.parse_known_args(arguments)
    folder = workflow_folder()
    # Joined by "=", or Snakemake would take a target that follows for one more file.
    options = [f"--snakefile={folder / 'Snakefile'}"]
    if ours.configfile:
        check_syntax(ours.configfile)
        options.append(f"--configfile={ours.configfile}")
    for profile in ours.profile:
        shipped = folder / "profiles" / profile.removeprefix("profiles/")
        use_ours = shipped.is_dir() and not Path(profile).exists()
        options.append(f"--profile={shipped if use_ours else profile}")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options, *others])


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
