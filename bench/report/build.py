"""Writes the report of a study: one file that needs no network, and the figures beside it."""

import base64
import shlex
from pathlib import Path

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.wording import count, listed
from synthboard.metrics.verdict import MILDEST_FIRST
from synthboard.report.page import environment
from synthboard.report.sections.entrants import Describer
from synthboard.report.sections.sharing import low_power, sharing_of
from synthboard.report.sections.sliders import sliders_of
from synthboard.store.files import write_text
from synthboard.tables.formats import Table
from synthboard.tables.layouts import leaderboard_table
from synthboard.tables.methods import RULES, methods
from synthboard.tables.standings import standings_tables
from synthboard.tables.unranked import unranked_tables
from synthboard.tabular.people.counting import MIN_PEOPLE

FIGURES = {
    "ranking": "The overall ranking",
    "privacy_utility": "Privacy against utility",
    "quality_time": "Quality against time",
    "critical_difference": "Mean ranks across datasets",
}


def write_report(board: Board) -> Path:
    root = board.snapshot.store.root
    standings, sharing, sliders = Standings(board), sharing_of(board), sliders_of(board)
    describer = Describer(board, sharing, shlex.quote(str(sliders.study)))
    everywhere = {
        "FEWEST": MIN_PEOPLE,
        "LEVELS": MILDEST_FIRST,
        "board": board,
        "anchors": _anchors(board),
    }
    templates = environment()
    templates.globals.update(everywhere, names=board.names, listed=listed)
    templates.filters["entrant"] = board.names.entrant
    text = templates.get_template("report.html").render(
        study=root.name,
        summary=_summary(board),
        rule=RULES[board.weighting.combine["pillars"]],
        sharing={name: sharing[name] for name in _in_order(board)},
        low_power=low_power(board, sharing),
        sliders=sliders,
        leaderboards=[(each.notes, _leaderboards(each)) for each in sliders.boards],
        apart=unranked_tables(board),
        standings=standings_tables(standings),
        figures=_figures(standings, root / "figures"),
        datasets=[describer.dataset(name) for name in board.datasets],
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
        from synthboard.figures.overview import draw_figures

        images = draw_figures(standings, folder)
    for name in FIGURES.keys() - images.keys():
        for suffix in ("pdf", "png"):
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    return [
        {"name": name, "title": FIGURES[name], "png": base64.b64encode(image).decode()}
        for name, image in images.items()
    ]


def _in_order(board: Board) -> list[str]:
    """The overall ranking, and then the entrants outside it."""
    everyone = sorted({result.cell.generator for result in board.results})
    return list(dict.fromkeys([*board.ranking().order, *everyone]))


def _leaderboards(board: Board) -> list[tuple[str | None, Table]]:
    return [(scope, leaderboard_table(board, scope)) for scope in board.scopes]


def _anchors(board: Board) -> dict[tuple[str | None, str], str]:
    """An id for each dataset and entrant. Overall, an entrant leads to its first dataset."""
    anchors: dict[tuple[str | None, str], str] = {}
    for cell in (result.cell for own in board.datasets.values() for result in own):
        anchor = anchors.setdefault((cell.dataset, cell.generator), f"entrant-{len(anchors)}")
        anchors.setdefault((None, cell.generator), anchor)
    return anchors
