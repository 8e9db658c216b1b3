"""How numbers, names and lists are written for a reader."""

import math
from collections.abc import Iterable

from boundsort.study.settings import POINT

MINUS = "\N{MINUS SIGN}"
DASH = "\N{EN DASH}"
DAGGER = "\N{DAGGER}"
TIMES = "\N{MULTIPLICATION SIGN}"
SIMULATED = "Simulated data: no evidence about any real market."

SHUFFLES = {
    "none": "No shuffle",
    "time": "Time",
    "stock": "Stock",
    "all": "All",
    "point": "Point sort",
    "similar_volatility": "Similar volatility",
}


def number(value: float, decimals: int = 2, sign: str = "") -> str:
    """A dash if undefined. `sign="+"` marks positive values too."""
    if not math.isfinite(value):
        return DASH
    return f"{value:{sign}z,.{decimals}f}".replace("-", MINUS)


def percent(value: float, decimals: int = 1) -> str:
    return number(100 * value, decimals) + ("%" if math.isfinite(value) else "")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, 3)


def level_label(level: float) -> str:
    return f"{100 * level:.10g}%"


def sort_label(sort: str) -> str:
    """`q2.5` is 2.5%."""
    return "Point" if sort == POINT else f"{sort.removeprefix('q')}%"


def plain(name: str) -> str:
    """`no_model` is No model."""
    return name.replace("_", " ").capitalize()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def year_runs(years: Iterable[int]) -> str:
    """1992, 1993, 1994 and 1997 as two runs."""
    known = {int(year) for year in years}
    firsts = sorted(year for year in known if year - 1 not in known)
    lasts = sorted(year for year in known if year + 1 not in known)
    runs = zip(firsts, lasts, strict=True)
    return ", ".join(f"{a}{DASH}{b}" if b > a else str(a) for a, b in runs)
