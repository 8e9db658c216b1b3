"""The contest of rules, and the measures of uncertainty behind them."""

from matplotlib.figure import Figure

from boundsort.report.context import Context
from boundsort.report.declare import Drawing, Section
from boundsort.report.formats import figure_style as style
from boundsort.report.formats.gap_plot import axis_label, draw_gaps, filled_key
from boundsort.report.formats.table_layout import (
    GAP_TEST,
    MODEL,
    Column,
    Table,
    label,
    percent,
)
from boundsort.report.text import wording

COSTS = {"gross": "Before costs", "net": "After costs"}
MEASURES = {
    "half_width": "The paper's half-width",
    "fold_dispersion": "Fold dispersion",
    "model_dispersion": "Model dispersion",
    "interval_half_width": "Calibrated half-width",
}


def rules(context: Context) -> Figure:
    table, models = context.table("rules"), context.models
    names = {rule: style.shortened(rule, 14) for rule in table["rule"].unique()}
    figure = Figure(
        (style.WIDTH, 1.6 + 0.06 * len(names) + len(models) * (0.08 * len(names) + 0.12))
    )
    panels = figure.add_subfigure(
        figure.add_gridspec()[0]
    )  # so that the label lies above the legend
    for axes, (costs, title) in zip(
        panels.subplots(1, 2, sharex=True, sharey=True), COSTS.items(), strict=True
    ):
        handles = draw_gaps(axes, context, table[table["costs"] == costs], "rule", names)
        axes.set_title(title, fontweight="bold")
    panels.supxlabel(axis_label(context))
    style.legend(figure, [*handles, filled_key()], columns=3)
    return figure


EXHIBITS = [
    Drawing(
        "rules",
        Section.CONTEST,
        1,
        "Each rule's gap to the point sort",
        "Right of the line, a rule has the higher long-short Sharpe ratio. Each interval is for "
        "one gap alone. A filled mark is significant after allowing for all.",
        draw=rules,
        reads=("rules", "leg_sizes"),
    ),
    Table(
        "rules",
        Section.CONTEST,
        2,
        "Rules that use uncertainty, against the point sort",
        "The paper's rule favours uncertain stocks, and its rivals avoid them. Go by the adjusted "
        "p, which allows for every rule and model.",
        "{sample} {portfolios} {sharpe} The rule paper sorts on the {level} bounds. The rules "
        "stable and agreed take the dispersion of forecasts, across fold fits and across models, "
        "off each forecast's advantage. The rules precise and risk_scaled divide the centred "
        "forecast by the dispersion across fold fits and by the calibrated half-width. {costs} "
        "{bootstrap} Adjusted p is one step-down over both panels. {dash}",
        (
            MODEL,
            label("rule", "Rule"),
            Column("sharpe", "Sharpe"),
            *GAP_TEST,
            Column("adjusted_p_value", "Adjusted\np", wording.p_value),
            Column("traded", "Traded"),
        ),
        panel=lambda row: COSTS[row["costs"]],
    ),
    Table(
        "error_size",
        Section.CONTEST,
        3,
        "Uncertainty and the size of forecast errors",
        "A positive slope means that the measure foretells large errors beyond what trailing "
        "volatility does.",
        "{sample} Means over months of rank correlations across stocks. The slope is the "
        "measure's, in a regression of the absolute error on it and on trailing 36-month "
        "volatility, all as standardised ranks. {lags} {dash}",
        (
            MODEL,
            label("measure", "Measure", MEASURES),
            Column("correlation", "Correlation\nwith error"),
            Column("volatility_correlation", "With\nvolatility"),
            Column("slope", "Slope", lambda value: wording.number(value, 3)),
            Column("t_stat", "t"),
        ),
    ),
    Table(
        "intervals",
        Section.CONTEST,
        4,
        "Coverage and score of prediction intervals",
        "Each should hold {coverage} of the returns, for calm and wild stocks and in every year. "
        "A lower score is better.",
        "{sample} {target} Pooled is one quantile of all residuals, as in split conformal "
        "prediction. Own "
        "pool is the paper's band at {coverage}. Calibrated scales each stock, and adapts monthly. "
        "The score is the mean full width, plus a penalty for each miss. Coverage is in percent: "
        "overall, in the calmest and wildest fifths by trailing volatility, and in the worst and "
        "best years. {dash}",
        (
            MODEL,
            label("method", "Method", wording.plain),
            Column("interval_score", "Score", lambda value: wording.number(value, 3)),
            percent("coverage", "All", 1),
            percent("volatility_1", "Calm", 1),
            percent("volatility_5", "Wild", 1),
            percent("worst_year", "Worst\nyear", 1),
            percent("best_year", "Best\nyear", 1),
        ),
    ),
]
