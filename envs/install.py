"""Install this clone into the running Python, with the tested versions and no needless CUDA.

    python envs/install.py [--device cpu|cuda] [--extras wrds,cluster] [--lowest]

It takes the CPU builds of PyTorch and XGBoost unless the machine has NVIDIA's driver.
"""

import argparse
import ctypes.util
import platform
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "envs" / "pins.txt"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"  # PyTorch's own
PYTHONS = (3, 11), (3, 14)


def unsupported(system: str, machine: str, release: str, python: tuple) -> str:
    """Why the tested versions cannot be installed here, and what to do, if they cannot."""
    if system == "Windows":
        return "boundsort does not run on Windows itself. Install it inside WSL (wsl --install)."
    if not PYTHONS[0] <= python <= PYTHONS[1]:
        own, low, high = (".".join(map(str, version)) for version in (python, *PYTHONS))
        return f"This is Python {own}. Use {low} to {high}: `make demo PYTHON=python{low}`."
    if system == "Darwin" and (machine != "arm64" or int(release.partition(".")[0]) < 14):
        return "PyTorch has no build for this Mac. It needs Apple silicon, and macOS 14 or later."
    if system != "Darwin" and (system != "Linux" or machine not in ("x86_64", "aarch64")):
        return f"PyTorch has no build for {system} on {machine}. Use Linux on x86-64 or Arm."
    return ""


def requirements(extras: list, lowest: bool) -> dict:
    """Each package that the project needs, as pip is to be asked for it."""
    import tomllib  # after the check of Python's version

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = project["dependencies"] + [f"boundsort[{extra}]" for extra in extras]
    pins = dict(line.split("==") for line in PINS.read_text().splitlines() if "==" in line)
    found = {}
    for requirement in listed:
        name, options, bound = re.match(r"([\w-]+)(\[.*\])?(?:>=([\d.]+))?", requirement).groups("")
        if name == "boundsort":
            for extra in options.strip("[]").split(","):
                listed += project["optional-dependencies"][extra]
        else:
            version = bound if lowest else pins.get(name)
            found[name] = name + options + (f"=={version}" if version else "")
    return found


def pip(*arguments: str, check: bool = True) -> bool:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    done = subprocess.run(command, check=False, capture_output=not check)
    if check and done.returncode:
        sys.exit("pip could not install the packages. Its message is above.")
    return not done.returncode


def install(device: str, extras: list, lowest: bool) -> None:
    packages = requirements(extras, lowest)
    constraints = [] if lowest else ["--constraint", str(PINS)]
    xgboost = packages.pop("xgboost")
    if device == "cpu" and platform.system() == "Linux":
        xgboost, torch = xgboost.replace("xgboost", "xgboost-cpu"), packages["torch"] + "+cpu"
        if not pip("--no-deps", torch, check=False):  # a mirror may have it
            pip("--no-deps", torch, "--index-url", CPU_INDEX)
    pip(*constraints, *packages.values())
    # XGBoost would bring a second NCCL, for several GPUs in one fit, which overwrites PyTorch's.
    pip("--no-deps", xgboost)
    pip("--no-deps", "--editable", str(ROOT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--extras", default="", help="of pyproject.toml, with commas between")
    parser.add_argument("--lowest", action="store_true", help="the oldest versions that it allows")
    parser.add_argument("--check", action="store_true", help="only say whether this system will do")
    options, system = parser.parse_args(), platform.system()
    problem = unsupported(system, platform.machine(), platform.mac_ver()[0], sys.version_info[:2])
    if problem or options.check:
        sys.exit(problem or None)
    found = "cuda" if ctypes.util.find_library("cuda") else "cpu"
    extras = list(filter(None, options.extras.split(",")))
    install(found if options.device == "auto" else options.device, extras, options.lowest)
    imports = [sys.executable, "-c", "import xgboost"]
    if system == "Darwin" and subprocess.run(imports, check=False, capture_output=True).returncode:
        sys.exit("XGBoost needs OpenMP, which macOS lacks. Install it with `brew install libomp`.")


if __name__ == "__main__":
    main()
