"""A stored study under a weighting or under today's metrics. It may score, and never refits."""

import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from synthboard.common.code_keys import import_paths_in
from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.config.sources import options
from synthboard.config.stored_weighting import chosen_weighting, from_current_file
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.leaderboard.unused_names import check_names
from synthboard.planning.job import Job, MetricSpec
from synthboard.planning.missing_scores import related_datasets, scoring_jobs
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import current_cells, latest_origins, take_snapshot
from synthboard.tables.spec import TableSpec
from synthboard.weighting.scheme import Weighting
from synthboard.workflows.publishing import PublishedTables, publish_tables
from synthboard.workflows.table_overrides import chosen_table

ALLOWED = ("weighting", "metrics", "table", "jobs", "hydra")


def board_of(
    store: Store,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    also: Sequence[str] = (),
) -> Board:
    """The study under its own weighting, or that of the overrides. `also` names more metrics.

    A metric that some cell lacks is scored, and renewed in the cells that have an earlier version.
    """
    return _board(store, _StudyRequest(store, overrides, config_dir), also)


def board_and_table(
    store: Store,
    overrides: Sequence[str],
    config_dir: Path | str | None,
    metrics: Sequence[str],
    keys: Mapping[str, Any] | None = None,
) -> tuple[Board, TableSpec]:
    """The table that the overrides choose, and a board with every metric that it shows."""
    asked = _StudyRequest(store, overrides, config_dir, metrics=metrics, keys=keys)
    return _board(store, asked, asked.table.spec.metric_ids), asked.table.spec


def republish(
    store: Store, overrides: Sequence[str] = (), config_dir: Path | str | None = None
) -> PublishedTables:
    """Rewrites the tables. The study keeps the names of a table that the overrides choose."""
    asked = _StudyRequest(store, overrides, config_dir)
    _board(store, asked, ())
    asked.keep_names()
    return publish_tables(store, asked.weighting)


def _board(store: Store, asked: "_StudyRequest", also: Sequence[str]) -> Board:
    snapshot, naming = take_snapshot(store), asked.table.naming(NamingChoices.stored(store))
    cells = [cell for cell in snapshot.cells if cell.status == "ok"]
    weighting, related = asked.weighting, related_datasets(store, cells)
    suite = _last_suite(snapshot.cells) | asked.suite
    needed = {kind: [*weighting.metric_ids(kind), *asked.suite, *also] for kind in (False, True)}
    lacking = {n for cell in cells for n in needed[related[cell.dataset]] if n not in cell.scores}
    users = {name: suite[name] for name in needed[True] if any(import_paths_in(suite.get(name)))}
    # Resolving the metrics imports them, which takes longer than all the rest.
    if not (lacking or asked.suite or users or _weighs_a_scoreless_metric(cells, weighting)):
        return Board(snapshot, weighting, naming)
    from synthboard.planning.suite import VERDICT, available_specs, metric_specs

    # A user's code may have been edited. A moved study may not have it at all.
    renewed = {*lacking, *asked.suite, *available_specs(users), VERDICT}
    if users.keys() - renewed and not (lacking or asked.suite):
        return Board(snapshot, weighting, naming)

    @cache
    def specs(related: bool) -> dict[str, MetricSpec]:
        found = metric_specs({n: suite.get(n) for n in needed[related]}, weighting, related)
        return {name: spec for name, spec in found.items() if name in renewed}

    asked.launch(scoring_jobs(cells, lambda cell: specs(related[cell.dataset])))
    return Board(take_snapshot(store), weighting, naming)


def rescore(
    store: Store, overrides: Sequence[str] = (), config_dir: Path | str | None = None
) -> PublishedTables:
    """Brings every score and the weighting up to today's definitions, and rewrites the tables."""
    from synthboard.common.terminal import tell
    from synthboard.execution.sweep import unfinished
    from synthboard.planning.suite import available_specs, metric_specs

    asked = _StudyRequest(store, overrides, config_dir, renewing=True)
    cells = [cell for cell in current_cells(store.cells())[0] if cell.generation]
    last, related = _last_suite(cells), related_datasets(store, cells)
    known = available_specs(last)
    if unknown := sorted(last.keys() - known.keys()):
        tell(f"Not scored again, since their code is not at hand: {', '.join(unknown)}.")

    @cache
    def weighed(related: bool) -> dict[str, MetricSpec]:
        needed = {name: last.get(name) for name in asked.weighting.metric_ids(related)}
        return metric_specs(needed | asked.suite, asked.weighting, related)

    jobs, now = [], time.time()
    for cell in cells:
        had = {name: known[name] for name in cell.origins if name in known}
        jobs.append(Job(cell, had | weighed(related[cell.dataset]), now))
    store.create()
    asked.keep_names()
    store.save_weighting(asked.weighting)
    try:
        asked.launch(unfinished(store, jobs))
    finally:
        published = publish_tables(store, asked.weighting)
    return published


class _StudyRequest:
    """What the overrides ask of a stored study."""

    def __init__(
        self,
        store: Store,
        overrides: Sequence[str],
        folder: Path | str | None,
        renewing: bool = False,
        metrics: Sequence[str] = (),
        keys: Mapping[str, Any] | None = None,
    ) -> None:
        self._store, self._composer = store, Composer(folder)
        by_group: dict[str, list[str]] = {group: [] for group in ALLOWED}
        for override in self._composer.parse(overrides):
            group = override.key_or_group.replace("/", ".").partition(".")[0]
            if group not in ALLOWED or override.is_sweep_override():
                raise InputError(
                    f"'{override.input_line}' has no place here. A stored study takes one "
                    "weighting=, metrics= and table=. Choose rows with --datasets and --entrants."
                )
            by_group[group].append(str(override.input_line))
        self.table = chosen_table(self._composer, by_group.pop("table"), metrics, keys)
        if self.table.spec.naming.names:
            self._check_names()
        stored = store.weighting()
        if stored and renewing:
            stored = from_current_file(self._composer, stored)
        self.weighting = chosen_weighting(self._composer, by_group.pop("weighting"), stored)
        self._unused_paths = [line for lines in by_group.values() for line in lines]
        self.suite: dict[str, Any] = {}
        if by_group["metrics"]:
            self.suite = self._composer.compose(self._unused_paths).settings.metrics

    def _check_names(self) -> None:
        folders = self._composer.folders
        configs = {*options("generator", folders), *options("dataset", folders)}
        cells = [*self._store.cells(), *self._store.imported().cells]
        for warning in check_names(self.table.spec.naming.names, cells, configs):
            from synthboard.common.terminal import tell

            tell(f"Warning: {warning}")

    def keep_names(self) -> None:
        stored = NamingChoices.stored(self._store)
        if (naming := self.table.naming_to_keep(stored)) != stored:
            self._store.create()
            naming.save(self._store)

    def launch(self, jobs: list[Job]) -> None:
        if jobs:
            # Most tables score nothing, and needn't wait for the launchers' libraries.
            from synthboard.execution.launch import launch

            self._store.create()
            launch(self._store, self._composer.compose(self._unused_paths), jobs)


def _last_suite(cells: list[Cell]) -> dict[str, Any]:
    return {name: origin.entry for name, origin in latest_origins(cells).items()}


def _weighs_a_scoreless_metric(cells: list[Cell], weighting: Weighting) -> bool:
    scores = (cell.scores.get(name) for name in weighting.weighted_ids(False) for cell in cells)
    return any(score and score.status == "ok" and score.score is None for score in scores)
