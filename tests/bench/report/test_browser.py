"""The report in Chromium: on a desk, on a phone and on paper."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from browsing import opened
from studies import (
    ODD_NAMES,
    board_of,
    cell,
    grid,
    scores_of,
    shuffled_columns,
    split_of,
    stored_cells,
    with_key_pairs,
)

from support import mixed_table
from synthboard.report.build import write_report
from synthboard.store.records import FitDetails
from synthboard.tabular.kinds.infer import typed_table

MARKUP = "</script><img src=x onerror=alert(1)>'\""
LONG = [f"customer_satisfaction_with_{what}" for what in ("delivery", "delays", "price", "support")]
LONG_ENTRANT = "ctgan(batch_size=500, discriminator_dim=[256,256], epochs=3000)"
A4_TEXT_WIDTH = 703
# The size of each chart's text on the screen, and how far any of it reaches past the page.
CHART_TEXT = """() => [...document.querySelectorAll(".chart text")].map((text) => {
  const [{ a, b }, { left, right }] = [text.getScreenCTM(), text.getBoundingClientRect()];
  const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
  return [size, Math.max(-left, right - innerWidth)];
})"""


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    cells = grid([*ODD_NAMES, LONG_ENTRANT, "copy"], "xy")
    cells[0] = replace(cells[0], status="failed", error=MARKUP)
    cells[7] = replace(cells[7], scores=scores_of(leak=1))
    return board_of(cells, "release", tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def report(browser, board):
    return write_report(board)


@pytest.fixture(scope="module")
def charted(browser, tmp_path_factory):
    """Every type of chart, with markup and with long names that start alike."""
    folder, table = tmp_path_factory.mktemp("charted"), mixed_table(500)
    frame = table.frame.rename(columns={"colour": MARKUP}).assign(
        label=lambda f: f["label"].cat.rename_categories({"yes": MARKUP})
    )
    kinds = dict(zip(frame, table.schema.columns.values(), strict=True))
    frame = frame.assign(topic=LONG * 125, **{n: frame["x"] ** i for i, n in enumerate(LONG, 1)})
    kinds |= dict.fromkeys(LONG, "numerical") | {"topic": "categorical"}
    pairs = (
        ("x", "day"),
        (MARKUP, "label"),
        ("x", "topic"),
        ("constant", "flag"),
        ("topic", LONG[3]),
    )
    split = split_of(with_key_pairs(typed_table(frame, kinds), pairs))
    metric_ids = ["column_shapes", "association_similarity", "sqs", "copy_risk"]
    loss = {"loss": {MARKUP: [3.0, float("nan"), 1.0], "flat": [1.0], "none": []}}
    samples = {MARKUP: shuffled_columns(split.train), "b": split.holdout}
    cells = stored_cells(
        folder, MARKUP, split, samples, metric_ids, details=FitDetails(**loss), warnings=[MARKUP]
    )
    cells.append(cell("joined", MARKUP, has_rows=False, source="the benchmark"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("synthboard.report.build._figures", lambda standings, folder: [])
        return write_report(board_of(cells, folder=folder))


def names(page):
    return page.locator(".leaderboard:visible tbody th a").all_text_contents()


def open_first(page):
    page.click(".evidence > summary >> nth=0")
    page.wait_for_selector(".evidence .chart svg")


def test_a_heading_sorts_both_ways_and_references_stay_below(browser, report, board):
    ascending = list(board.leaderboard().dropna(subset="rank").sort_values("privacy")["generator"])
    with opened(browser, report) as page:
        for expected in (ascending[::-1], ascending):
            page.click(".leaderboard:visible th:has-text('Privacy')")
            assert names(page) == [*expected, "copy"]
        page.click(".tabs:visible button:text-is('y')")
        assert names(page) == list(board.leaderboard("y")["generator"])
        page.click(".leaderboard:visible a:text-is('copy')")
        assert page.inner_text("#dataset-2 [open]:target h4") == "copy"


def test_exposure_sorts_by_how_bad_it_is(browser, tmp_path, no_figures):
    levels = ["none", "slight", "untested", "serious"]
    cells = [cell(level, scores=scores_of(verdict=level)) for level in levels]
    with opened(browser, write_report(board_of(cells, folder=tmp_path))) as page:
        page.click(".leaderboard:visible th:has-text('Exposure')")
        assert names(page) == levels


def test_every_sign_in_a_table_is_explained_under_it(browser, report):
    with opened(browser, report) as page:
        found = set()
        for table in page.locator(".scroll:has(.board)").all():
            signs = set(table.text_content()) & set("↑↓†‡§¶◊")
            signs |= {"Bold"} if table.locator(".best").count() else set()
            notes = table.locator("+ .notes").text_content()
            assert [sign for sign in signs if sign not in notes] == []
            found |= signs
        assert found >= {*"↑↓†‡§¶", "Bold"}


@pytest.mark.parametrize("width", [1200, 390])
def test_charts_are_legible_with_names_as_text_and_nothing_overflows(browser, charted, width):
    with opened(browser, charted, width) as page:
        open_first(page)
        entrant = page.locator(".entrant[open]")
        assert entrant.locator(".chart").count() > 15
        assert entrant.locator(".chart:empty").count() == page.locator("img").count() == 0
        assert "NaN" not in page.inner_html("main")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        sizes, overhangs = zip(*page.evaluate(CHART_TEXT), strict=True)
        assert min(sizes) >= 10 and max(overhangs) <= 0
        entrant.locator(".fields a").nth(4).click()
        assert page.inner_text("figure:target figcaption").startswith(MARKUP)
        # Far down an entrant, the dataset's name is still at the top of the window.
        top = "document.elementFromPoint(innerWidth / 2, 15).closest('h3').textContent"
        assert page.evaluate(top).startswith(MARKUP)


def test_long_labels_stay_distinct_and_are_spelt_out(browser, charted):
    with opened(browser, charted, 390) as page:
        open_first(page)
        for chart in ("[data-field*=topic] .chart", "[data-chart*='\"associations\"']"):
            host = page.locator(f".entrant[open] {chart}")
            texts = host.locator("svg").first.locator("text").all_text_contents()
            for name in LONG:
                [short] = [text for text in texts if text.endswith(name.rpartition("_")[2])]
                assert f"{short} = {name}" in host.locator(".notes").text_content()


def test_entrants_stand_side_by_side_on_one_scale(browser, charted):
    with opened(browser, charted) as page:
        page.select_option(".side-by-side select", label="x")
        figures = page.locator(".side-by-side figure")
        real = [
            figure.locator("rect.real").evaluate_all(
                "all => all.map(r => r.getAttribute('height'))"
            )
            for figure in figures.filter(has=page.locator("svg")).all()
        ]
        assert len(real) == 2 and real[0] == real[1] and len(real[0]) > 5
        joined = page.inner_text(".side-by-side [data-entrant=joined]")
        assert "Its scores came from the benchmark without the rows." in joined


def test_on_a_phone_names_stay_beside_their_scores(browser, report):
    with opened(browser, report, 390) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        table = page.locator(".leaderboard:visible .scroll")
        row = table.locator("tr", has_text=LONG_ENTRANT)
        for offset, score in ((0, row.locator("td").nth(1)), (1000, row.locator("td").last)):
            table.evaluate(f"box => box.scrollLeft = {offset}")
            name, number = row.locator("th").bounding_box(), score.bounding_box()
            assert 0 <= name["x"] < name["x"] + name["width"] <= number["x"] + 1
            assert number["x"] + number["width"] <= 390


def test_paper_keeps_every_column_mark_and_verdict(browser, report, board, tmp_path):
    with opened(browser, report, A4_TEXT_WIDTH) as page:
        page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True, print_background=False)
        assert page.locator(".entrant[open]").count() == 1
        page.emulate_media(media="print")
        assert page.locator(".leaderboard:visible").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") == A4_TEXT_WIDTH
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    command = ["pdftotext", tmp_path / "report.pdf", "-"]
    text = " ".join(
        subprocess.run(command, capture_output=True, check=True).stdout.decode().split()
    )
    entrants = len(board.ranking().order)
    assert text.count("Each seed") == text.count("Where the points go") == 2 * entrants
    assert text.count("✓") + text.count("✕") == 1 + 3 * entrants
    assert text.count("Bold is the best mean") == 3
    assert all(f"{seconds:.0f}" in text for seconds in board.leaderboard()["fit_seconds"])
    assert all(sign in text for sign in "↑†‡§¶")


def test_no_key_or_bar_needs_a_background(browser, charted):
    inked = """all => all.map((it) => {
      const style = getComputedStyle(it);
      return parseFloat(style.borderTopWidth) > 0 && style.borderTopColor !== "rgb(255, 255, 255)";
    })"""
    with opened(browser, charted, A4_TEXT_WIDTH) as page:
        open_first(page)
        page.emulate_media(media="print")
        for marks in (".legend i", ".meter i", "td.track > *", ".answer"):
            assert set(page.locator(marks).evaluate_all(inked)) == {True}
        assert page.evaluate("document.documentElement.scrollWidth") == A4_TEXT_WIDTH
