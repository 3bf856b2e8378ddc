"""A stored study under a weighting. It scores what is missing, and never refits."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.plugins import locate
from synthboard.config.composer import Composer
from synthboard.config.labels import labelled_weighting
from synthboard.execution.launch import launch
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.weighting import Weighting
from synthboard.planning.missing_scores import scoring_jobs
from synthboard.store.folder import Store
from synthboard.store.records import Cell, MetricSpec
from synthboard.store.snapshot import latest_origins, take_snapshot

ALLOWED = ("weighting", "metrics", "jobs", "hydra")


def board_of(
    store: Store,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    also: Sequence[str] = (),
) -> Board:
    """Under the last run's weighting, unless the overrides give one. `also` names more metrics."""
    snapshot, composer = take_snapshot(store), Composer(config_dir)
    groups = _groups(composer, overrides)
    last = max(snapshot.cells, key=lambda cell: cell.requested, default=None)
    if last and "weighting" in groups and not any(o.startswith("weighting=") for o in overrides):
        overrides = [f"weighting={last.config['weighting_name'].partition('(')[0]}", *overrides]
    if last and "weighting" not in groups:
        weighting = Weighting.from_config(last.config["weighting_name"], last.config["weighting"])
    else:
        weighting = labelled_weighting(composer, composer.compose(overrides))
    asked = composer.compose(overrides).settings.metrics if "metrics" in groups else {}
    suite = {name: origin.entry for name, origin in latest_origins(snapshot.cells).items()} | asked

    @cache
    def wanted(related: bool) -> dict[str, MetricSpec]:
        from synthboard.config.suite import metric_specs

        needed = [*weighting.metric_ids(related), *asked, *also]
        return metric_specs({name: suite.get(name) for name in needed}, weighting, related)

    if _weighs_a_scoreless_metric(snapshot.cells, weighting):
        wanted(False)
    redefined = bool(asked) or _uses_editable_code(suite, [*weighting.metric_ids(True), *also])
    jobs = scoring_jobs(store, snapshot.cells, weighting, wanted, [*asked, *also], redefined)
    if jobs:
        launch(store, composer.compose(overrides), jobs)
        snapshot = take_snapshot(store)
    return Board(snapshot, weighting)


def _groups(composer: Composer, overrides: Sequence[str]) -> set[str]:
    groups = set()
    for override in composer.parse(overrides):
        group = override.key_or_group.replace("/", ".").partition(".")[0]
        if group not in ALLOWED or override.is_sweep_override():
            raise InputError(
                f"'{override.input_line}' has no place here. A stored study takes one weighting= "
                "and one metrics=; choose its rows with --datasets and --entrants."
            )
        groups.add(group)
    return groups


def _uses_editable_code(suite: dict[str, Any], needed: list[str]) -> bool:
    """Whether a user's metric is needed, with its code at hand. A moved study may not have it."""
    paths = [suite[name]["_target_"] for name in needed if "_target_" in suite.get(name, {})]
    try:
        return bool([locate(path) for path in paths])
    except InputError:
        return False


def _weighs_a_scoreless_metric(cells: list[Cell], weighting: Weighting) -> bool:
    scores = (cell.scores.get(name) for name in weighting.weighted_ids(False) for cell in cells)
    return any(score and score.status == "ok" and score.score is None for score in scores)
