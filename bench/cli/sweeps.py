"""`synthboard run` and `synthboard score`."""

import os
import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf
from tabulate import tabulate

from synthboard.cli.main import INTERRUPTED, SOME_FAILED
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer, resolving_hydra
from synthboard.config.grid import SweepGrid, expand, single_point
from synthboard.curation.sources import SourceStudy, find_sources
from synthboard.planning.plan import Plan, study_for
from synthboard.planning.sweep import plan_sweep
from synthboard.store.folder import Store
from synthboard.tables.views import render_briefly
from synthboard.workflows.run_summary import problems
from synthboard.workflows.sweep import preview, run_sweep

SCORE_KEYS = ("dataset", "metrics", "weighting", "seed", "jobs", "report", "hydra")


def run(arguments: Namespace) -> int:
    composer = Composer(arguments.config_dir)
    files = [Path(file) for file in arguments.data]
    grid = expand(composer, arguments.overrides, files, arguments.target)
    if arguments.cfg:
        return print_config(grid, arguments)
    others = find_sources(arguments.with_studies)
    plan = plan_sweep(composer, grid, arguments.command, arguments.force, arguments.dry_run)
    if arguments.dry_run:
        return print_preview(study_for(plan, arguments.out), plan, others)
    return _finish(plan, arguments.out, others)


def score(arguments: Namespace) -> int:
    from synthboard.planning.external_samples import plan_scoring, with_training_file

    composer = Composer(arguments.config_dir)
    named = any(override.startswith("dataset=") for override in arguments.overrides)
    unnamed = [] if named else [arguments.train]
    point = single_point(composer, arguments.overrides, unnamed, arguments.target, SCORE_KEYS)
    if named:
        point = with_training_file(composer, point, arguments.train)
    files = [Path(file) for file in arguments.synthetic]
    plan = plan_scoring(composer, point, arguments.holdout, files, arguments.command)
    return _finish(plan, arguments.out)


def print_config(grid: SweepGrid, arguments: Namespace) -> int:
    print(_as_yaml(grid, arguments.cfg, arguments.resolve), end="")
    return 0


def print_preview(store: Store, plan: Plan, others: Sequence[SourceStudy] = ()) -> int:
    print(tabulate(preview(store, plan, others), ["cell", "would"], disable_numparse=True))
    return 0


def _finish(plan: Plan, out: str | None, others: Sequence[SourceStudy] = ()) -> int:
    store = study_for(plan, out)
    finished = run_sweep(store, plan, others)
    ranking, is_brief = render_briefly(finished.shown)
    print(f"\n{ranking}", flush=True)
    seeds = {job.cell.seed for job in plan.jobs.values()}
    for line in problems(finished.board):
        tell(line)
    if any(job.fit for job in plan.jobs.values()) and len(seeds) == 1 and not others:
        tell("For intervals and tests, add seed=0,1,2.")
    where = out if out and not plan.shared.settings.debug else os.path.relpath(store.root)
    if finished.other_cells or is_brief:
        more = "With the study's other cells" if finished.other_cells else "Each dataset's table"
        tell(f"{more}: synthboard leaderboard {shlex.quote(where)}")
    if finished.interrupted:
        tell("Interrupted. The same command goes on from here.")
    finished.write_report()
    written = "Tables and report" if finished.to_report else "Tables"
    tell(f"{written}: {where}")
    if finished.interrupted:
        return INTERRUPTED
    return SOME_FAILED if any(result.status != "ok" for result in finished.board.results) else 0


def _as_yaml(grid: SweepGrid, part: str, resolve: bool) -> str:
    """One document per cell."""
    documents = []
    for point in grid.points:
        config = point.composed.config
        job = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        shown = {} if part == "job" else {"hydra": config.hydra}
        for seed in point.seeds:
            if part != "hydra":
                with resolving_hydra(config):
                    shown |= cast(dict[str, Any], OmegaConf.to_container(job, resolve=resolve))
                flags = {"path": point.dataset.path, "target": point.dataset.target}
                shown["dataset"] = shown.get("dataset", {}) | {k: v for k, v in flags.items() if v}
                shown["seed"] = seed
            documents.append(OmegaConf.to_yaml(shown))
    return "---\n".join(dict.fromkeys(documents))
