import subprocess
import sys
from dataclasses import replace

import matplotlib.style
import numpy as np
import pytest
from matplotlib.text import Text

from boundsort.report import catalog
from boundsort.report.exhibits import wealth_figures
from boundsort.report.formats import figure_style, figures
from boundsort.report.text.wording import SIMULATED
from tests.report.builders import shown, study_named, with_tables


def drawing(name, context):
    with matplotlib.style.context(figure_style.STYLE):
        return catalog.FIGURES[name].draw(context)


def reading_only(context, allowed):
    """The context as a figure's job gets it: all that the catalog does not list is absent."""
    absent = {name: None for name in ("series", "example_bands") if name not in allowed}
    tables = {n: context.table(n) for n in allowed if n not in ("series", "example_bands")}
    return replace(context, table=tables.__getitem__, **absent)


def test_the_catalog_and_the_figures_import_no_more_than_they_need():
    code = (
        "import sys, boundsort.report.catalog; import boundsort.launch.workflow;"
        "import boundsort.analyses.catalog;"
        "assert not {'torch', 'xgboost', 'sklearn', 'statsmodels', 'numba'} & set(sys.modules);"
        "import boundsort.report.formats.figures; assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", f"import sys; sys.path = {sys.path}; {code}"], check=True)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_figures_lie_within_their_edges_in_every_kind_of_study(any_study):
    for name in shown(catalog.FIGURES, any_study):
        figure = drawing(name, reading_only(any_study, catalog.FIGURES[name].reads))
        figure.draw_without_rendering()
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height, name


def test_files_repeat_byte_for_byte_whatever_the_date_or_the_users_style(tmp_path, monkeypatch):
    context = study_named("one_model")
    first, second = ((tmp_path / f"{run}.pdf", tmp_path / f"{run}.png") for run in "ab")
    figures.draw(catalog.FIGURES["bands"], context, *first)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        figures.draw(catalog.FIGURES["bands"], context, *second)
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    assert first[0].read_bytes().startswith(b"%PDF")
    assert b"CreationDate" not in first[0].read_bytes()
    assert first[1].read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("case", "title"), [("one_year", SIMULATED), ("one_model", "")])
def test_a_simulated_figure_says_so(case, title, tmp_path):
    context = study_named(case)
    figure = drawing("sharpe_gaps", context)
    drawn = replace(catalog.FIGURES["sharpe_gaps"], draw=lambda context: figure)
    figures.draw(drawn, context, tmp_path / "a.pdf", tmp_path / "a.png")
    assert figure.get_suptitle() == title


def test_a_stocks_name_is_not_read_as_mathematics():
    texts = drawing("bands", study_named("one_model")).findobj(Text)
    (name,) = [text for text in texts if "$x$ <b>" in text.get_text()]
    assert not name.get_parse_math()


def test_windows_follow_the_studys_settings():
    context = study_named("one_model")
    window = context.study.window.model_copy(update={"train_years": 20, "validation_years": 5})
    study = context.study.model_copy(update={"window": window})
    folds = drawing("windows", replace(context, study=study, years=[1992])).axes[0]
    spans = {
        (round(box.y0 + box.height / 2), bar.get_label()): (box.x0, box.x1)
        for bar in folds.collections
        for box in [bar.get_paths()[0].get_extents()]
    }
    assert spans[0, "Train"] == (1967, 1987)
    assert spans[0, "Test"] == (1992, 1993)
    assert spans[1, "Calibrate"] == (1972, 1977)
    assert spans[5, "Validate"] == (1987, 1992)
    assert spans[5, "Calibrate"] == (1967, 1972)


def test_the_two_ways_of_scaling_wealth():
    point, bound = np.array([0.2, -0.2, 0.25]), np.array([0.1, -0.1, 0.125])
    path, factor = wealth_figures.ending_together(point, bound)
    assert factor == pytest.approx(1.2 / 1.11375)
    assert path == pytest.approx(factor * np.array([1, 1.1, 0.99, 1.11375]))
    path, factor = wealth_figures.at_equal_volatility(point, bound)
    assert factor == pytest.approx(2)
    assert path == pytest.approx([1, 1.2, 0.96, 1.2])


@pytest.mark.filterwarnings("error")
def test_wealth_that_reaches_zero_stays_there_and_is_marked():
    assert wealth_figures.wealth_path(np.array([0.5, -1.2, -2])).tolist() == [1, 1.5, 0, 0]
    context = study_named("one_model")
    series = context.series().assign(long_short=0.01)
    series.loc[series.index[series["sort"] == "q5"][10], "long_short"] = -1.5
    figure = drawing("wealth", replace(context, series=lambda: series))
    figure.draw_without_rendering()
    point, bound, cross = figure.axes[0].lines
    assert (len(point.get_ydata()), len(bound.get_ydata())) == (48, 11)
    assert cross.get_ydata() == pytest.approx([1.01**10])
    assert figure.axes[0].get_title("right") == "cannot be scaled"


def test_the_actual_value_is_marked_among_the_placebos():
    context = study_named("one_model")
    sharpe = context.table("placebo").set_index("shuffle")["sharpe"]
    lines = drawing("placebo", context).axes[0].lines
    marks = {line.get_label(): line.get_xdata()[0] for line in lines}
    assert (marks["Actual widths"], marks["Point sort"]) == (sharpe["none"], sharpe["point"])


@pytest.mark.parametrize(("adjusted", "filled"), [(0.01, True), (0.2, False), (np.nan, False)])
def test_a_gap_is_filled_only_if_the_adjusted_test_rejects(adjusted, filled):
    context = study_named("one_model")
    gaps = context.table("sharpe_gaps").assign(
        gap=0.3, low=0.1, high=0.5, p_value=0.001, adjusted_p_value=adjusted
    )
    axes = drawing("sharpe_gaps", with_tables(context, sharpe_gaps=gaps)).axes[0]
    interval, mark = axes.collections
    assert interval.get_segments()[0][:, 0].tolist() == [0.1, 0.5]
    assert mark.get_offsets()[0, 0] == 0.3
    assert (mark.get_facecolor().tolist() != [[1, 1, 1, 1]]) == filled
