"""What was read, in plain lines: the `check` target prints them, and the report includes them."""

from statistics import median

from boundsort.data.summary import Pairing, Summary
from boundsort.data.years import name_years, possible_years, year_warnings
from boundsort.months import month_name
from boundsort.study.settings import Study

SERIES = {
    "rf": "Risk-free rate",
    "benchmark": "Benchmark",
    "ff3": "Three factors",
    "ff5": "Five factors",
    "volatility_index": "Volatility index",
    "macro": "Macro predictors, by holding month",
}
TERMS = {"size": "firm size", "beme": "book-to-market", "op": "profitability", "inv": "investment"}
ATTRIBUTES = {
    "market_cap": "market cap",
    "price": "price",
    "nyse": "NYSE listing",
    "spread": "spread",
}
NO_STOCKS = ("Panel", "Features", "Rows dropped", "Other series", "Warnings")


def describe(summary: Summary) -> list[tuple[str, list[str]]]:
    """Headed sections. Those with nothing to say are left out."""
    sections = [
        ("Panel", _panel(summary)),
        ("Features", _features(summary)),
        ("Columns ignored", _ignored(summary.ignored)),
        ("Rows dropped", [f"{rows:,}: {reason}" for reason, rows in summary.dropped.items()]),
        ("Other series", _series(summary)),
        ("Which features go with which return", _pairing(summary.example)),
        ("Warnings", summary.warnings),
    ]
    return [(heading, lines) for heading, lines in sections if lines]


def name_countries(stocks: dict[str, int]) -> str:
    return ", ".join(f"{country} {count:,}" for country, count in stocks.items())


def name_regressors(summary: Summary) -> str:
    terms = summary.regressors.items()
    return ", ".join(
        f"{TERMS[term]} ({term.upper()}) from the column {name}" for term, name in terms
    )


def _span(first: int, last: int) -> str:
    return f"{month_name(first)} to {month_name(last)}"


def _panel(summary: Summary) -> list[str]:
    counts, first = summary.stocks_by_month, summary.first_month
    fewest, most = (
        f"{count:,} ({month_name(first + counts.index(count))})"
        for count in (min(counts), max(counts))
    )
    with_returns = sum(counts[: summary.last_return_month - first + 1])
    lines = [
        f"{summary.rows:,} stock-months of {summary.stocks:,} stocks ({summary.layout} layout).",
        f"Holding months {_span(first, summary.last_month)}, with returns to "
        f"{month_name(summary.last_return_month)}.",
        f"Stocks in a month: {median(counts):,.0f} at the median, from {fewest} to {most}.",
        f"Stock-months with no return: {summary.missing_returns:,} "
        f"({summary.missing_returns / with_returns:.1%}).",
    ]
    if summary.countries:
        lines.append(f"Stocks by country: {name_countries(summary.countries)}.")
    if len(summary.countries) > 1:
        lines.append("Features are ranked, and stocks are sorted, within each country.")
    if summary.attributes:
        attributes = ", ".join(ATTRIBUTES[name] for name in summary.attributes)
        lines.append(f"For weights, screens and costs: {attributes}.")
    return lines + summary.notes


def _share(missing: float) -> str:
    return "under 0.1%" if 0 < missing < 0.001 else f"{missing:.1%}"


def _features(summary: Summary) -> list[str]:
    shares = [f"{name} {_share(share)}" for name, share in summary.missing_by_feature.items()]
    lines = [f"Characteristics in use ({len(shares)}), and the share missing: {', '.join(shares)}."]
    if summary.macro_series:
        lines.append(f"Each is also multiplied by {', '.join(summary.macro_series)}.")
    if summary.industries:
        lines.append(f"Industry dummies: {summary.industries}.")
    if summary.regressors:
        lines.append(f"In the rank-change regressions: {name_regressors(summary)}.")
    return lines


def _ignored(ignored: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for column, reason in ignored.items():
        by_reason.setdefault(reason, []).append(column)
    return [f"{', '.join(columns)}: {reason}" for reason, columns in by_reason.items()]


def _series(summary: Summary) -> list[str]:
    labels = SERIES | {"benchmark": f"Benchmark ({summary.benchmark_name})"}
    spans = {labels[name]: span for name, span in summary.spans.items()}
    for name, (factors, first, last) in summary.factor_models.items():
        spans[f"Factor model {name} ({', '.join(factors)})"] = first, last
    spans |= {f"Outside forecasts {name}": span for name, span in summary.outside_spans.items()}
    return [f"{label}: {_span(*span)}." for label, span in spans.items()]


def _pairing(example: Pairing) -> list[str]:
    features = ", ".join(
        f"{name} = {'missing' if value is None else f'{value:.6g}'}"
        for name, value in example.features.items()
    )
    target = (
        f"They are paired with its realised excess return over {month_name(example.holding_month)}"
    )
    if example.realized is not None:
        target += f": {example.realized:.6g}"
    if example.ret is not None and example.rf is not None:
        target += f", which is {example.ret:.6g} less a risk-free rate of {example.rf:.6g}"
    known = f"Stock {example.id}, as known at the end of {month_name(example.known_month)}"
    return [f"{known}: {features}.", f"{target}."]


def describe_with_years(
    study: Study, summary: Summary, years: list[int], shareable: bool = False
) -> list[tuple[str, list[str]]]:
    """What is `shareable` has only the sections that can never name a stock or give its values."""
    lines = [
        f"Possible: {name_years(possible_years(study, summary))}.",
        f"This study: {name_years(years)}.",
        *year_warnings(study, summary, years),
    ]
    sections = describe(summary.model_copy(update={"notes": []}) if shareable else summary)
    kept = [section for section in sections if not shareable or section[0] in NO_STOCKS]
    return [*kept, ("Test years", lines)]
