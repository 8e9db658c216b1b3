"""The `boundsort` command."""

import argparse
import os
import re
import sys
from pathlib import Path

from boundsort import __version__
from boundsort.errors import InputError
from boundsort.replication.export import export as export_package

STUDY_FILE = "BOUNDSORT_STUDY"  # named here, so that Snakemake and its queued jobs never parse it
NOT_ON_WINDOWS = "boundsort does not run on Windows itself. Install it inside WSL (wsl --install)."
USAGE = """\
examples:
  boundsort run --cores 2                                  the simulated demo
  boundsort init                                           write study.yaml to edit
  boundsort run check --cores 1 --configfile study.yaml    read and check the data, fit nothing
  boundsort run --cores 8 --configfile study.yaml          the whole study
  boundsort run --profile slurm --configfile study.yaml    the same on a Slurm cluster
  boundsort prune --configfile study.yaml                  show the kept fits that it does not use
  boundsort export results/study package.zip               what a journal asks for, without the data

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
    check = f"boundsort run check --cores 1 --configfile '{file}'"
    print(f"Wrote {file}. Edit what you need to, then: {check}")


def nested(setting: str) -> str:
    """Snakemake's --config takes no dots: `portfolio.bins=3` becomes `portfolio={bins: 3}`."""
    if not (dotted := re.fullmatch(r"([\w-]+)\.([\w.-]+)=(.*)", setting, re.DOTALL)):
        return setting
    block, keys, value = dotted.groups()
    for key in reversed(keys.split(".")):
        value = f"{{{key}: {value}}}"
    return f"{block}={value}"


def run(arguments: list[str]) -> None:
    if os.name == "nt":
        sys.exit(NOT_ON_WINDOWS)
    parser = argparse.ArgumentParser(prog="boundsort run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", type=Path)
    parser.add_argument("--profile", action="append", default=[])
    ours, others = parser.parse_known_args(arguments)
    folder = workflow_folder()
    options = [f"--snakefile={folder / 'Snakefile'}"]
    if ours.configfile:
        os.environ[STUDY_FILE] = str(ours.configfile.absolute())
    for profile in ours.profile:
        shipped = folder / "profiles" / profile.removeprefix("profiles/")
        use_ours = shipped.is_dir() and not Path(profile).exists()
        options.append(f"--profile={shipped if use_ours else profile}")
    in_config = False
    for word in others:
        in_config = word in ("--config", "-C") or (in_config and not word.startswith("-"))
        options.append(nested(word) if in_config else word)
    # Or Python would take a statistics.py in the working folder for its own, here and on a cluster.
    os.environ["PYTHONSAFEPATH"] = "1"
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options])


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
    commands.add_parser("snakefile", help="print the Snakefile's path, for `include` or `module`")
    prune = commands.add_parser("prune", help="show the kept fits that a study no longer uses")
    prune.add_argument("--configfile", help="the study (the demo)")
    prune.add_argument("--config", nargs="+", default=[], help="settings that override it")
    prune.add_argument("--delete", action="store_true", help="remove those fits")
    export = commands.add_parser("export", help="write a finished study's replication package")
    export.add_argument("results", type=Path, help="the study's results folder")
    export.add_argument("package", type=Path, help="the zip file to write")
    start = commands.add_parser("init", help="write a commented study file to start from")
    start.add_argument("file", nargs="?", type=Path, default="study.yaml", help="(study.yaml)")
    examples = sorted(file.stem for file in (workflow_folder() / "examples").glob("*.yaml"))
    start.add_argument("--example", choices=examples, default="table", help="its layout (table)")
    options = parser.parse_args()
    if options.command == "init":
        init(options.file, options.example)
    elif options.command == "export":
        try:
            export_package(options.results.expanduser(), options.package.expanduser())
        except InputError as error:
            sys.exit(str(error))
        print(f"Wrote {options.package}. It holds no stock's id, return or characteristic.")
    elif options.command == "snakefile":
        print(workflow_folder() / "Snakefile")
    else:
        target = "delete_unused_fits" if options.delete else "unused_fits"
        study = [f"--configfile={options.configfile}"] if options.configfile else []
        overrides = ["--config", *options.config] if options.config else []
        run([target, "--cores=1", *study, *overrides])
