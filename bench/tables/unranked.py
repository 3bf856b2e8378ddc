"""The entrants that ran only part of the grid, each beside the leader on the cells they share."""

import math

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.ranking_scope import pair_of
from synthboard.leaderboard.results import Result, grouped
from synthboard.leaderboard.wording import count
from synthboard.leaderboard.zero_reasons import zero_reason
from synthboard.statistics.intervals import mean_of
from synthboard.tables.formats import Entry, Table
from synthboard.tables.layouts import table_of, titled
from synthboard.tables.marks import (
    ABSENT,
    exposure_entry,
    exposure_mark,
    is_remarkable,
    marks_of,
    remarks,
)


def apart_tables(board: Board) -> list[Table]:
    """One, or none where every entrant is in the overall ranking."""
    if not board.ground.apart:
        return []
    entrants = grouped(board.results, lambda result: result.cell.generator)
    overall, pairs = board.ranking(), board.ground.pairs
    leader = overall.order[0]
    rows, said = {}, {}
    for name in board.names.entrants_in_order(board.ground.apart):
        own, exposure = entrants[name], board.exposure(name)
        shared = set(map(pair_of, own)) & set(map(pair_of, entrants[leader]))
        mine, leaders = (
            _mean([result for result in entrants[each] if pair_of(result) in shared], each)
            for each in (name, leader)
        )
        shown = [result for result in own if pair_of(result) in shared] or own
        marks = marks_of(shown, "composite") + exposure_mark(exposure, mark_untested=False)
        rows[name] = {
            "Generator": Entry(board.names.entrant(name), marks=marks, key=name),
            "Grid": Entry(f"{len(pairs & set(map(pair_of, own)))}/{len(pairs)}"),
            "Datasets": Entry(str(len({result.cell.dataset for result in shown}))),
            "Composite ↑": _number(mine if shared else _mean(own, name), ".3f"),
            "Leader": _number(leaders, ".3f"),
            "Gap": _number(mine - leaders, "+z.3f"),
            "Exposure": exposure_entry(exposure),
        }
        reason = exposure.reason if is_remarkable(exposure) else ""
        said[board.names.entrant(name)] = [reason, zero_reason(shown, board.weighting)]
    note = (
        f"Grid: how many of the ranking's {count(len(pairs), 'cell')} each has run. The other "
        f"numbers are over the cells that it shares with the leader, {board.names.entrant(leader)}"
        ", if any, so compare them along a row and not down a column."
    )
    references = {name for name in rows if entrants[name][0].cell.reference}
    title = titled(board, "Not ranked, for having run only part of the grid")
    return [table_of(title, rows, references, [note], remarks(said))]


def _mean(results: list[Result], name: str) -> float:
    return mean_of(Ranking(results).runs.get(name, {}))


def _number(value: float, style: str) -> Entry:
    return Entry(ABSENT if math.isnan(value) else format(value, style).replace("-", "−"))
