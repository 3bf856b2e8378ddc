"""Writes the report of a study: one file that needs no network, and the figures beside it."""

import base64
import math
from pathlib import Path
from typing import Any

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.exposure import GRADES
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import grouped
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.tables.layouts import leaderboard_table
from synthboard.leaderboard.tables.methods import methods
from synthboard.leaderboard.weighting import PILLARS
from synthboard.leaderboard.wording import count
from synthboard.leaderboard.zeros import zero_reason
from synthboard.report.entrants import Describer
from synthboard.report.page import environment
from synthboard.report.pooling import FEWEST
from synthboard.store.files import write_text

FIGURES = {
    "ranking": "The overall ranking",
    "privacy_utility": "Privacy against utility",
    "quality_time": "Quality against time",
    "critical_difference": "Mean ranks across datasets",
}


def write_report(board: Board) -> Path:
    root = board.snapshot.store.root
    standings = Standings(board)
    page = environment().get_template("report.html", globals={"FEWEST": FEWEST})
    text = page.render(
        study=root.name,
        summary=_summary(board),
        board=board,
        leaderboards=[(scope, leaderboard_table(board, scope)) for scope in board.scopes],
        live=_live(board),
        standings=standings.tables(),
        figures=_figures(standings, root / "figures"),
        datasets=_datasets(board),
        anchors=_anchors(board),
        methods=methods(board),
    )
    write_text(root / "report.html", text)
    return root / "report.html"


def _summary(board: Board) -> str:
    kinds = {result.cell.generator: result.cell.reference for result in board.results}
    counts = {"entrant": len(kinds) - sum(kinds.values()), "reference": sum(kinds.values())}
    counts |= {"dataset": len(board.datasets), "cell": len(board.results)}
    return ", ".join(count(number, noun) for noun, number in counts.items() if number) or "No cells"


def _figures(standings: Standings, folder: Path) -> list[dict[str, str]]:
    images = {}
    # One entrant alone makes no comparison, and its run needn't wait for matplotlib.
    if len(standings.overall.entrants) > 1:
        from synthboard.report.figures.overview import draw_figures

        images = draw_figures(standings, folder)
    for name in FIGURES.keys() - images.keys():
        for suffix in ("pdf", "png"):
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    return [
        {"name": name, "title": FIGURES[name], "png": base64.b64encode(image).decode()}
        for name, image in images.items()
    ]


def _datasets(board: Board) -> dict[str, list[dict[str, Any]]]:
    describer = Describer(board.snapshot.store)

    def entrants(dataset: str) -> list[dict[str, Any]]:
        ranking = board.ranking(dataset)
        return [
            describer.describe(ranking.entrants[name])
            | {"rank": ranking.ranks.get(name), "composite": ranking.estimates[name].mean}
            | {"zero_reason": zero_reason(ranking.entrants[name], board.weighting)}
            for name in ranking.order
        ]

    return {dataset: entrants(dataset) for dataset in board.datasets}


def _anchors(board: Board) -> dict[tuple[str | None, str], str]:
    """An id for each dataset and entrant. Overall, an entrant leads to its first dataset."""
    anchors: dict[tuple[str | None, str], str] = {}
    for cell in (result.cell for result in board.results):
        anchor = anchors.setdefault((cell.dataset, cell.generator), f"entrant-{len(anchors)}")
        anchors.setdefault((None, cell.generator), anchor)
    return anchors


def _live(board: Board) -> dict[str, Any]:
    """What the sliders need: each cell's pillars, in the order of each leaderboard's rows."""
    rankings = [board.ranking(scope) for scope in board.scopes]
    scored = [r for r in board.results if r.status == "ok" and not math.isnan(r.value("composite"))]
    return {
        "weights": {
            pillar: weight
            for pillar, weight in board.weighting.pillars.items()
            if scored and (weight or not any(math.isnan(r.value(pillar)) for r in scored))
        },
        "pillars": PILLARS,
        "grades": GRADES,
        "rule": board.weighting.combine["pillars"],
        "boards": [[_cells(ranking, name) for name in ranking.order] for ranking in rankings],
    }


def _cells(ranking: Ranking, name: str) -> list[list[dict[str, Any]]]:
    """By dataset, then by seed."""
    rated = (r for r in ranking.entrants[name] if not math.isnan(r.value("composite")))
    return [
        [
            {
                "pillars": [None if math.isnan(r.value(p)) else r.value(p) for p in PILLARS],
                "gated": bool(r.outcome.gated),
            }
            for r in own
        ]
        for own in grouped(rated, lambda result: result.cell.dataset).values()
    ]
