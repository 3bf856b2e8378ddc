"""`synthboard leaderboard`, `report` and `rescore`."""

import sys
from argparse import Namespace

from synthboard.api.study import reported
from synthboard.cli.main import SOME_FAILED
from synthboard.curation.labels import split_label_list
from synthboard.store.folder import Store
from synthboard.tables.views import FRAME_WRITERS, render
from synthboard.workflows import stored_study
from synthboard.workflows.run_summary import problems
from synthboard.workflows.selecting import printed
from synthboard.workflows.stored_study import board_and_table


def leaderboard(arguments: Namespace) -> None:
    store, metrics = Store.open(arguments.study), split_label_list(arguments.metric, ())
    board, spec = board_and_table(store, arguments.overrides, arguments.config_dir, metrics)
    labels = {label for cell in board.snapshot.cells for label in (cell.dataset, cell.generator)}
    datasets, entrants = (
        split_label_list(w, labels) for w in (arguments.datasets, arguments.entrants)
    )
    print(printed(board, spec, arguments.format, datasets, entrants), end="")
    # These formats have no place for a note.
    if board.partial and arguments.format in FRAME_WRITERS:
        print(board.partial, file=sys.stderr)


def report(arguments: Namespace) -> None:
    store = Store.open(arguments.study)
    print(reported(store, arguments.overrides, arguments.config_dir))


def rescore(arguments: Namespace) -> int:
    from synthboard.common.terminal import tell

    store = Store.open(arguments.study)
    published = stored_study.rescore(store, arguments.overrides, arguments.config_dir)
    print(f"\n{render(published.board)}", flush=True)
    for line in problems(published.board):
        tell(line)
    published.add_report()
    tell(f"Tables and report: {arguments.study}")
    return SOME_FAILED if any(result.status != "ok" for result in published.board.results) else 0
