"""`synthboard leaderboard`, `report` and `rescore`."""

import re
import sys
from argparse import Namespace

from synthboard.api.study import printed
from synthboard.cli.main import SOME_FAILED
from synthboard.execution import reweighing
from synthboard.execution.reweighing import board_and_table
from synthboard.execution.summary import problems
from synthboard.leaderboard.views import FOR_PROGRAMS, render
from synthboard.store.folder import Store

# A comma outside a label's brackets.
SEPARATOR = re.compile(r",(?![^(]*\))")


def leaderboard(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    board, spec = board_and_table(
        store, arguments.overrides, arguments.config_dir, arguments.metric
    )
    labels = {label for cell in board.snapshot.cells for label in (cell.dataset, cell.generator)}
    datasets, entrants = (_labels(w, labels) for w in (arguments.datasets, arguments.entrants))
    print(printed(board, spec, arguments.format, datasets, entrants), end="")
    # These formats have no place for a note.
    if board.partial and arguments.format in FOR_PROGRAMS:
        print(board.partial, file=sys.stderr)


def report(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    print(reweighing.republish(store, arguments.overrides, arguments.config_dir).add_report())


def rescore(arguments: Namespace) -> int:
    from synthboard.execution.progress import tell

    store = Store.open(arguments.study)
    published = reweighing.rescore(store, arguments.overrides, arguments.config_dir)
    print(f"\n{render(published.board)}", flush=True)
    for line in problems(published.board):
        tell(line)
    published.add_report()
    tell(f"Tables and report: {arguments.study}")
    return SOME_FAILED if any(result.status != "ok" for result in published.board.results) else 0


def _labels(words: list[str], known: set[str]) -> list[str]:
    return [
        label for word in words for label in ([word] if word in known else SEPARATOR.split(word))
    ]
