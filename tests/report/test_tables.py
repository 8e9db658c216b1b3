import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundsort.months import january
from boundsort.report import catalog
from boundsort.report.formats import latex, tables
from boundsort.report.formats.spreadsheet import csv_text
from tests.report.builders import shown, study_named, with_tables

PREAMBLES = [
    r"\documentclass{article}",
    r"\documentclass[12pt,a4paper]{article}\usepackage[margin=1in]{geometry}",
]


def rows_of(name, context):
    cells = tables.cells(catalog.TABLES[name], context)
    return [dict(zip(cells.headers, row, strict=True)) for row in cells.text.to_numpy()]


def note_of(name, context):
    return tables.latex_text(catalog.TABLES[name], context).split(r"\noindent")[1]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "-1+2", "@SUM(A1)", " =1", "\t1"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_csv_keeps_formulas_as_text(text, dtype):
    frame = pd.DataFrame({"id": pd.Series([text], dtype=dtype), "weight": [-0.5]})
    written = list(csv.reader(io.StringIO(csv_text(frame, False))))
    assert written == [["id", "weight"], [f"'{text}", "-0.5"]]
    assert frame["id"][0] == text


def test_csv_leaves_other_values_as_they_are():
    values = ["001690", "NA", "none - time", "a,b", "Łódź", "-1", -1, 2, 0.1, None]
    frame = pd.DataFrame({"value": pd.Series(values, dtype=object), "n": 1})
    written = csv.DictReader(io.StringIO(csv_text(frame, False)))
    assert [row["value"] for row in written] == [*map(str, values[:-1]), ""]


def test_csv_keeps_whole_numbers_whole_beside_fractions():
    frame = pd.DataFrame({"value": pd.Series([2, 0.1], dtype=object)})
    assert csv_text(frame, False) == "value\n2\n0.1\n"


def test_csv_has_full_precision_and_labels_simulated_data():
    frame = pd.DataFrame({"x": [*np.random.default_rng(0).normal(size=50), np.nan]})
    text = csv_text(frame, simulated=True)
    *rows, undefined = csv.DictReader(io.StringIO(text))
    assert [float(row["x"]) for row in rows] == frame["x"][:50].tolist()
    assert {row["data"] for row in rows} == {"simulated"}
    assert undefined == {"x": "", "data": "simulated"}


def test_baseline_has_four_panels_with_each_number_in_its_place():
    context = study_named("one_model")
    rows = rows_of("baseline", context)
    assert [row["Model"][:7] for row in rows[::2]] == [f"Panel {letter}" for letter in "ABCD"]
    source = context.table("baseline").set_index("panel")
    for letter, row in zip("ABCD", rows[1::2], strict=True):
        printed = float(row["Return\n(%)"].replace("\N{MINUS SIGN}", "-"))
        assert printed == pytest.approx(100 * source.at[letter, "annual_return"], abs=0.005)


def test_net_and_gross_stand_side_by_side():
    keys = {"model": "enet", "sort": ["point", "point", "q2.5", "q2.5"]}
    same = dict.fromkeys(["annual_return", "annual_volatility", "t_stat", "traded", "overlap"], 0)
    levels = pd.DataFrame(
        keys | same | {"costs": ["gross", "net"] * 2, "sharpe": [1.234, -0.001, np.nan, -1]}
    )
    rows = rows_of("levels", with_tables(study_named("one_model"), levels=levels))
    assert [(row["Model"], row["Sort"], row["Sharpe"], row["Net\nSharpe"]) for row in rows] == [
        ("enet", "Point", "1.23", "0.00"),
        ("", "2.5%", "\N{EN DASH}", "\N{MINUS SIGN}1.00"),
    ]


@pytest.mark.parametrize(("count", "rows", "columns"), [(3, 3, 4), (11, 121, 3)])
def test_a_matrix_too_wide_for_the_page_stays_long(count, rows, columns):
    context = study_named("one_model")
    models = [f"m{number}" for number in range(count)]
    pairs = [(a, b, i - j) for i, a in enumerate(models) for j, b in enumerate(models) if a != b]
    context = replace(
        with_tables(
            context, diebold_mariano=pd.DataFrame(pairs, columns=["model", "rival", "statistic"])
        ),
        study=context.study.model_copy(update={"models": models}),
    )
    text = tables.cells(catalog.TABLES["diebold_mariano"], context).text
    assert text.shape == (rows, columns)
    if count == 3:
        assert text.iloc[2].tolist() == ["(3) m2", "2.00", "1.00", "\N{EN DASH}"]


def test_hyperparameters_are_the_point_fits_by_year_with_edges_marked():
    choices = pd.DataFrame(
        [
            *((year, 0, "alpha", 1e-5, True, True) for year in (2001, 2002, 2004)),
            (2003, 0, "alpha", 0.001, False, True),
            (2003, 1, "alpha", 0.1, True, True),
            (2003, 0, "l1_ratio", 0.5, False, False),
        ],
        columns=["year", "fold", "parameter", "value", "at_edge", "searched"],
    ).assign(model="enet")
    context = with_tables(study_named("one_model"), hyperparameters=choices)
    assert [(row["Value"], row["Years"]) for row in rows_of("hyperparameters", context)] == [
        ("1e-05*", "2001\N{EN DASH}2002, 2004"),
        ("0.001", "2003"),
    ]


def test_holdings_show_the_largest_positions_of_each_side():
    rank = np.arange(-50, 50) + 0.5
    holdings = pd.DataFrame({"id": np.arange(100), "upper": rank, "lower": rank}).assign(
        model="enet", sort="q5", month="2009-12", forecast=0, long_weight=0, short_weight=0
    )
    holdings["net_weight"] = np.sign(rank) / 50
    rows = rows_of("holdings", with_tables(study_named("one_model"), holdings=holdings))
    assert [row["Stock"] for row in rows] == [
        "enet, long in 2009-12",
        *map(str, range(99, 89, -1)),
        "enet, short in 2009-12",
        *map(str, range(10)),
    ]


def test_a_note_states_sample_units_lags_and_benchmark():
    note = note_of("baseline", study_named("one_model"))
    for fact in ("2006-01 to 2009-11, 47 months", "percent a year", "6 lags", "simulated market"):
        assert fact in note
    assert "early" not in note


@pytest.mark.parametrize(
    ("series", "table"),
    [
        ("benchmark", "baseline"),
        ("benchmark", "break_even"),
        ("ff5", "baseline"),
        ("rf", "levels"),
        ("volatility_index", "rank_changes"),
    ],
)
def test_a_note_says_where_a_series_ends_early(series, table):
    context = study_named("one_model")
    spans = context.summary.spans | {series: (0, january(2008) + 5)}
    context = replace(context, summary=context.summary.model_copy(update={"spans": spans}))
    assert "ends early, in 2008-06" in note_of(table, context)


def test_without_factors_there_are_no_alphas():
    text = tables.latex_text(catalog.TABLES["baseline"], study_named("outside_only"))
    assert "alpha" not in text.lower()
    assert "risk-free rate is taken as 0" in text


def test_each_table_reads_only_its_own_rows_and_says_if_they_are_simulated(any_study):
    for name in shown(catalog.TABLES, any_study):
        own = {each: any_study.table(each) for each in (name, "leg_sizes")}
        alone = replace(any_study, table=own.__getitem__, series=None)
        text = tables.latex_text(catalog.TABLES[name], alone)
        assert ("(simulated data)" in text) == any_study.study.simulated
        assert not re.search(r"\b(nan|inf|None)\b(?!\\\\)", text), name


def test_a_table_with_no_rows_says_so():
    context = study_named("one_model")
    for name in shown(catalog.TABLES, context):
        empty = with_tables(context, **{name: context.table(name)[:0]})
        assert catalog.TABLES[name].when_empty in tables.latex_text(catalog.TABLES[name], empty)


def test_the_chosen_levels_note_counts_its_own_months():
    context = study_named("one_model")
    months = context.table("chosen_level")["months"].item()
    assert 0 < months < 47
    assert f"to 2009-11, the {months} months" in " ".join(note_of("chosen_level", context).split())


def renamed(context, **report):
    settings = context.study.report.model_copy(update=report)
    study = context.study.model_copy(update={"report": settings})
    return replace(context, study=study).with_names(study.model_names)


def test_models_are_named_as_the_paper_or_the_user_names_them():
    context = renamed(study_named("ten_models"), names={"rf": "Forest & co"})
    text = tables.latex_text(catalog.TABLES["sharpe_gaps"], context)
    assert re.findall(r"ENet|NN1|Forest \\& co|\benet\b|\brf\b", text) == [
        "ENet",
        r"Forest \& co",
        "NN1",
    ]


def test_no_caption_is_a_question():
    assert [each.name for each in catalog.EXHIBITS if "?" in each.title] == []


def compile_latex(body, preamble, folder):
    source = rf"{preamble}\usepackage{{array,booktabs,longtable}}\begin{{document}}"
    (folder / "all.tex").write_text(f"{source}\n{body}\n\\end{{document}}\n", encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    for _ in range(2):  # longtable settles its widths in the second pass
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("preamble", PREAMBLES, ids=["narrow", "12pt"])
def test_every_table_compiles_and_fits_the_page(any_study, preamble, tmp_path):
    body = "".join(
        tables.latex_text(catalog.TABLES[n], any_study) for n in shown(catalog.TABLES, any_study)
    )
    assert re.findall("Overfull.*", compile_latex(body, preamble, tmp_path)) == []


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex, pdftotext"
)
def test_users_text_is_printed_and_not_run(tmp_path):
    texts = [
        "<b>",
        "a&c",
        "$x$",
        "=1+1",
        "[1]*",
        "50%#",
        r"\input{x}",
        "a--b",
        "a---b",
        "æß",
        "a|b",
    ]
    every_character = "".join(map(chr, range(0x250)))
    lines = [*map(latex.escape, [*texts, "株"]), latex.escape(every_character)]
    compile_latex("\\\\\n".join(lines), PREAMBLES[0], tmp_path)
    printed = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path, text=True)
    assert printed.splitlines()[: len(texts) + 1] == [*texts, "[U+682A]"]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex, pdftotext"
)
def test_short_tables_of_two_studies_go_whole_into_one_manuscript(tmp_path):
    table, body = catalog.TABLES["chosen_level"], ""
    for prefix in ("us", "taiwan"):
        context = renamed(study_named("ten_models"), label_prefix=prefix)
        body += rf"\newpage Text\par\vspace{{0.8\textheight}}{tables.latex_text(table, context)}"
    assert "multiply" not in compile_latex(body, PREAMBLES[0], tmp_path)
    assert len(set(re.findall(r"\\label{(.*?)}", body))) == 2
    printed = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path, text=True)
    assert ["NN5" in sheet for sheet in printed.split("\f") if "ENet" in sheet] == [True, True]
