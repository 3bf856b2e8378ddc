"""The table of standings: mean ranks, wins and losses, and the Pareto front."""

import pandas as pd

from synthboard.leaderboard.standings import Standings
from synthboard.leaderboard.wording import count
from synthboard.tables.formats import Entry, Table
from synthboard.tables.leaderboard_table import scope_text, table_of, title_for
from synthboard.tables.marks import ABSENT


def standings_tables(standings: Standings) -> list[Table]:
    """Returns one table, or none if fewer than two entrants are ranked."""
    if not standings.names:
        return []
    board = standings.board
    rows = {
        row.generator: {
            "Generator": Entry(board.names.entrant(row.generator), key=row.generator),
            "Mean rank ↓": Entry(f"{row.mean_rank:.2f}"),
            "Win / tie / loss": Entry(f"{row.wins} / {row.ties} / {row.losses}"),
            "Significant": Entry(
                ABSENT
                if pd.isna(row.significant_wins)
                else f"{row.significant_wins} / {row.significant_losses}"
            ),
            "Pareto front": Entry("yes" if row.pareto else "no"),
            "Comes first": Entry(f"{row.first_share:.0%}"),
        }
        for row in standings.frame.itertuples()
    }
    notes = [
        standings.rank_test.verdict()
        if standings.rank_test
        else "One dataset is too few to test across datasets.",
        "Wins, ties and losses compare mean composites with every other entrant on each of "
        f"{count(len(standings.means), 'dataset')}. Significant: the wins / losses that pass the "
        "corrected paired t-test with Holm's method, which needs two seeds or more.",
        f"The Pareto front is over {', '.join(standings.pillars)}. Comes first: the share of all "
        "pillar weights under which the entrant leads.",
    ]
    title = title_for(board, f"Standings: {scope_text(board, standings.overall.results)}")
    return [table_of(title, rows, set(), notes)]
