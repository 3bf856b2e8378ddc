"""The check: a cell whose samples are attacked and then released, and more splits if need be."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from synthboard.common.errors import InputError
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.execution.launch import launch
from synthboard.execution.steps.synthesis import OWN_COUNT
from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import sentence
from synthboard.metrics.verdict import Exposure
from synthboard.planning.job import Job
from synthboard.planning.plan import Plan
from synthboard.planning.sweep import plan_sweep
from synthboard.release.choosing import Chosen, with_settings
from synthboard.release.evidence import METRICS, Evidence
from synthboard.release.guarantee import SECURE_SETTING, Privacy
from synthboard.release.request import NotReleased, Request
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples, load_split, save_split
from synthboard.store.records import Cell, Generation
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, DatasetSource, Split
from synthboard.tabular.related.entities import take_entities
from synthboard.workflows.sweep import run_sweep

COMMAND = "synthboard generate"
# Rows are drawn to spare, since any that equals a real one is left out.
SPARE_SHARE, SPARE_ROWS = 0.01, 10


@dataclass(frozen=True)
class Checked:
    """The cell whose samples are released."""

    plan: Plan
    store: Store
    result: Result
    generation: Generation
    split: Split
    samples: Dataset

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


@dataclass(frozen=True)
class Checker:
    composer: Composer
    request: Request
    chosen: Chosen
    # The rows as a generator may see them.
    real: Dataset

    def check(self, store: Store, privacy: Privacy) -> Checked:
        plan = self._plan([self.chosen.point.seeds[0]])
        if privacy.is_noisy:
            self._make_noise_secret(plan, privacy)
        finished = run_sweep(store, plan)
        if finished.interrupted:
            raise KeyboardInterrupt
        finished.write_report()
        (result,) = finished.board.results
        made = _generation_of(result.cell)
        split, samples = load_split(store, result.cell), load_samples(store, result.cell)
        return Checked(plan, store, result, made, split, samples)

    def exposure(self, checked: Checked, scratch: Store) -> Exposure:
        """Fits and attacks again on other splits, in `scratch`, until the evidence decides."""
        evidence, first = Evidence(checked.split), checked.result.cell
        evidence.add(checked.store, first)
        while (wanted := evidence.splits_wanted()) > evidence.splits:
            tell(f"The table is small, so the check goes on to {wanted} splits.")
            plan = self._plan(list(range(first.seed + evidence.splits, first.seed + wanted)))
            scratch.create()
            for key, make in plan.splits.items():
                save_split(scratch, key, make())
            jobs = [
                replace(job, metrics={name: job.metrics[name] for name in METRICS})
                for job in plan.jobs.values()
            ]
            launch(scratch, plan.shared, jobs, plan.largest_bytes)
            for cell in (scratch.cell(job.cell.id) or job.cell for job in jobs):
                _generation_of(cell)
                evidence.add(scratch, cell)
        return evidence.exposure()

    def _plan(self, seeds: list[int]) -> Plan:
        settings = self.chosen.point.settings
        # Fewer rows than the real table has would blunt the attacks.
        rows = max(settings.rows or 0, len(self.real))
        if not self.real.is_related:
            rows += round(SPARE_SHARE * rows) + SPARE_ROWS
        point = with_settings(
            replace(self.chosen.point, seeds=seeds, source=DatasetSource(self.real)),
            split=SplitConfig(settings.split.holdout),
            metrics={name: {} for name in METRICS} | settings.metrics,
            report=settings.report and self.request.out is not None,
        )
        grid = replace(self.chosen.grid, points=[point])
        plan = plan_sweep(self.composer, grid, self.request.command, False)
        # Set here, as a setting would show in the entrant's label.
        for job in list(plan.jobs.values()):
            assert job.fit is not None
            plan.jobs[job.cell.id] = replace(job, fit=replace(job.fit, rows=rows))
        return plan

    def _make_noise_secret(self, plan: Plan, privacy: Privacy) -> None:
        """Changes the plan's one job, so that no seed repeats its noise."""
        (job,), key = plan.jobs.values(), secrets.token_hex(12)
        assert job.fit is not None
        cell, fit = replace(job.cell, sample_key=key), job.fit
        secure = {SECURE_SETTING: True} if privacy.is_secure else {}
        config = replace(cell.config, generator=cell.config.generator | secure, secret_seed=True)
        if privacy.may_hold:
            settings = self.chosen.point.settings
            split = _split_by_coins(self.real, settings.split.holdout)
            assert split.holdout is not None
            sizes = replace(cell.data, train_rows=len(split.train), holdout_rows=len(split.holdout))
            cell, plan.splits = replace(cell, split_key=key, data=sizes), {key: lambda: split}
            # The usual number of rows would tell the generator how many real ones there are.
            fit = replace(fit, rows=settings.rows or OWN_COUNT)
        plan.jobs[cell.id] = replace(job, cell=replace(cell, config=config), fit=fit)


def _split_by_coins(real: Dataset, holdout: float) -> Split:
    """Each row tosses a secret coin of its own, so that one row more changes nothing else.

    An ordinary split has parts of fixed sizes, which would void an epsilon.
    """
    rng = np.random.default_rng()
    rows, is_held = rng.permutation(len(real)), rng.random(len(real)) < holdout
    return Split(take_entities(real, rows[~is_held]), take_entities(real, rows[is_held]))


def _generation_of(cell: Cell) -> Generation:
    """Refuses a cell whose fit or attacks failed."""
    if cell.status != "ok" or cell.generation is None:
        raise NotReleased(f"The check failed: {sentence(cell.cause or cell.error)}")
    if failed := [name for name in METRICS if cell.scores[name].status == "failed"]:
        cause = sentence(cell.scores[failed[0]].cause)
        raise NotReleased(f"The check failed in `{failed[0]}`: {cause}")
    return cell.generation
