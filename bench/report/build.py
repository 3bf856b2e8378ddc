"""Writes the report of a study: one file that needs no network, and the figures beside it."""

import base64
import shlex
from pathlib import Path

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.wording import count, listed
from synthboard.metrics.verdict import MILDEST_FIRST
from synthboard.report.sections.entrants import EntrantDescriber
from synthboard.report.sections.sharing import low_power_note, sharing_of
from synthboard.report.sections.sliders import sliders_of
from synthboard.report.templates import template_environment
from synthboard.store.files import write_text
from synthboard.tables.formats import Table
from synthboard.tables.leaderboard_table import leaderboard_table
from synthboard.tables.methods import RULE_NAMES, methods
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
    describer = EntrantDescriber(board, sharing, shlex.quote(str(sliders.study)))
    templates = template_environment()
    templates.globals.update(MIN_PEOPLE=MIN_PEOPLE, LEVELS=MILDEST_FIRST, listed=listed)
    templates.globals.update(board=board, names=board.names, anchors=_anchors(board))
    templates.filters["entrant"] = board.names.entrant
    text = templates.get_template("report.html").render(
        study=root.name,
        summary=_summary(board),
        rule=RULE_NAMES[board.weighting.combine["pillars"]],
        sharing={name: sharing[name] for name in _entrant_order(board)},
        low_power=low_power_note(board, sharing),
        sliders=sliders,
        leaderboards=[(each.notes, _leaderboards(each)) for each in sliders.boards],
        unranked=unranked_tables(board),
        standings=standings_tables(standings),
        figures=_figures(standings, root / "figures"),
        datasets=[describer.dataset(name) for name in board.datasets],
        methods=methods(board),
    )
    write_text(root / "report.html", text)
    return root / "report.html"


def _summary(board: Board) -> str:
    is_reference = {result.cell.generator: result.cell.reference for result in board.results}
    references = sum(is_reference.values())
    counts = {"entrant": len(is_reference) - references, "reference": references}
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


def _entrant_order(board: Board) -> list[str]:
    """Lists the overall ranking, and then the entrants outside it."""
    everyone = sorted({result.cell.generator for result in board.results})
    return list(dict.fromkeys([*board.ranking().order, *everyone]))


def _leaderboards(board: Board) -> list[tuple[str | None, Table]]:
    return [(scope, leaderboard_table(board, scope)) for scope in board.scopes]


def _anchors(board: Board) -> dict[tuple[str | None, str], str]:
    """Returns an HTML id for each dataset and entrant. Overall, it is that of the first dataset."""
    anchors: dict[tuple[str | None, str], str] = {}
    for cell in (result.cell for own in board.datasets.values() for result in own):
        anchor = anchors.setdefault((cell.dataset, cell.generator), f"entrant-{len(anchors)}")
        anchors.setdefault((None, cell.generator), anchor)
    return anchors
