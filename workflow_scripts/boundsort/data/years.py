"""The test years that the data allows, and those that the study takes."""

from collections.abc import Iterator

from boundsort.data.panel import SIZE_PERCENTILES
from boundsort.data.summary import Summary
from boundsort.errors import InputError
from boundsort.months import january, month_name, name_months, year_of
from boundsort.study.settings import Study

# `forward` widths need twelve earlier errors, so sorts on outside forecasts start in month 13.
FEWEST_OUTSIDE_MONTHS = 13
REMEDIES = {
    "rf": "The factors' risk-free rate lacks {months}, which test year {year} is fitted on. "
    "Use a factor file that covers them.",
    "macro": "The macro predictors do not serve {months}, which test year {year} needs. "
    "Use a file that covers them.",
}


def obstacles(year: int, study: Study, summary: Summary) -> list[str]:
    """Why this cannot be a test year."""
    found = []
    start, december = january(year - study.window.years), january(year + 1) - 1
    if january(year) > summary.last_month or december < summary.first_month:
        held = name_months(range(summary.first_month, summary.last_month + 1))
        return [f"The panel has no holding month in {year}: it holds {held}."]
    if study.models:
        # Rows that start in the window's first January are first held in February.
        if summary.first_month > start + 1:
            actual = month_name(summary.first_month - 1)
            return [
                f"Test year {year} needs rows from {month_name(start)}, for a window of "
                f"{study.window.years} years, but they start in {actual}."
            ]
        ends = {"rf": january(year) - 1, "macro": min(december, summary.last_month)}
        for series in ends.keys() & summary.spans.keys():
            first, last = summary.spans[series]
            needed = range(max(start, summary.first_month), ends[series] + 1)
            if lacking := [month for month in needed if not first <= month <= last]:
                found.append(REMEDIES[series].format(months=name_months(lacking), year=year))
        if not found and summary.last_return_month < january(year) - 1:
            found.append(
                f"Test year {year} is fitted on returns up to {year - 1}-12, but they end in "
                f"{month_name(summary.last_return_month)}."
            )
    for name, (first, last) in summary.outside_spans.items():
        if not year_of(first) <= year <= year_of(last):
            span = name_months(range(first, last + 1))
            found.append(f"The forecasts `{name}` have no month in {year}: they cover {span}.")
    return sorted(found)


def possible_years(study: Study, summary: Summary) -> list[int]:
    held = range(year_of(summary.first_month), year_of(summary.last_month) + 1)
    return [year for year in held if not obstacles(year, study, summary)]


def name_years(years: list[int]) -> str:
    return f"{years[0]} to {years[-1]}" if len(years) > 1 else str(years[0])


def choose_years(study: Study, summary: Summary) -> list[int]:
    possible = possible_years(study, summary)
    if not possible:
        raise InputError(
            *obstacles(year_of(summary.last_month), study, summary),
            "No test year is possible. Shorten window.train_years and window.validation_years, "
            "or bring longer data.",
        )
    first = possible[0] if study.window.first_test_year is None else study.window.first_test_year
    last = possible[-1] if study.window.last_test_year is None else study.window.last_test_year
    if found := [why for year in sorted({first, last}) for why in obstacles(year, study, summary)]:
        raise InputError(
            *found,
            f"The test years possible are {name_years(possible)}. Set window.first_test_year and "
            "window.last_test_year within them, or change the window's length.",
        )
    for name, (start, end) in summary.outside_spans.items():
        months = min(end + 1, january(last + 1)) - max(start, january(first))
        if months < FEWEST_OUTSIDE_MONTHS:
            raise InputError(
                f"The forecasts `{name}` cover {months} test months. Their bounds come from twelve "
                f"earlier errors, so they need at least {FEWEST_OUTSIDE_MONTHS}."
            )
    return list(range(first, last + 1))


def unusable_settings(study: Study, summary: Summary, years: list[int]) -> Iterator[str]:
    """Portfolio settings that need a column which the panel lacks, in any of these test years."""
    for key, attribute in study.portfolio.needs.items():
        column = "exchange" if attribute == "nyse" else attribute
        what = "NYSE stocks" if attribute == "nyse" else f"each stock's {column.replace('_', ' ')}"
        empty = [m for m in summary.empty_months.get(attribute, []) if year_of(m) in years]
        if attribute == "nyse" and summary.size_groups:
            yield (
                "portfolio.breakpoints: outside the US there are no NYSE stocks to cut on. "
                "JKP use `non_micro` there."
            )
        elif attribute not in summary.attributes:
            yield (
                f"portfolio.{key} needs {what}, which this panel lacks. In a table, name the "
                f"column as panel.columns.{column}. Or remove the setting."
            )
        elif empty:
            yield (
                f"portfolio.{key} needs {what}, and the panel has none for the holding months "
                f"{name_months(empty)}. Fill them in, test other years, or remove the setting."
            )
    if summary.size_groups and study.portfolio.min_cap_percentile not in [None, *SIZE_PERCENTILES]:
        yield (
            "portfolio.min_cap_percentile: outside the US it goes by JKP's size groups. Give one "
            f"of {', '.join(map(str, SIZE_PERCENTILES))}."
        )


def year_warnings(study: Study, summary: Summary, years: list[int]) -> list[str]:
    """What the test years lack, and why they stop short of the panel's end."""
    warnings = [text for month, text in summary.early_ends if year_of(month) <= years[-1]]
    counts, bins = enumerate(summary.stocks_by_month, summary.first_month), study.portfolio.bins
    if thin := [month for month, count in counts if count < bins and year_of(month) in years]:
        warnings.append(
            f"There are fewer stocks than the {bins} bins in {name_months(thin)}, so both legs "
            "are empty then. Lower portfolio.bins."
        )
    if study.window.last_test_year is None and years[-1] < year_of(summary.last_month):
        reasons = obstacles(years[-1] + 1, study, summary)
        warnings += [f"The test years end with {years[-1]}. {reason}" for reason in reasons]
    return warnings
