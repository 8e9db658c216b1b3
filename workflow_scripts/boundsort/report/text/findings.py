"""The main questions, answered in sentences that are computed from the tables.

A verdict rests on a test. Where there is none, or it does not reject, the verdict says so.
"""

from typing import NamedTuple

import pandas as pd

from boundsort.analyses.tools.inference import SIGNIFICANCE
from boundsort.report.context import Context
from boundsort.report.text import choices
from boundsort.report.text.notes import cost_rate
from boundsort.report.text.subjects import mean_of, which_cases, which_models
from boundsort.report.text.ties import unlike
from boundsort.report.text.wording import (
    counted,
    level_label,
    listed,
    number,
    p_value,
    percent,
)
from boundsort.study.settings import POINT, level_name


class Answer(NamedTuple):
    question: str
    verdict: str
    evidence: str
    exhibits: tuple[str, ...]  # that show it, by their ids on the page
    lines: str = ""  # to add to the study file


def headline(context: Context) -> list[str]:
    """Who won and by how much, and then how sure that is."""
    gaps = context.table("sharpe_gaps")
    if (rows := _at_headline(gaps, context).dropna(subset="gap")).empty:
        return ["Neither way of sorting won: no gap between their Sharpe ratios is defined."]
    bound, point = (round(rows[column].mean(), 2) for column in ("sharpe", "point_sharpe"))
    on_bounds = f"the {level_label(context.study.headline_level)} bound"
    by = number(abs(bound - point))
    if bound > point:
        who = f"Sorting on {on_bounds} beat sorting on the forecast alone, by {by}"
    elif bound < point:
        who = f"Sorting on the forecast alone beat sorting on {on_bounds}, by {by}"
    else:
        who = f"Sorting on {on_bounds} tied with sorting on the forecast alone"
    whose = (
        f"on average over {len(rows)} models" if len(rows) > 1 else f"for {rows['model'].item()}"
    )
    ratios = f"{number(max(bound, point))} against {number(min(bound, point))}"
    first = f"{who} in Sharpe ratio: {ratios}, {whose}, before costs."

    tested = rows.dropna(subset="adjusted_p_value")
    wins, losses = _significant(tested)
    sides = [
        f"the {side} is more than chance for {which_models(part, rows)}"
        for side, part in (("bound's gain", wins), ("bound's loss", losses))
        if len(part)
    ]
    if tested.empty:
        second = "The series are too short, or too alike, to test that."
    elif sides:
        second = f"Allowing for everything tried, {', and '.join(sides)}."
    else:
        others = pd.concat(_significant(gaps))
        second = (
            "That could be chance: no gap with this bound passes a test that allows for every "
            "model and bound tried."
        )
        if len(others):
            verb = "does" if len(others) == 1 else "do"
            second += f" {counted(len(others), 'gap')} with other bounds {verb}."
    return [first, _joined([second, unlike(context, rows["model"])])]


def answers(context: Context) -> list[Answer]:
    questions = is_it_real, does_it_survive, what_is_its_source, can_it_be_traded, does_a_rule_win
    return [answer(context) for answer in questions]


def is_it_real(context: Context) -> Answer:
    gaps = context.table("sharpe_gaps")
    headline = _at_headline(gaps, context).dropna(subset="gap")
    tested = gaps.dropna(subset="adjusted_p_value")
    wins, losses = _significant(tested)
    if gaps["gap"].isna().all():
        verdict = "It cannot be told: no gap between Sharpe ratios is defined."
    elif tested.empty:
        verdict = "It could not be tested: the series are too short, or do not differ."
    elif len(wins) and len(losses):
        verdict = (
            "It depends: the bounds do significantly better in some cases and worse in others."
        )
    elif len(wins):
        verdict = f"The gain is more than chance for {which_cases(wins, gaps)}."
    elif len(losses):
        verdict = f"No. The bounds do significantly worse for {which_cases(losses, gaps)}."
    elif (tested["gap"] <= 0).all():
        verdict = "There is no gain here, and no loss that can be told from chance."
    else:
        verdict = "It is not shown: no gap can be told from chance."

    verdict = _joined([verdict, unlike(context, pd.concat([wins, losses])["model"])])
    sentences = [_comparison(headline, gaps, context, "before costs")]
    if len(tested):
        sentences.append(_adjusted_test(tested, wins, losses))
    chosen = context.table("chosen_level").dropna(subset="gap")
    if len(chosen):
        sentences.append(
            f"With the sort chosen each year from earlier years alone, the {mean_of(chosen)}Sharpe "
            f"ratio is {number(chosen['sharpe'].mean())}, against "
            f"{number(chosen['point_sharpe'].mean())} for the point sort over the same months."
        )
    return Answer(
        "Is the gain real?",
        verdict,
        _joined(sentences),
        ("table-sharpe_gaps", "figure-sharpe_gaps", "table-chosen_level"),
    )


def does_it_survive(context: Context) -> Answer:
    verdict = choices.shares(context) or "It is not known: no variant of the study has a gap."
    verdict = _joined([verdict, choices.not_varied(context)])
    tied = unlike(context, context.table("leg_sizes")["model"]) * bool(choices.shares(context))
    evidence = _joined([choices.spread(context), tied])
    return Answer(
        "Does it survive other choices?",
        verdict,
        evidence,
        ("figure-sensitivity", "table-sensitivity_spread"),
        choices.lines_to_add(context),
    )


def what_is_its_source(context: Context) -> Answer:
    controls = context.table("controls").dropna(subset="gap")
    volatility = controls[controls["control"] == "volatility"]
    tests = volatility["p_value"].count()
    # These p-values are each for one model. Bonferroni's bound allows for trying them all.
    adjusted = volatility.assign(adjusted_p_value=tests * volatility["p_value"])
    control_wins, control_losses = _significant(adjusted)
    allowing = f", allowing for the {tests} models tried (Bonferroni)" if tests > 1 else ""
    sides = [
        f"{side} for {which_models(rows, volatility)}"
        for side, rows in (("better", control_losses), ("worse", control_wins))
        if len(rows)
    ]
    if not tests:
        verdict = "It cannot be told: the widths could not be tested against plain volatility."
    elif not sides:
        verdict = f"The tests cannot tell the bounds' widths from plain volatility{allowing}."
    else:
        verdict = (
            "Against plain volatility, the bounds' widths do significantly "
            f"{', and '.join(sides)}{allowing}."
        )

    sentences = [_return_and_risk(context)]
    others = {
        "volatility": "widths from trailing volatility",
        "no_model": "widths from returns with no model",
        "seasoned": "widths that ignore short pools",
    }
    cases = [
        f"{number(rows['sharpe'].mean())} with {widths}"
        for control, widths in others.items()
        if len(rows := controls[controls["control"] == control])
    ]
    if cases:
        paper = controls.loc[controls["control"] == "paper", "sharpe"]
        sentences.append(
            f"The {mean_of(paper)}Sharpe ratio is {number(paper.mean())} with the bounds' widths, "
            f"against {listed(cases)}."
        )
    sentences.append(_placebos(context))
    return Answer(
        "Where does the difference come from?",
        verdict,
        _joined(sentences),
        ("table-controls", "table-placebo", "table-double_sort"),
    )


def can_it_be_traded(context: Context) -> Answer:
    study, gaps = context.study, context.table("net_sharpe_gaps")
    headline = _at_headline(gaps, context)
    defined = headline.dropna(subset="sharpe")
    earning = defined[defined["sharpe"] > 0]
    tested = gaps.dropna(subset="adjusted_p_value")
    wins, losses = _significant(tested)
    after = f"After costs of {cost_rate(context)}"
    bound = f"the {level_label(study.headline_level)} portfolio"
    if defined.empty:
        verdict = "It cannot be told: no Sharpe ratio after costs is defined."
    elif earning.empty:
        whose = "any model" if len(defined) > 1 else defined["model"].item()
        verdict = f"{after}, {bound} makes no money for {whose}."
    else:
        verdict = (
            f"{after}, {bound} has a positive mean return for {which_models(earning, headline)}."
        )
        if len(tested) and wins.empty:
            verdict += " No net gain over the point sort is shown."

    sentences = [_comparison(headline.dropna(subset="gap"), gaps, context, "after costs")]
    if len(tested):
        sentences.append(_adjusted_test(tested, wins, losses))
    costs = _at_headline(context.table("break_even"), context)
    costs = costs.loc[costs["strategy"] == "long_short", "break_even_bps"].dropna()
    if len(costs):
        middle = "The median model's portfolio" if len(costs) > 1 else "The portfolio"
        sentences.append(
            f"{middle} breaks even at {number(costs.median(), 0)} basis points per unit traded."
            if costs.median() > 0
            else f"{middle} makes no money even before costs."
        )
    sentences.append(_value_weights(context))
    if len(defined):
        sentences.append("These costs leave out price impact and the fees of selling short.")
    return Answer(
        "Can it be traded?",
        verdict,
        _joined(sentences),
        ("table-net_sharpe_gaps", "table-break_even", "table-robustness"),
    )


def does_a_rule_win(context: Context) -> Answer:
    table = context.table("rules")
    tested = table.dropna(subset="adjusted_p_value")
    wins, losses = _significant(tested)

    def named(rows: pd.DataFrame) -> str:
        cases = []
        for rule, own in rows.groupby("rule", sort=False):
            when = listed(
                "before" if costs == "gross" else "after" for costs in sorted(set(own["costs"]))
            )
            cases.append(f"{rule} for {which_models(own, table)} {when} costs")
        return listed(cases)

    allowing = f"Allowing for all {counted(len(tested), 'comparison')}"
    if tested.empty:
        verdict = "It could not be tested: the series are too short, or do not differ."
    elif wins.empty:
        verdict = f"{allowing}, no rule beats the plain forecast sort by more than chance."
    else:
        verdict = f"{allowing}, the plain forecast sort is beaten by {named(wins)}."
    sentences = []
    for costs, when in {"gross": "Before", "net": "After"}.items():
        gaps = table[table["costs"] == costs].groupby("rule", sort=False)["gap"].mean().dropna()
        if len(gaps):
            each = listed(f"{number(gap, sign='+')} for {rule}" for rule, gap in gaps.items())
            sentences.append(
                f"{when} costs the {mean_of(table['model'].drop_duplicates())}gap is {each}."
            )
    if len(losses):
        sentences.append(f"It is significantly worse under {named(losses)}.")
    evidence = _joined([*sentences, unlike(context, table["model"])])
    return Answer(
        "Does any use of uncertainty win?",
        _joined([verdict, unlike(context, wins["model"])]),
        evidence,
        ("figure-rules", "table-rules", "table-intervals"),
    )


def _comparison(rows: pd.DataFrame, gaps: pd.DataFrame, context: Context, when: str) -> str:
    """The headline level's Sharpe ratio beside the point sort's, and for whom it is higher."""
    if rows.empty:
        return ""
    sentence = (
        f"With the {level_label(context.study.headline_level)} bound, the {mean_of(rows)}"
        f"long-short Sharpe ratio {when} is {number(rows['sharpe'].mean())}, against "
        f"{number(rows['point_sharpe'].mean())} for the point sort."
    )
    caution = unlike(context, rows["model"])
    if gaps["model"].nunique() == 1:
        return _joined([sentence, caution])
    gap = rows["gap"]
    sides = {"higher": rows[gap > 0], "lower": rows[gap < 0], "the same": rows[gap == 0]}
    sides["undefined"] = gaps[~gaps["model"].isin(rows["model"])]
    cases = [f"{side} for {which_models(part, gaps)}" for side, part in sides.items() if len(part)]
    return _joined([sentence, f"It is {', and '.join(cases)}.", caution])


def _adjusted_test(tested: pd.DataFrame, wins: pd.DataFrame, losses: pd.DataFrame) -> str:
    if len(tested) == 1:
        return f"The p-value of the one gap tested is {p_value(tested['adjusted_p_value'].item())}."
    found = [counted(len(wins), "gain")] if len(wins) else []
    found += [f"{len(losses)} loss{'' if len(losses) == 1 else 'es'}"] if len(losses) else []
    verb = "are" if len(wins) + len(losses) > 1 else "is"
    return (
        f"Allowing for all {len(tested)} pairs of model and bound, "
        f"{' and '.join(found) or 'no gap'} {verb} significant, with a p of {SIGNIFICANCE} or less."
    )


def _return_and_risk(context: Context) -> str:
    levels = context.table("levels").dropna(subset=["annual_return", "annual_volatility"])
    gross = levels[levels["costs"] == "gross"]
    bound, point = _at_headline(gross, context), gross[gross["sort"] == POINT]
    if bound.empty or point.empty:
        return ""

    def change(column: str) -> str:
        return f"from {percent(point[column].mean())} to {percent(bound[column].mean())}"

    sentence = (
        f"The {level_label(context.study.headline_level)} bounds take the {mean_of(bound)}annual "
        f"return {change('annual_return')}, and volatility {change('annual_volatility')}."
    )
    overlap = bound["overlap"].mean()
    if overlap >= 0.01:
        return (
            f"{sentence} On average {percent(overlap, 0)} of each leg is also in the other and "
            "nets out, which by itself shrinks both."
        )
    return f"{sentence} The legs overlap by less than 1%."


def _placebos(context: Context) -> str:
    draws = context.study.placebo.draws
    shuffled = context.table("placebo").dropna(subset="p_value")
    stock = shuffled[shuffled["shuffle"] == "stock"]
    similar = context.table("volatility_placebo").dropna(subset="p_value")
    if stock.empty or similar.empty:
        return ""
    if 1 / (1 + draws) > SIGNIFICANCE:
        return f"With {counted(draws, 'draw')}, no placebo can reach a p of {SIGNIFICANCE}."
    if len(stock) == len(similar) == 1:
        return (
            f"The placebo p is {p_value(stock['p_value'].item())} for widths shuffled across "
            f"stocks, and {p_value(similar['p_value'].item())} among stocks of similar volatility."
        )
    across, among = (rows[rows["p_value"] <= SIGNIFICANCE] for rows in (stock, similar))
    return (
        "Shuffling widths across stocks lowers the Sharpe ratio, with an unadjusted p of "
        f"{SIGNIFICANCE} or less, for {which_models(across, stock)}. Shuffling among stocks of "
        f"similar volatility does so for {which_models(among, similar)}."
    )


def _value_weights(context: Context) -> str:
    if "market_cap" not in context.summary.attributes:
        return "The panel has no market caps, so value weights were not tried."
    rows = context.table("robustness").dropna(subset=["net_sharpe", "net_point_sharpe"])
    rows = rows[rows["variant"] == "value_weights"]
    if rows.empty:
        return ""
    return (
        f"Under value weights the {mean_of(rows)}Sharpe ratio after costs is "
        f"{number(rows['net_sharpe'].mean())}, against {number(rows['net_point_sharpe'].mean())} "
        "for the point sort."
    )


def _at_headline(table: pd.DataFrame, context: Context) -> pd.DataFrame:
    return table[table["sort"] == level_name(context.study.headline_level)]


def _significant(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows whose gap is significantly positive, and those where it is negative."""
    rejected = rows[rows["adjusted_p_value"] <= SIGNIFICANCE]
    return rejected[rejected["gap"] > 0], rejected[rejected["gap"] < 0]


def _joined(sentences: list[str]) -> str:
    return " ".join(filter(None, sentences))
