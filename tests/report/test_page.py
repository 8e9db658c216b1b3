import re
from dataclasses import replace
from pathlib import Path

import pytest

from boundsort.report import catalog
from boundsort.report.exhibits import paper_results
from boundsort.study.reference import sections
from tests.report.builders import make_page, shown, study_named, with_tables


def test_no_two_exhibits_share_a_place_or_a_file():
    assert len({(each.section, each.place) for each in catalog.EXHIBITS}) == len(catalog.EXHIBITS)
    assert len(catalog.TABLES) + len(catalog.FIGURES) + 1 == len(catalog.EXHIBITS)


def test_the_page_has_each_exhibit_that_the_study_allows(any_study, blank_png):
    html = make_page(any_study, blank_png)
    for kind, names in {"table": catalog.TABLES, "figure": catalog.FIGURES}.items():
        found = re.findall(rf'<figure id="{kind}-(\w+)"', html)
        assert sorted(found) == sorted(shown(names, any_study))
    tags = html.count('<span class="tag">simulated</span>')
    assert tags == (html.count("<figure") if any_study.study.simulated else 0)
    assert ('class="banner"' in html) == any_study.study.simulated
    assert "<b>" not in html
    assert "<h1>a_b&amp;c &lt;b&gt;</h1>" in html
    assert not re.search(r">[^<]*\bnan\b", html)
    assert not re.search(r"""(src|href)=["'](?!data:|#)|url\(|@import|<script""", html)


def test_the_page_says_what_would_bring_in_the_rest(blank_png):
    context = study_named("outside_only")
    assert set(catalog.left_out(context.study, context.summary)) == {
        *("rank_changes", "robustness", "diebold_mariano"),
        *("windows", "hyperparameters", "constant_fits", "importance", "alphas"),
    }
    section = make_page(context, blank_png).split('<section id="left-out">')[1].split("</section>")
    for remedy in ("volatility_index", "factors.ff3", "market cap", "second model"):
        assert remedy in section[0]
    complete = study_named("ten_models")
    assert catalog.left_out(complete.study, complete.summary) == {}


def test_the_page_ends_with_the_data_check_and_what_reproduces_it(blank_png):
    end = make_page(study_named("one_model"), blank_png).split('<section id="data">')[1]
    for fact in ("60 stocks &lt;b&gt;", "seed: 0", "ab12" * 16, "numpy", "61.0 s", "cpu"):
        assert fact in end


def like_the_paper(layout="gkx", stocks=5000, years=range(1992, 2017)):
    context = study_named("one_model")
    panel = next(block.model for block in sections() if block.layout == layout)
    panel = panel.model_construct(layout=layout)
    context = replace(context, study=context.study.model_copy(update={"panel": panel}))
    summary = context.summary.model_copy(update={"layout": layout, "stocks": stocks})
    performance = context.table("performance").assign(model="nn1", annual_return=0.1, sharpe=0.5)
    return replace(with_tables(context, performance=performance), summary=summary, years=[*years])


@pytest.mark.parametrize(
    ("changes", "compared"),
    [
        ({}, True),
        ({"layout": "jkp", "stocks": 500}, True),
        ({"layout": "table", "stocks": 1000}, True),
        ({"layout": "prices", "stocks": 1000}, True),
        ({"layout": "table", "stocks": 331}, False),
        ({"layout": "french"}, False),
        ({"layout": "simulated"}, False),
        ({"years": range(1992, 2016)}, False),
        ({"years": range(1991, 2017)}, False),
    ],
)
def test_the_papers_figures_are_shown_only_beside_stocks_in_its_years(changes, compared):
    assert (not paper_results.comparison(like_the_paper(**changes)).empty) == compared


def test_the_papers_figures_are_matched_to_the_studys_and_labelled(blank_png):
    context = like_the_paper()
    rows = paper_results.comparison(context).query("statistic != 't'")
    assert rows[["sort", "paper", "own"]].to_numpy().tolist() == [
        ["point", "28.63", 10],
        ["point", "1.48", 0.5],
        ["q5", "19.35", 10],
        ["q5", "1.86", 0.5],
    ]
    months = {"first_month": 0, "stocks_by_month": [5000] * 600}
    context = replace(context, summary=context.summary.model_copy(update=months))
    table = make_page(context, blank_png).split('id="table-published"')[1].split("</figure>")[0]
    assert "was not computed here" in table
    assert "28.63" in table


def test_the_docs_name_every_exhibit_and_column():
    docs = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    for name in catalog.FIGURES:
        assert f"`figures/{name}`" in docs
    for name in catalog.TABLES:
        (row,) = [line for line in docs.splitlines() if line.startswith(f"| `{name}` |")]
        if name not in ("baseline", "net_sharpe_gaps"):  # given as another table's columns
            columns = study_named("odd_text").table(name).columns
            columns = [column for column in columns if not re.match(r"beta_|\w+\.", column)]
            assert set(columns) <= set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", row)))), (
                name
            )


def test_the_page_gives_its_date_and_commit(blank_png):
    html = make_page(study_named("one_model"), blank_png)
    assert "Run on 2020-02-03; boundsort at commit <code>0123456789</code>" in html
