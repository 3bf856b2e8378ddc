"""The check: an ordinary cell of the entrant on a split, and what its verdict allows."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.execution.sweep import carry_out
from synthboard.leaderboard.exposure import cell_exposure
from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import sentence
from synthboard.metrics.verdict import Exposure, leak_finder, verdict_of
from synthboard.planning.job import Job
from synthboard.planning.plan import Plan
from synthboard.planning.sweep import plan_sweep
from synthboard.release.choosing import Chosen, with_settings
from synthboard.release.request import NotReleased, Request
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples, load_split
from synthboard.store.records import Generation
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split

COMMAND = "synthboard generate"
VERDICT_METRICS = ("leak", "exposure")


@dataclass(frozen=True)
class Checked:
    plan: Plan
    result: Result
    generation: Generation
    split: Split
    samples: Dataset
    verdict: Exposure

    @property
    def job(self) -> Job:
        return next(iter(self.plan.jobs.values()))


def study_to_keep(out: Path | str) -> Store:
    store = Store.at(out)
    # Its cell would supersede those of the same labels.
    if any(not cell.command.startswith(COMMAND) for cell in store.cells()):
        raise InputError(
            f"{out} is another command's study. --out keeps the check in a folder of its own; to "
            "release an entrant of that study, use --study."
        )
    return store


def plan_check(
    composer: Composer, request: Request, chosen: Chosen, config: DatasetConfig, real_rows: int
) -> Plan:
    settings = chosen.point.settings
    point = with_settings(
        replace(chosen.point, dataset=config),
        # More rows give more away, so the check draws as many. Fewer would blunt it.
        rows=settings.rows if (settings.rows or 0) > real_rows else None,
        metrics={name: {} for name in VERDICT_METRICS} | settings.metrics,
        report=settings.report and request.out is not None,
    )
    plan = plan_sweep(composer, replace(chosen.grid, points=[point]), request.command, False)
    if any(job.fit and job.fit.part != "train" for job in plan.jobs.values()):
        raise InputError(
            "generator=fresh gives real rows. It is a yardstick, and makes no release."
        )
    return plan


def check(store: Store, plan: Plan, chosen: Chosen) -> Checked:
    key = next(iter(plan.jobs.values())).cell.sample_key
    if chosen.store and chosen.store.generation(key) and not store.generation(key):
        store.create()
        shutil.copytree(
            chosen.store.samples_folder(key), store.samples_folder(key), dirs_exist_ok=True
        )
    finished = carry_out(store, plan)
    if finished.interrupted:
        raise KeyboardInterrupt
    finished.write_report()
    (result,) = finished.board.results
    cell = result.cell
    if cell.status != "ok" or cell.generation is None:
        raise NotReleased(f"The check failed: {sentence(cell.cause or cell.error)}")
    for name in (name for name in VERDICT_METRICS if cell.scores[name].status == "failed"):
        raise NotReleased(f"The check failed in `{name}`: {sentence(cell.scores[name].cause)}")
    verdict = cell_exposure(result)
    if verdict.level == "untested" and leak_finder(cell.scores):
        # Too few rows to tell its size, and it may be serious.
        verdict = Exposure("serious", verdict.reason)
    for other in (other for other in chosen.cells if other.data.version == cell.data.version):
        if verdict.level != "serious" and (found := verdict_of(other.scores)).level == "serious":
            verdict = Exposure("serious", f"In one of the study's fits: {found.reason}")
    split, samples = load_split(store, cell), load_samples(store, cell)
    verdict = replace(verdict, reason=sentence(verdict.reason))
    return Checked(plan, result, cell.generation, split, samples, verdict)
