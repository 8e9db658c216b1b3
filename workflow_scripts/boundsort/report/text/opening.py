"""What was run on which data, and what a reader must know before trusting the numbers."""

from boundsort.report.context import Context
from boundsort.report.text import notes
from boundsort.report.text.ties import what_was_held
from boundsort.report.text.wording import counted, level_label, listed, percent

MANY_MISSING = 0.005  # of held stock-months: about the rate at which US stocks delist
MANY_SHORT_POOLS = 0.05
FEW_MONTHS = 60


def mean_stocks(context: Context) -> float:
    """The mean cross-section of the test months that have returns."""
    months, summary = notes.return_months(context), context.summary
    counts = [summary.stocks_by_month[month - summary.first_month] for month in months]
    return sum(counts) / len(counts) if counts else summary.stocks_by_month[-1]


def what_was_run(context: Context) -> str:
    study, summary, months = context.study, context.summary, notes.return_months(context)
    path = getattr(study.panel, "path", None)
    source = study.panel.source + (f" ({path.name})" if path else "")
    if countries := list(summary.countries):
        source += (
            f", for {listed(countries) if len(countries) < 8 else f'{len(countries)} countries'}"
        )
    assets = counted(round(mean_stocks(context)), "asset")
    period = (
        f"The test runs from {notes.span(months)} ({counted(len(months), 'month')}), with about "
        f"{assets} a month."
        if months
        else f"The test year, {context.years[0]}, has forecasts for {assets} and no returns yet."
    )
    sentences = [
        "This study compares sorting on return forecasts with sorting on their "
        f"{listed(map(level_label, study.levels))} bounds.",
        f"The data is {source}, with {counted(summary.stocks, 'asset')} in all.",
        period,
    ]
    if study.models:
        window = f"the {counted(study.window.years, 'year')} before it"
        features = counted(len(summary.missing_by_feature), "characteristic")
        if study.window.expanding:
            window = f"all the years from {context.years[0] - study.window.years} up to it"
        sentences.append(
            f"Forecasts come from {listed(map(context.name, study.models))}, fitted for each test "
            f"year on {window}, with {features}."
        )
        if study.target == "demeaned":
            sentences.append("They forecast each return less its month's mean.")
    for name, members in study.combinations.items():
        sentences.append(
            f"The model {context.name(name)} is the mean of {listed(map(context.name, members))}."
        )
    if study.outside_forecasts:
        sentences.append(
            f"The forecasts named {listed(map(context.name, study.outside_forecasts))} were made "
            "elsewhere. Their bounds come from their own earlier errors, so their portfolios start "
            "later."
        )
    return " ".join(sentences)


def caveats(context: Context) -> list[str]:
    found = [*context.summary.warnings, *notes.short_series(context).values()]
    found += filter(None, [what_was_held(context)])

    performance = context.table("performance")
    missing = performance.loc[performance["strategy"] == "long_short", "missing_share"].max()
    if missing >= MANY_MISSING:
        found.append(
            f"Up to {percent(missing)} of a portfolio's held stock-months have no return, and are "
            "counted as earning the risk-free rate. If those are delistings, losses are missing: "
            "that flatters the long leg and understates the short leg's gain."
        )
    if context.study.models:
        found += _constant_fits(context)
    short = context.table("pool_sizes").groupby("model")["short_share"].mean().max()
    if short >= MANY_SHORT_POOLS:
        found.append(
            f"In a typical test year up to {percent(short, 0)} of stock-months have 20 past errors "
            "or fewer, so their widths are noisy."
        )
    months = context.table("sharpe_gaps")["months"].min()
    if 0 < months < FEW_MONTHS:
        found.append(
            f"With as few as {counted(int(months), 'test month')}, a test can miss a large gap."
        )
    if max(context.study.levels) > 0.5:
        found.append("Levels are low quantiles of the errors. One above 50% gives very wide bands.")
    return found


def _constant_fits(context: Context) -> list[str]:
    fits = context.table("constant_fits")
    dead = fits[fits["constant_point_fits"] > 0]
    if len(dead):
        years = zip(dead["model"], dead["constant_point_fits"], strict=True)
        cases = listed(f"{model} in {counted(count, 'test year')}" for model, count in years)
        return [
            f"Forecasts are constant for {cases}. The point sort then holds nothing, and the "
            "bounds sort on their widths alone."
        ]
    if count := int(fits["constant_fits"].sum()):
        return [f"Forecasts are constant in {counted(count, 'fold fit')}, but in no point fit."]
    return []
