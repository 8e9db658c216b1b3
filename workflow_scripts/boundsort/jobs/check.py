"""What the `check` target and the report say about the data."""

from boundsort.data.checks.description import describe
from boundsort.data.years import name_years, possible_years, year_warnings
from boundsort.jobs.run import Run


def data_check(run: Run) -> list[tuple[str, list[str]]]:
    years = [
        f"Possible: {name_years(possible_years(run.study, run.summary))}.",
        f"This study: {name_years(run.years)}.",
        *year_warnings(run.study, run.summary, run.years),
    ]
    return [*describe(run.summary), ("Test years", years)]
