"""The entrants that lack a dataset of the ranking, each beside the leader where both ran."""

from synthboard.leaderboard.board import Board
from synthboard.leaderboard.exposure import exposure_of
from synthboard.leaderboard.ranking import Ranking
from synthboard.leaderboard.results import Result, by_dataset, by_entrant
from synthboard.leaderboard.wording import count
from synthboard.leaderboard.zero_reasons import zero_reason
from synthboard.statistics.intervals import mean_of
from synthboard.tables.formats import Entry, Table, number_text
from synthboard.tables.leaderboard_table import table_of, title_for
from synthboard.tables.marks import exposure_entry, exposure_mark, has_finding, marks_of, remarks


def unranked_tables(board: Board) -> list[Table]:
    """Returns one table, or none where every entrant is in the overall ranking."""
    if not board.scope.unranked:
        return []
    entrants = by_entrant(board.results)
    datasets = board.scope.datasets
    leader = board.ranking().order[0]
    of_leader = entrants[leader]
    rows, sentences = {}, {}
    for name in board.names.entrants_in_order(board.scope.unranked):
        own = entrants[name]
        shared = by_dataset(own).keys() & by_dataset(of_leader).keys()
        shown = [result for result in own if result.cell.dataset in shared] or own
        composite, exposure = _mean(shown, name), exposure_of(shown)
        leaders = _mean([result for result in of_leader if result.cell.dataset in shared], leader)
        marks = marks_of(shown, "composite") + exposure_mark(exposure, mark_untested=False)
        rows[name] = {
            "Generator": Entry(board.names.entrant(name), marks=marks, key=name),
            "Ran": Entry(f"{len(by_dataset(own).keys() & datasets)}/{len(datasets)}"),
            "Datasets": Entry(str(len(by_dataset(shown)))),
            "Composite ↑": Entry(number_text(composite)),
            "Leader's": Entry(number_text(leaders)),
            "Gap": Entry(number_text(composite - leaders, "+z.3f")),
            "Exposure": exposure_entry(exposure),
        }
        reason = exposure.reason if has_finding(exposure) else ""
        sentences[board.names.entrant(name)] = [reason, zero_reason(shown, board.weighting)]
    note = (
        f"Ran: how many of the ranking's {count(len(datasets), 'dataset')} each has run. The other "
        "numbers are each entrant's means over its own seeds, on the datasets that it shares with "
        "the leader, "
        f"{board.names.entrant(leader)}, if any, so compare them along a row and not down a column."
    )
    references = {name for name in rows if entrants[name][0].cell.reference}
    title = title_for(board, "Not ranked, for not having run all of the datasets")
    return [table_of(title, rows, references, [note], remarks(sentences))]


def _mean(results: list[Result], name: str) -> float:
    return mean_of(Ranking(results).runs.get(name, {}))
