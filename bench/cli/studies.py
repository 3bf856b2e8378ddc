"""`synthboard leaderboard` and `synthboard report`."""

import re
from argparse import Namespace

from synthboard.api.study import metrics_behind, narrowed
from synthboard.execution.progress import tell
from synthboard.execution.reweighing import board_of
from synthboard.leaderboard.views import render, write_views
from synthboard.store.folder import Store

# A comma outside a label's brackets.
SEPARATOR = re.compile(r",(?![^(]*\))")


def leaderboard(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    also = metrics_behind(arguments.metric)
    board = board_of(store, arguments.overrides, arguments.config_dir, also)
    labels = {label for cell in board.snapshot.cells for label in (cell.dataset, cell.generator)}
    chosen = [_labels(words, labels) for words in (arguments.datasets, arguments.entrants)]
    table = render(narrowed(board, *chosen), arguments.format, arguments.metric)
    try:
        write_views(board)
    except OSError as error:
        tell(f"The study's own tables were not rewritten: {error}")
    print(table, end="")


def report(arguments: Namespace) -> None:
    from synthboard.report.build import write_report

    board = board_of(Store.open(arguments.study), arguments.overrides, arguments.config_dir)
    write_views(board)
    print(write_report(board))


def _labels(words: list[str], known: set[str]) -> list[str]:
    return [
        label for word in words for label in ([word] if word in known else SEPARATOR.split(word))
    ]
