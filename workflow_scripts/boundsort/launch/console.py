"""What a person sees: progress while a study runs, and its Sharpe ratios at the end."""

import csv
import errno
import logging
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from tabulate import tabulate
from tqdm import tqdm

from boundsort.errors import InputError
from boundsort.study.settings import Study

SECONDS_BETWEEN_LINES = 30  # of progress, where the output is a file
MOST_LINES, LONGEST_LINE = 25, 700  # of a refusal
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
CUT_SHORT = re.compile(r"requested and \d+ written")  # as NumPy reports those
RESUME = "Finished jobs are kept. Run the same command again to go on from there."


class JobFailedError(Exception):
    """Tells Snakemake that a job failed. The user has been told why."""


def say(*lines: str) -> None:
    if lines:
        tqdm.write("\n".join(lines), file=sys.stderr)


def explain(error: BaseException, culprit: str = "A job", cores: int = 1) -> str | None:
    """The cause and the remedy, for a failure that is not a fault in the code."""
    if isinstance(error, InputError):
        return str(error)
    # The system ends a process that takes too much memory with SIGKILL, and no other signal.
    ending = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
    if isinstance(error, BrokenExecutor) and ending and "SIGKILL" not in ending[1]:
        return f"{culprit} crashed its worker with {ending[1]}. Try that code by itself."
    if isinstance(error, BrokenExecutor | MemoryError):
        fewer = (
            "Run fewer jobs at once, with a lower --cores" if cores > 1 else "Use fewer features"
        )
        return f"A worker was killed or ran out of memory. {fewer}, or find more memory."
    if re.search("CUDA.*out of memory|Memory allocation error on worker", str(error)):
        return "The GPU ran out of memory. Let fewer jobs share it, with a lower --cores."
    if "libomp" in str(error):
        return "XGBoost needs OpenMP, which macOS lacks. Install it with `brew install libomp`."
    if isinstance(error, OSError) and (error.errno in DISK_FULL or CUT_SHORT.search(str(error))):
        return "The disk is full, or a quota is used up. Free some space, or move `results`."
    if isinstance(error, PermissionError):
        return f"There is no permission to use {error.filename}. Grant it, or name another path."
    return None


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the run with a few lines and no traceback, where the user can put the cause right."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(f"Stopped. {RESUME}")
    except Exception as error:
        if (explanation := explain(error)) is None:
            raise
        lines = [_shortened(line) for line in explanation.splitlines()]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = [f"And {len(lines) - MOST_LINES:,} more."]
        say("The study cannot run:", *(f"  {line}" for line in lines))
        if threading.current_thread() is not threading.main_thread():
            raise JobFailedError from None  # Snakemake would wait for ever on a job that exits
        sys.exit(1)


def _shortened(line: str) -> str:
    """Keep the start, which has the cause, and the end, which has the remedy."""
    half = LONGEST_LINE // 2
    return line if len(line) <= LONGEST_LINE else f"{line[:half]} ... {line[-half:]}"


def sections_text(sections: Iterable[tuple[str, list[str]]]) -> str:
    return "".join("\n" + "\n  ".join([heading, *lines]) + "\n" for heading, lines in sections)


class Progress(logging.Filter):
    """Turns Snakemake's messages about jobs into one bar. Its log file still gets them all."""

    def __init__(self, running: Callable[[], bool]) -> None:
        super().__init__()
        self.bar: tqdm | None = None
        self.next_line = time.monotonic() + SECONDS_BETWEEN_LINES
        self.running = running  # a dry run or a listing keeps what Snakemake says
        self.explained = False  # whether we have said why the run fails, better than Snakemake can

    def filter(self, record: logging.LogRecord) -> bool:
        event, text = getattr(record, "event", None), str(record.msg)
        if not self.running():
            return event != "workflow_started" and not text.startswith("Assuming unrestricted")
        if event == "progress":
            self._advance(record.done, record.total)  # type: ignore[attr-defined]
        if text.startswith("Nothing to be done"):
            return True
        self.explained |= JobFailedError.__name__ in text
        return record.levelno >= logging.WARNING and not self.explained

    def _advance(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            if self.bar is None:
                layout = "{n} of {total} jobs done in {elapsed} |{bar}|"
                self.bar = tqdm(total=total, miniters=1, bar_format=layout)
            self.bar.update(done - self.bar.n)
        elif time.monotonic() > self.next_line:
            self.next_line = time.monotonic() + SECONDS_BETWEEN_LINES
            say(f"{done} of {total} jobs done")

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def show_sharpe_ratios(performance: Path, study: Study, years: list[int]) -> None:
    with performance.open(encoding="utf-8") as file:
        sharpe = {
            (row["model"], row["sort"]): float(row["sharpe"]) if row["sharpe"] else None
            for row in csv.DictReader(file)
            if (row["strategy"], row["costs"]) == ("long_short", "gross")
        }
    sorts = study.sorts
    rows = [[model, *(sharpe[model, sort] for sort in sorts)] for model in study.all_models]
    label = " SIMULATED data: these say nothing about real markets." if study.simulated else ""
    print(f"\nLong-short Sharpe ratios before costs, {years[0]} to {years[-1]}.{label}\n")
    print(tabulate(rows, ["model", *sorts], floatfmt=".2f", missingval="-"))
    with (
        suppress(FileNotFoundError),
        performance.with_stem("leg_sizes").open(encoding="utf-8") as file,
    ):
        tied = dict.fromkeys(
            row["model"] for row in csv.DictReader(file) if int(row["tied_months"])
        )
        if tied:
            print(f"\nForecasts tie for {', '.join(tied)}, so their sorts hold unlike portfolios.")
