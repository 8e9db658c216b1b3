"""The report as a co-author meets it: on a laptop, on a phone and on paper."""

import io
import shutil
import subprocess

import pandas as pd
import pytest
from matplotlib.figure import Figure

from tests.report.builders import make_page, study_named, with_tables

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium"),
]
UNFOLD = "document.querySelectorAll('details').forEach(part => part.open = true)"
# Whether the element itself is what a reader sees at its own middle.
IN_VIEW = """element => {
    const box = element.getBoundingClientRect();
    const seen = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return element.contains(seen);
}"""


def bounds_win():
    context = study_named("ten_models")
    gaps = context.table("sharpe_gaps").assign(gap=0.5, sharpe=1.5, point_sharpe=1.0)
    return with_tables(context, sharpe_gaps=gaps.assign(adjusted_p_value=0.001))


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens a study's report, offline, in a window of this width."""
    playwright = pytest.importorskip("playwright.sync_api")
    folder = tmp_path_factory.mktemp("reports")
    Figure((6.5, 4)).savefig(folder / "blank.png")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_context(offline=True).new_page()

        def open_report(study, width=1366):
            if not (path := folder / f"{study}.html").exists():
                context = bounds_win() if study == "bounds_win" else study_named(study)
                name = "W" * 80 if study == "odd_text" else study
                named = context.with_names(context.study.model_names)
                html = make_page(named, lambda _: folder / "blank.png", name)
                path.write_text(html, encoding="utf-8")
            page.set_viewport_size({"width": width, "height": 768})
            page.goto("about:blank")
            page.goto(path.as_uri())
            return page

        yield open_report
        browser.close()


def test_the_page_is_offline_and_never_scrolls_sideways(opened):
    requests = []
    opened("odd_text").on("request", lambda request: requests.append(request.url))
    for width in (1366, 768, 360):
        page = opened("odd_text", width)
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.inner_text("h1") == "W" * 80
    assert {url for url in requests if not url.startswith("data:")} == {page.url}


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("bounds_win", "forecast alone, by 0.50 in Sharpe ratio: 1.50 against 1.00"),
        ("one_model", "for ENet, before costs"),
        ("outside_only", "for mine, before costs"),
    ],
)
def test_the_first_screen_says_who_won_and_shows_it(opened, study, words):
    page = opened(study)
    assert words in page.inner_text(".won")
    assert ("is more than chance" in page.inner_text(".sure")) == (study == "bounds_win")
    assert "% level" not in page.inner_text("header") + page.inner_text("#findings")
    for part in (".won", ".sure", ".terms", "header img"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 768, part


def test_each_format_downloads_from_the_page(opened):
    page = opened("one_model")
    files = {}
    for name in ("baseline.csv", "baseline.tex", "headline.pdf"):
        with page.expect_download() as started:
            page.click(f'a[download="{name}"]')
        files[started.value.suggested_filename] = started.value.path().read_bytes()
    expected = study_named("one_model").table("baseline")
    assert pd.read_csv(io.BytesIO(files["baseline.csv"])).sharpe.tolist() == pytest.approx(
        expected.sharpe.tolist()
    )
    assert b"\\toprule" in files["baseline.tex"]
    assert files["headline.pdf"].startswith(b"%PDF")
    assert page.locator("figure:not(:has(a[download]))").count() == 0


def test_a_pasted_table_keeps_its_columns(opened):
    page = opened("ten_models")
    page.evaluate(UNFOLD)
    copied = page.evaluate(
        """() => {
            getSelection().selectAllChildren(document.querySelector('#table-levels tbody'));
            return getSelection().toString();
        }"""
    )
    rows = [line.split("\t") for line in copied.strip().splitlines()]
    assert {len(row) for row in rows} == {page.locator("#table-levels thead th").count()}
    assert [row[0] for row in rows[:5]] == ["ENet"] * 4 + ["PCR"]
    assert "\N{MINUS SIGN}" not in copied


@pytest.mark.parametrize("width", [1366, 375])
def test_labels_stay_in_view_in_a_long_and_wide_table(opened, width):
    page = opened("ten_models", width)
    table = page.locator("#table-baseline .scroll")
    table.evaluate("box => { box.scrollIntoView({block: 'center'}); box.scrollTo(1e4, 1e4) }")
    assert table.evaluate("box => box.scrollTop > 0 && (innerWidth > 400 || box.scrollLeft > 0)")
    assert table.locator("thead th").last.evaluate(IN_VIEW)
    assert table.locator("tr").last.locator("td").first.evaluate(IN_VIEW)
    assert table.locator(".heading span").last.evaluate(IN_VIEW)


@pytest.mark.parametrize(
    ("study", "width"), [("ten_models", 1366), ("ten_models", 375), ("outside_only", 1000)]
)
def test_evidence_and_the_way_back_are_a_click_away(opened, study, width):
    page = opened(study, width)
    dead = page.evaluate(
        "[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))"
        ".filter(id => !document.getElementById(id))"
    )
    assert dead == []
    assert page.locator(".answer:not(:has(a))").count() == 0
    link = page.locator('.evidence a[href="#table-controls"]')
    assert not page.locator("#table-controls").is_visible()
    link.click()
    assert page.locator("summary:has(+ #table-controls)").evaluate(IN_VIEW)
    assert page.locator("#table-controls th").first.evaluate(IN_VIEW)
    page.click('nav a[href="#findings"]')
    assert page.locator("#findings h2").evaluate(IN_VIEW)
    assert page.locator("#left-out").is_visible() == (study == "outside_only")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_in_print_each_exhibit_stays_with_its_title(opened, paper, tmp_path):
    page = opened("ten_models")
    # Marks on each title, and on its picture or its first row, show where they land.
    count = page.evaluate(
        """() => [...document.querySelectorAll('figure')].map((figure, n) => {
            figure.querySelector('h3').append(` start${n}x`);
            const image = figure.querySelector('img');
            const cell = figure.querySelector('td') ?? figure.querySelector('.scroll');
            if (image) image.after(`body${n}x`);
            else cell.append(` body${n}x`);
        }).length"""
    )
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    text = subprocess.check_output(["pdftotext", "report.pdf", "-"], cwd=tmp_path, text=True)
    for n in range(count):
        (sheet,) = [sheet for sheet in text.split("\f") if f"start{n}x" in sheet]
        assert f"body{n}x" in sheet
