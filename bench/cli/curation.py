"""The actions of `synthboard study`: status, drop, rename, prune, merge, share and export."""

import sys
from argparse import Namespace
from typing import Any

from rich.prompt import Confirm
from tabulate import tabulate

from synthboard.api.curation import Curation
from synthboard.cli.main import SOME_FAILED
from synthboard.curation.labels import seed_ranges
from synthboard.curation.sources import find_source
from synthboard.curation.status import STATES
from synthboard.tables.views import FRAME_WRITERS


def status(arguments: Namespace) -> None:
    frame = Curation(find_source(arguments.study).store.root).status()
    if arguments.format != "text":
        print(FRAME_WRITERS[arguments.format](frame), end="")
        return
    seeds_by_group = frame.groupby(["state", "dataset", "generator", "reason", "source"])["seed"]
    rows = [
        (state, dataset, entrant, seed_ranges(seeds), reason or (source and f"from {source}"))
        for (state, dataset, entrant, reason, source), seeds in seeds_by_group
    ]
    if rows:
        rows.sort(key=lambda row: STATES.index(row[0]))
        headers = ["state", "dataset", "entrant", "seeds", ""]
        print(tabulate(rows, headers, disable_numparse=True), end="\n\n")
    counts = frame["state"].value_counts()
    print(f"{len(frame)} cell(s): {', '.join(f'{counts.get(s, 0)} {s}' for s in STATES)}.")


def drop(arguments: Namespace) -> None:
    states = [state.replace("-", " ") for state in arguments.states]
    Curation(arguments.study).drop(
        **_cell_filters(arguments), states=states, dry_run=arguments.dry_run
    )


def rename(arguments: Namespace) -> None:
    study = Curation(arguments.study)
    study.rename(arguments.old, arguments.new, only=arguments.only, dry_run=arguments.dry_run)


def prune(arguments: Namespace) -> None:
    def confirm() -> bool:
        return arguments.yes or not sys.stdin.isatty() or Confirm.ask("Go on?", default=False)

    Curation(arguments.study).prune(dry_run=arguments.dry_run, confirm=confirm)


def merge(arguments: Namespace) -> int:
    study = Curation(arguments.study, arguments.config_dir)
    return SOME_FAILED if study.merge(*arguments.others, dry_run=arguments.dry_run) else 0


def share(arguments: Namespace) -> None:
    study = Curation(find_source(arguments.study).store.root)
    study.share(arguments.out, machine=arguments.machine, force=arguments.force)


def export(arguments: Namespace) -> None:
    study, chosen = Curation(arguments.study), _cell_filters(arguments)
    for path in study.export(arguments.out, arguments.format, force=arguments.force, **chosen):
        print(path)


def _cell_filters(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("entrants", "datasets", "seeds")}
