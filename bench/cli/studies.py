"""`synthboard leaderboard`, `report` and `rescore`."""

import re
from argparse import Namespace

from synthboard.api.study import metrics_behind, narrowed
from synthboard.cli.main import SOME_FAILED
from synthboard.execution import reweighing
from synthboard.execution.progress import tell
from synthboard.execution.publishing import publish_tables
from synthboard.execution.reweighing import board_of
from synthboard.execution.summary import problems
from synthboard.leaderboard.views import render
from synthboard.store.folder import Store

# A comma outside a label's brackets.
SEPARATOR = re.compile(r",(?![^(]*\))")


def leaderboard(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    also = metrics_behind(arguments.metric)
    board = board_of(store, arguments.overrides, arguments.config_dir, also)
    labels = {label for cell in board.snapshot.cells for label in (cell.dataset, cell.generator)}
    chosen = [_labels(words, labels) for words in (arguments.datasets, arguments.entrants)]
    print(render(narrowed(board, *chosen), arguments.format, arguments.metric), end="")


def report(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    board = board_of(store, arguments.overrides, arguments.config_dir)
    print(publish_tables(store, board.weighting).add_report())


def rescore(arguments: Namespace) -> int:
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
