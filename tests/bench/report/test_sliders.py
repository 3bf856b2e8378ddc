"""The page under its sliders, against the command that it prints."""

import io
import re
import shlex
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from browsing import opened
from studies import ODD_NAMES, UNMEASURED, cell, scheme, scores_of

from support import ROOT
from synthboard.cli.main import main
from synthboard.metrics.score import Score
from synthboard.report.build import write_report
from synthboard.store.folder import Store
from synthboard.store.records import DatasetInfo, ScoreOrigin
from synthboard.workflows.stored_study import board_of

PACKAGED = sorted(path.stem for path in (ROOT / "conf" / "weighting").glob("*.yaml"))
# The weighting that the study keeps, and what its report was asked for.
CASES = [
    *(("balanced", f"weighting={name}") for name in PACKAGED),
    ("balanced", "weighting.pillars.privacy=3"),
    ("release", ""),
    ("mean_rank", "weighting.fidelity.detection=4 weighting.combine.pillars=minimum"),
]
WEIGHTS = [(5, 0.25, 1), (1, 4, 0), (0, 0, 2)]
# Every piece of text that must follow the sliders, in the page's order.
FOLLOWERS = """() => [...document.querySelectorAll(`
  #leader p:not([hidden]) :is(b, .answer, .joint:not([hidden])),
  .answers .who, #command, .entrant > summary, [data-cell], .costliest,
  .variant:not([hidden]) tbody :is(th, td:nth-child(-n + 3) span)`)]
  .map((it) => it.textContent.replace(/\\s+/g, " ").trim()
    + (it.matches(".best") ? " bold" : ""))"""
LOSSES = """() => [...document.querySelectorAll(".entrant")].map((entrant) =>
  [...entrant.querySelectorAll("[data-cause]")]
    .map((row) => [row.dataset.cause, row.querySelector(".lost").textContent])
    .filter(([cause, lost]) => Number(lost) && cause !== "failed runs"))"""


def awkward_cells():
    """With uneven seeds, failures, a leak, and datasets without a target or a holdout."""
    rng, cells = np.random.default_rng(0), []
    names = [*ODD_NAMES[:2], "c", "d", "copy"]
    for name, dataset, seed in product(names, "wxyz", range(3)):
        if (name, seed) == ("c", 2) or (dataset != "x" and seed):
            continue
        scores = scores_of(leak=(name, dataset) == ("d", "x"))
        for metric in [*scheme().weighted_ids(related=False), "sqs"]:
            # Seed 2 is easy, so it would decide the order if it counted.
            level = rng.uniform(0.98 if seed == 2 else 0.3, 1)
            scores[metric] = Score(scores.get(metric, scores["detection"]).pillar, "ok", 1, level)
        cells.append(cell(name, dataset, seed, scores))
    changes = {
        "w": lambda c: replace(c, scores=c.scores | UNMEASURED, data=DatasetInfo("1", 9, 0)),
        "y": lambda c: replace(
            c, scores=c.scores | {"prediction": Score("utility", "not_applicable")}
        ),
    }
    cells = [changes.get(c.dataset, lambda c: c)(c) for c in cells]
    cells[2] = cell(names[0], "x", 1, status="failed", error="no")
    cells[11] = replace(
        cells[11], scores=cells[11].scores | {"dcr_share": Score("privacy", "failed")}
    )
    return cells


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    store = Store.at(tmp_path_factory.mktemp("work") / "results" / "my study")
    store.create()
    for each in awkward_cells():
        origins = dict.fromkeys(each.scores, ScoreOrigin("none", {}, "1", 0))
        store.save_cell(replace(each, origins=origins))
    return store


def report_of(study, kept, overrides, monkeypatch):
    monkeypatch.chdir(study.root.parents[1])
    study.save_weighting(scheme(kept))
    return write_report(board_of(study, overrides.split()))


def slide(page, weights):
    for pillar, weight in zip(("fidelity", "utility", "privacy"), weights, strict=True):
        if page.locator(f"#weight-{pillar}").count():
            page.fill(f"#weight-{pillar}", str(weight))


def shown(page, ranking):
    """Each row's rank, entrant and composite."""
    rows = page.locator(f".variant:not([hidden]) .leaderboard[data-ranking='{ranking}'] tbody tr")
    return rows.evaluate_all(
        "rows => rows.map(r => [r.cells[0].textContent, r.dataset.entrant, "
        "r.cells[2].firstChild.textContent.replace('n/a', '–')])"
    )


def printed(frame):
    return [
        [
            "" if pd.isna(row.rank) else str(int(row.rank)),
            row.generator,
            "–" if pd.isna(row.composite) else f"{row.composite:.3f}",
        ]
        for row in frame.itertuples()
    ]


def assert_alike(texts, others):
    """A mean that lies halfway between two thousandths may round either way."""
    number = r"\d\.\d{3}"
    assert re.sub(number, "#", str(texts)) == re.sub(number, "#", str(others))
    first, second = ([*map(float, re.findall(number, str(each)))] for each in (texts, others))
    assert first == pytest.approx(second, abs=0.0011)


@pytest.mark.parametrize(("kept", "overrides"), CASES)
def test_the_command_gives_the_pages_rankings(
    kept, overrides, browser, study, monkeypatch, no_figures
):
    report, commands = report_of(study, kept, overrides, monkeypatch), set()
    with opened(browser, report) as page:
        for weights in (None, *WEIGHTS):
            if weights:
                slide(page, weights)
            _, _, folder, *words = shlex.split(page.text_content("#command"))
            board = board_of(Store.open(folder), words)
            for scope in board.scopes:
                ranking = [None, *board.datasets].index(scope)
                assert_alike(shown(page, ranking), printed(board.leaderboard(scope)))
            commands.add(tuple(words))
    assert len(commands) == (1 if "sqs" in overrides else 4)


@pytest.mark.parametrize("kept", ["balanced", "release", "mean_rank"])
def test_the_page_follows_its_sliders_as_if_written_for_them(
    kept, browser, study, monkeypatch, no_figures
):
    with opened(browser, report_of(study, kept, "", monkeypatch)) as page:
        written = page.inner_text("body")
        for weights in WEIGHTS:
            slide(page, weights)
            words = shlex.split(page.text_content("#command"))[3:]
            with opened(browser, write_report(board_of(study, words))) as fresh:
                assert_alike(page.evaluate(FOLLOWERS), fresh.evaluate(FOLLOWERS))
                if weights[2]:
                    assert_alike(page.evaluate(LOSSES), fresh.evaluate(LOSSES))
        caption = page.inner_text(".caption:visible")
        assert caption.endswith(f"weighting {kept} with fidelity 0, utility 0, privacy 2")
        assert page.locator("#comparison table:visible").count() == 0
        page.click("[type=reset]")
        assert page.inner_text("body") == written


def test_the_command_runs_as_it_is_printed(browser, study, monkeypatch, no_figures, capsys):
    with opened(browser, report_of(study, "balanced", "weighting=release", monkeypatch)) as page:
        slide(page, (0, 0, 0))
        assert page.is_visible("#weightless")
        slide(page, WEIGHTS[0])
        command = page.text_content("#command")
        assert command == (
            "synthboard leaderboard 'results/my study' weighting=release "
            "weighting.pillars.fidelity=5 weighting.pillars.utility=0.25 "
            "weighting.pillars.privacy=1"
        )
        assert main([*shlex.split(command)[1:], "--format", "csv"]) == 0
        assert_alike(shown(page, 0), printed(pd.read_csv(io.StringIO(capsys.readouterr().out))))
