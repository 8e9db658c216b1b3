"""The facts that notes state: the sample, the portfolios, the lags, and series that fall short."""

from boundsort.data.checks.description import name_regressors
from boundsort.months import january, month_name
from boundsort.report.context import Context
from boundsort.report.text.ties import what_was_held
from boundsort.report.text.wording import DAGGER, DASH, counted, level_label, listed


def return_months(context: Context) -> range:
    """The test months that have returns."""
    end = min(january(context.years[-1] + 1), context.summary.last_return_month + 1)
    return range(january(context.years[0]), end)


def span(months: range) -> str:
    return f"{month_name(months[0])} to {month_name(months[-1])}"


def short_series(context: Context) -> dict[str, str]:
    """A sentence for each market series that does not cover the test months."""
    months, summary = return_months(context), context.summary
    if not months:
        return {}
    # Excess returns stop where the risk-free rate does, so it is held against the panel's rows.
    last_row = min(january(context.years[-1] + 1), summary.last_month) - 1
    needs = {
        "rf": ("the risk-free rate", "every statistic", months[0], last_row),
        "benchmark": ("the benchmark", "each long-only statistic", months[0], months[-1]),
        "ff3": ("the three-factor series", "each FF3 alpha", months[0], months[-1]),
        "ff5": ("the five-factor series", "each FF5 alpha", months[0], months[-1]),
        "volatility_index": (
            "the volatility index",
            "each rank-change regression",
            months[0] - 1,
            months[-1] - 1,
        ),
    }
    sentences = {}
    for key, (series, affected, first_needed, last_needed) in needs.items():
        first, last = summary.spans.get(key, (first_needed, last_needed))
        faults = [f"starts late, in {month_name(first)}"] if first > first_needed else []
        faults += [f"ends early, in {month_name(last)}"] if last < last_needed else []
        if faults:
            sentences[key] = (
                f"{series.capitalize()} {', and '.join(faults)}: "
                f"{affected} uses only the months that it covers."
            )
    if summary.rf_stand_in and summary.rf_stand_in[0] <= months[-1]:
        sentences["rf"] = f"{summary.rf_stand_in[1]} {sentences.get('rf', '')}".strip()
    return sentences


def portfolio_rule(context: Context, tied: bool) -> str:
    portfolio = context.study.portfolio
    weights = {"equal": "equal", "value": "value", "capped_value": "capped value"}
    share = "a tenth" if portfolio.bins == 10 else f"1/{portfolio.bins}"
    stocks = "each country's stocks" if len(context.summary.countries) > 1 else "the stocks"
    buffered = portfolio.hold_bins > 1
    verb = "holds" if portfolio.breakpoints == "all" and not (tied or buffered) else "is cut at"
    parts = [f"Each leg {verb} {share} of {stocks}, at {weights[portfolio.weighting]} weights"]
    if portfolio.breakpoints == "nyse":
        parts.append("with NYSE breakpoints")
    elif portfolio.breakpoints == "non_micro":
        parts.append("with breakpoints from the stocks above micro size")
    if portfolio.min_price:
        parts.append(f"priced at {portfolio.min_price:g} or more")
    if portfolio.min_cap_percentile:
        parts.append(f"above percentile {portfolio.min_cap_percentile:g} of market cap")
    buffer = f" A stock is kept while it stays in the end {portfolio.hold_bins} bins."
    return ", ".join([*parts, "rebalanced monthly."]) + buffer * buffered


def cost_rate(context: Context) -> str:
    portfolio = context.study.portfolio
    if portfolio.costs == "spread":
        return "half of each stock's bid-ask spread"
    return f"{portfolio.cost_bps:g} basis points"


def sample(context: Context) -> str:
    months = return_months(context)
    if not months:
        return f"Sample: test year {context.years[0]}, which has no returns yet."
    sentences = [f"Sample: {span(months)}, {counted(len(months), 'month')}."]
    for name, (first, last) in context.summary.outside_spans.items():
        sentences.append(
            f"The outside forecasts {context.name(name)} run from {span(range(first, last + 1))}, "
            "and their portfolios start once they have a history of errors."
        )
    return " ".join([*sentences, short_series(context).get("rf", "")])


def chosen_sample(context: Context) -> str:
    """The months after the first choice, which needs a history."""
    rows = context.table("chosen_level").dropna(subset="first_month")
    if rows.empty:
        return sample(context)
    months = return_months(context)[-int(rows["months"].max()) :]
    later = " Outside forecasts start later." * (rows["months"].nunique() > 1)
    count = counted(len(months), "month")
    return f"Sample: {span(months)}, the {count} from the first choice on.{later}"


def marks_ties(note: str) -> bool:
    """Whether the note explains the mark on a model whose forecasts tie."""
    return "{portfolios}" in note or "{ties}" in note


def fill(note: str, context: Context) -> str:
    """Fill the `{fields}` of a note or caption from the study."""
    study, summary, short = context.study, context.summary, short_series(context)
    factors = [name for name in ("ff3", "ff5") if name in summary.spans]
    alphas = "Alphas are percent a month, for long-short only." if factors else ""
    no_rate = "" if study.factors or study.simulated else "The risk-free rate is taken as 0."
    held = what_was_held(context) if marks_ties(note) else ""
    ties = held and f"{DAGGER} {held}"
    filled = note.format(
        sample=sample(context),
        portfolios=f"{portfolio_rule(context, bool(held))} {ties}",
        ties=ties,
        annual=f"Returns and volatilities are percent a year. {no_rate}",
        sharpe="Sharpe ratios are annualised and for the long-short portfolio, with no benchmark.",
        lags=f"Each t is Newey-West, with {counted(study.newey_west_lags, 'lag')}.",
        costs=f"Costs are {cost_rate(context)} per unit traded.",
        coverage=level_label(study.interval_coverage),
        benchmark=(
            f"Long-only returns are in excess of the benchmark, {summary.benchmark_name}, so their "
            f"Sharpe ratio is an information ratio. {short.get('benchmark', '')}"
        ),
        alphas=" ".join([alphas, *(short.get(name, "") for name in factors)]),
        factor_models=" ".join(
            f"{name} is {listed(factors)}." for name, (factors, *_) in summary.factor_models.items()
        ),
        target="Fitted models are scored on the return less its month's mean."
        * (study.target == "demeaned"),
        index=short.get("volatility_index", ""),
        regressors=name_regressors(summary) or "none, as rank_changes names no column",
        chosen_sample=chosen_sample(context) if "{chosen_sample}" in note else "",
        bootstrap=(
            "Intervals (95%) and two-sided p-values come from Ledoit and Wolf's studentised "
            f"bootstrap, with {counted(study.bootstrap.draws, 'draw')} in blocks of "
            f"{counted(study.bootstrap.block_months, 'month')}."
        ),
        draws=counted(study.placebo.draws, "permutation"),
        level=level_label(study.headline_level),
        year=context.years[0],
        dash=f"A dash ({DASH}) is undefined.",
    )
    return " ".join(filled.split())
