from dataclasses import replace

import pytest
from browsing import chromium, opened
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
from synthboard.metrics.score import Score
from synthboard.report.build import write_report
from synthboard.tabular.kinds.infer import typed_table

MARKUP = "</script><img src=x onerror=alert(1)>'\""
NO_TARGET = {"prediction": Score("utility", "not_applicable")}


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture(scope="module")
def cells():
    """With a failure, a leak, and a dataset where utility drops out."""
    found = grid([*ODD_NAMES, "copy"], "xy")
    found = [replace(c, scores=c.scores | NO_TARGET) if c.dataset == "y" else c for c in found]
    found[0] = replace(found[0], status="failed", error=MARKUP)
    found[7] = replace(found[7], scores=scores_of(leak=1))
    return found


@pytest.fixture(scope="module")
def report(browser, cells, tmp_path_factory):
    return write_report(board_of(cells, "release", tmp_path_factory.mktemp("study")))


def column(page, number):
    return page.locator(
        f".leaderboard:visible tbody :nth-child({number}) > :is(a, span)"
    ).all_text_contents()


def assert_shows(page, frame):
    assert column(page, 2) == list(frame["generator"])
    assert column(page, 3) == [f"{value:.3f}" for value in frame["composite"]]
    assert column(page, 1) == list(frame["rank"].astype("string").fillna(""))


def test_sliders_give_the_order_that_python_gives(browser, report, cells):
    with opened(browser, report) as page:
        written = column(page, 2), column(page, 4)
        orders = set()
        for weights in ((5, 1, 1), (0.25, 4, 0), (1, 0, 3)):
            chosen = dict(zip(("fidelity", "utility", "privacy"), weights, strict=True))
            for pillar, weight in chosen.items():
                page.fill(f"#weight-{pillar}", str(weight))
            overrides = [f"weighting.pillars.{name}={weight}" for name, weight in chosen.items()]
            board = board_of(cells, "release", overrides=overrides)
            for dataset in ("y", None):
                page.click(f".tabs button:text-is('{dataset or 'Overall'}')")
                assert_shows(page, board.leaderboard(dataset))
            orders.add(tuple(column(page, 2)))
        assert len(orders) == 3
        assert set(column(page, 4)) == {"–"}
        page.click("[type=reset]")
        assert (column(page, 2), column(page, 4)) == written
        assert_shows(page, board_of(cells, "release").leaderboard())


def test_a_heading_sorts_both_ways_and_references_stay_below(browser, report, cells):
    ranked = board_of(cells, "release").leaderboard().dropna(subset="rank")
    ascending = list(ranked.sort_values("privacy")["generator"])
    with opened(browser, report) as page:
        for expected in (ascending[::-1], ascending):
            page.click(".leaderboard:visible th:has-text('Privacy')")
            assert column(page, 2) == [*expected, "copy"]


def test_exposure_sorts_by_how_bad_it_is(browser, tmp_path):
    levels = ["none", "untested", "slight", "serious"]
    cells = [cell(level, scores=scores_of(verdict=level)) for level in levels]
    with opened(browser, write_report(board_of(cells, folder=tmp_path))) as page:
        page.click(".leaderboard:visible th:has-text('Exposure')")
        assert column(page, 2) == levels


@pytest.mark.parametrize("width", [1200, 380])
def test_every_chart_draws_with_names_as_text_and_nothing_overflows(browser, width, tmp_path):
    table = mixed_table(500)
    frame = table.frame.rename(columns={"colour": MARKUP}).assign(
        label=lambda f: f["label"].cat.rename_categories({"yes": MARKUP})
    )
    kinds = dict(zip(frame, table.schema.columns.values(), strict=True))
    pairs = (("x", "day"), (MARKUP, "label"), ("count", "label"), ("constant", "flag"))
    split = split_of(with_key_pairs(typed_table(frame, kinds), pairs))
    metric_ids = ["column_shapes", "association_similarity", "sqs", "copy_risk"]
    loss = {"loss": {MARKUP: [3.0, float("nan"), 1.0], "flat": [1.0], "none": []}}
    samples = {MARKUP: shuffled_columns(split.train)}
    cells = stored_cells(
        tmp_path, MARKUP, split, samples, metric_ids, details=loss, warnings=[MARKUP]
    )
    with opened(browser, write_report(board_of(cells, folder=tmp_path)), width) as page:
        assert page.locator(".chart").count() > 15
        assert page.locator(".chart:empty, img").count() == 0
        assert "NaN" not in page.inner_html("main")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        page.locator(".fields a").nth(4).click()
        assert page.inner_text("figure:target figcaption") == MARKUP


def test_a_name_on_the_leaderboard_opens_its_entrant(browser, report):
    with opened(browser, report) as page:
        page.click(".leaderboard:visible a:text-is('copy')")
        assert page.inner_text("details[open]:target h3") == "copy"
