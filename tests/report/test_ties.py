"""Where ties swell a leg, every place that describes it or quotes its gap says so."""

from boundsort.report import catalog
from boundsort.report.formats.tables import latex_text
from boundsort.report.text import findings, opening
from tests.report.builders import shown, study_named, with_tables

HELD = "xgb in 35 of 47 months (up to 74% of the stocks)"


def with_ties():
    context = study_named("ten_models")
    sizes = context.table("leg_sizes").assign(months=47)
    sizes.loc[
        (sizes.model == "xgb") & (sizes["sort"] == "point"), ["tied_months", "largest_share"]
    ] = 35, 0.74
    gaps = context.table("sharpe_gaps").assign(gap=1.0, adjusted_p_value=0.01)
    return with_tables(context, leg_sizes=sizes, sharpe_gaps=gaps)


def test_no_note_claims_a_tenth_and_every_gap_is_marked():
    context = with_ties()
    for name in shown(catalog.TABLES, context):
        table = catalog.TABLES[name]
        text = " ".join(latex_text(table, context).replace("\\%", "%").split())
        assert "holds a tenth" not in text
        if any(column.key == "gap" for column in table.columns):
            assert HELD in text, name
            assert r"xgb$^\dagger$" in text
            assert r"enet$^\dagger$" not in text


def test_the_opening_says_what_was_held():
    context = with_ties()
    assert any(HELD in caveat for caveat in opening.caveats(context))
    real, varied, _, traded = findings.answers(context)[:4]
    assert all(
        "For xgb, tied forecasts" in text for text in (*real[1:3], varied.evidence, traded.evidence)
    )


def test_without_ties_nothing_is_said():
    context = study_named("ten_models")
    text = latex_text(catalog.TABLES["sharpe_gaps"], context)
    assert "holds a tenth" in text
    assert "dagger" not in text
