import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.months import january
from boundsort.report.text import findings, opening
from tests.report.builders import study_named, with_tables

NAN = np.nan
MODELS = ["enet", "pcr", "pls", "rf", "xgb", "nn1", "nn2", "nn3", "nn4", "nn5"]


def gap_table(gaps, adjusted, point=1.0):
    """Every unadjusted p is tiny, so a verdict that used it would show."""
    gap = np.array(gaps, float)
    columns = {"gap": gap, "adjusted_p_value": adjusted, "sharpe": point + gap, "p_value": 0.001}
    return pd.DataFrame({"model": MODELS[: len(gap)], "sort": "q5", **columns}).assign(
        point_sharpe=point, months=120
    )


def answer(question, **tables):
    return question(with_tables(study_named("one_model"), **tables))


def with_summary(context, **changes):
    return replace(context, summary=context.summary.model_copy(update=changes))


@pytest.mark.parametrize(
    ("gaps", "adjusted", "verdict", "evidence"),
    [
        ([0.5], [0.01], "The gain is more than chance for enet.", "is 1.50, against 1.00 for"),
        ([0.5], [0.2], "It is not shown: no gap can be told from chance.", "gap tested is 0.200"),
        ([-0.5], [0.01], "No. The bounds do significantly worse for enet.", "is 0.50, against"),
        (
            [-0.5],
            [0.2],
            "There is no gain here, and no loss that can be told",
            "gap tested is 0.200",
        ),
        ([0.5], [NAN], "It could not be tested", "is 1.50"),
        ([NAN], [NAN], "It cannot be told", ""),
        ([0.5] * 10, [0.01] * 10, "more than chance for all 10 models.", "10 gains are signif"),
        ([0.5] * 10, [0.2] * 10, "It is not shown", "higher for all 10 models. Allowing for all"),
        ([-0.5] * 10, [0.01] * 10, "worse for all 10 models.", "lower for all 10 models"),
        (
            [0.5] * 8 + [-0.5] * 2,
            [0.01] + [0.5] * 9,
            "more than chance for 1 of 10 models (enet).",
            "higher for 8 of 10 models, and lower for 2 of 10 models (nn4 and nn5).",
        ),
        ([0.5, -0.5], [0.01, 0.01], "It depends", "1 gain and 1 loss are significant, with a p"),
        ([0.5, -0.5], [0.5, 0.01], "worse for 1 of 2 models (pcr).", "1 loss is significant"),
        (
            [0.5, 0, NAN],
            [0.5, NAN, NAN],
            "It is not shown",
            "the same for 1 of 3 models (pcr), and undefined for 1 of 3 models (pls).",
        ),
    ],
)
def test_is_it_real(gaps, adjusted, verdict, evidence):
    found = answer(findings.is_it_real, sharpe_gaps=gap_table(gaps, adjusted))
    assert verdict in found.verdict
    assert evidence in found.evidence


@pytest.mark.parametrize(
    ("gaps", "adjusted", "won", "sure"),
    [
        ([0.5], [0.01], "5% bound beat sorting on the forecast alone, by 0.50", "gain is more"),
        ([-0.3, -0.1], [0.5] * 2, "alone beat sorting on the 5% bound, by 0.20", "could be chance"),
        ([-0.3, 0.1], [0.01, 0.5], "1.00 against 0.90, on average over 2", "loss is more than"),
        ([0.001], [NAN], "tied with", "too short"),
    ],
)
def test_the_headline_says_who_won_by_how_much_and_how_surely(gaps, adjusted, won, sure):
    first, second = answer(findings.headline, sharpe_gaps=gap_table(gaps, adjusted))
    assert won in first
    assert sure in second
    assert "level" not in first + second


def test_a_gain_at_another_level_is_named_with_that_level():
    other = gap_table([0.9], [0.01]).assign(sort="q10")
    gaps = pd.concat([gap_table([-0.1], [0.9]), other], ignore_index=True)
    found = answer(findings.is_it_real, sharpe_gaps=gaps)
    assert found.verdict == "The gain is more than chance for enet, with the 10% bound."
    assert "With the 5% bound, the long-short Sharpe ratio before costs is 0.90" in found.evidence


@pytest.mark.parametrize(
    ("gaps", "p_values", "verdict"),
    [
        ([-0.3], [0.3], "The tests cannot tell the bounds' widths from plain volatility."),
        ([-0.3], [0.01], "widths do significantly better for enet."),
        ([-0.3] * 10, [0.01] * 10, "from plain volatility, allowing for the 10 models tried"),
        ([0.3], [0.01], "widths do significantly worse for enet"),
        ([-0.3, 0.3], [0.01] * 2, "better for 1 of 2 models (enet), and worse for 1 of 2 models"),
        ([0.3], [NAN], "It cannot be told"),
    ],
)
def test_the_source_is_judged_against_plain_volatility(gaps, p_values, verdict):
    control = gap_table(gaps, NAN).assign(control="volatility", p_value=p_values)
    paper = control.assign(control="paper", gap=0, p_value=NAN, sharpe=1)
    found = answer(findings.what_is_its_source, controls=pd.concat([paper, control]))
    assert verdict in found.verdict
    assert f"1.00 with the bounds' widths, against {1 + np.mean(gaps):.2f} with" in found.evidence


@pytest.mark.parametrize(
    ("overlap", "words"),
    [(0.42, "42% of each leg is also in the other"), (0, "overlap by less than 1%")],
)
def test_overlap_is_reported_beside_return_and_volatility(overlap, words):
    levels = pd.DataFrame(
        {"sort": ["point", "q5"], "annual_return": [0.2, 0.1], "annual_volatility": [0.15, 0.3]}
    ).assign(model="enet", costs="gross", overlap=[0, overlap])
    evidence = answer(findings.what_is_its_source, levels=levels).evidence
    assert "return from 20.0% to 10.0%, and volatility from 15.0% to 30.0%" in evidence
    assert words in evidence


def test_placebos_are_counted_by_model():
    placebo = pd.DataFrame({"model": MODELS[:3], "shuffle": "stock", "p_value": [0.01, 0.05, 0.3]})
    similar = placebo.assign(p_value=0.3)
    found = answer(findings.what_is_its_source, placebo=placebo, volatility_placebo=similar)
    assert "or less, for 2 of 3 models (enet and pcr)." in found.evidence
    assert found.evidence.endswith("similar volatility does so for none of the models.")


def test_too_few_placebo_draws_are_not_read_as_a_failure():
    context = study_named("one_model")
    few = context.study.placebo.model_copy(update={"draws": 10})
    context = replace(context, study=context.study.model_copy(update={"placebo": few}))
    assert "With 10 draws, no placebo can reach" in findings.what_is_its_source(context).evidence


@pytest.mark.parametrize(
    ("gaps", "adjusted", "point", "verdict"),
    [
        ([0.5], [0.01], 1, "has a positive mean return for enet."),
        ([0.5], [0.4], 1, "mean return for enet. No net gain over the point sort is shown."),
        ([0.5], [0.01], -1, "makes no money for enet."),
        ([0.5] * 10, [0.01] * 10, -1, "makes no money for any model."),
        ([0.5, -2], [0.01, 0.01], 1, "positive mean return for 1 of 2 models (enet)."),
        ([NAN], [NAN], 1, "no Sharpe ratio after costs is defined."),
    ],
)
def test_can_it_be_traded(gaps, adjusted, point, verdict):
    found = answer(findings.can_it_be_traded, net_sharpe_gaps=gap_table(gaps, adjusted, point))
    assert found.verdict.endswith(verdict)


@pytest.mark.parametrize(
    ("cost", "words"),
    [(35.2, "breaks even at 35 basis points"), (-4, "no money even before costs")],
)
def test_break_even(cost, words):
    costs = pd.DataFrame({"strategy": ["long_short", "long_only"], "break_even_bps": [cost, 99]})
    assert words in answer(findings.can_it_be_traded, break_even=costs.assign(sort="q5")).evidence


def test_sentences_are_whole_in_every_kind_of_study(any_study):
    answers = [text for found in findings.answers(any_study) for text in found[1:3] if text]
    for text in [opening.what_was_run(any_study), *answers, *opening.caveats(any_study)]:
        assert re.fullmatch(r"[A-Z].*\.", text)
        assert not re.search(r"\bnan\b|\N{EN DASH}|  |\b1 (model|month|year)s", text), text


def test_the_variants_are_counted_and_what_was_not_varied_is_named():
    rows = {"seed": [0, 1, 2, 3], "model": "enet", "gap": [0.3, 0.1, 0.2, -0.1]}
    table = pd.DataFrame(rows).assign(p_value=[0.01, 0.2, 0.3, 0.01])
    context = with_tables(study_named("one_model"), sensitivity=table)
    grid = {"seed": [0, 1, 2, 3], "window.last_test_year": [2008, 2009]}
    context = replace(context, study=context.study.model_copy(update={"sensitivity": grid}))
    found = findings.does_it_survive(context)
    assert "4 variants of the study, the bounds gain in 75% of cases, and significantly in 25%" in (
        found.verdict
    )
    assert "The window and the target were not varied" in found.verdict
    assert found.lines == "sensitivity:\n  window.folds: [3, 5]\n  target: [excess, demeaned]"


@pytest.mark.parametrize(
    ("gaps", "adjusted", "verdict"),
    [
        ([0.5, -0.5], [0.2, 0.01], "2 comparisons, no rule beats the plain forecast sort"),
        ([0.5, 0.5], [0.2, 0.01], "is beaten by stable for 1 of 2 models (pcr) after costs."),
        ([0.5, 0.5], [NAN, NAN], "It could not be tested"),
    ],
)
def test_the_contest_is_told_in_a_sentence(gaps, adjusted, verdict):
    rules = gap_table(gaps, adjusted).assign(rule="stable", costs="net")
    assert verdict in answer(findings.does_a_rule_win, rules=rules).verdict


def test_what_was_run():
    text = opening.what_was_run(study_named("one_model"))
    for fact in ("5% bounds", "builders.py", "2006-01 to 2009-11 (47 months)", "from enet,"):
        assert fact in text
    outside = opening.what_was_run(study_named("outside_only"))
    assert "mine were made elsewhere" in outside
    assert "fitted" not in outside


def test_a_clean_study_has_no_caveats_and_each_defect_brings_its_own():
    context = study_named("one_model")
    performance, pools = context.table("performance"), context.table("pool_sizes")
    clean = with_tables(
        context,
        performance=performance.assign(missing_share=0.001),
        pool_sizes=pools.assign(short_share=0),
        sharpe_gaps=gap_table([0], [1]),
    )
    assert opening.caveats(clean) == []
    after_the_test = with_summary(
        clean,
        spans=context.summary.spans | {"benchmark": (0, january(2020))},
    )
    assert opening.caveats(after_the_test) == []

    fits = context.table("constant_fits")
    early = context.summary.spans | {"ff5": (january(2007), january(2009))}
    defects = {
        "Survivorship: few leave.": with_summary(clean, warnings=["Survivorship: few leave."]),
        "starts late, in 2007-01, and ends early, in 2009-01": with_summary(clean, spans=early),
        "Up to 3.0% of a portfolio's held stock-months have no return": with_tables(
            clean, performance=performance.assign(missing_share=0.03)
        ),
        "constant for enet in 2 test years": with_tables(
            clean, constant_fits=fits.assign(constant_fits=5, constant_point_fits=2)
        ),
        "constant in 1 fold fit": with_tables(clean, constant_fits=fits.assign(constant_fits=1)),
        "9% of stock-months": with_tables(clean, pool_sizes=pools.assign(short_share=0.09)),
        "12 test months": with_tables(clean, sharpe_gaps=gap_table([0], [1]).assign(months=12)),
    }
    for words, flawed in defects.items():
        (caveat,) = opening.caveats(flawed)
        assert words in caveat
