"""Fits the entrant and attacks its samples, on further splits too if one can't decide."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from synthboard.common.errors import InputError
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.execution.launch import launch
from synthboard.execution.steps.synthesis import NOISY_ROW_COUNT
from synthboard.leaderboard.results import Result
from synthboard.leaderboard.wording import sentence
from synthboard.metrics.verdict import Exposure
from synthboard.planning.job import Job
from synthboard.planning.plan import Plan
from synthboard.planning.sweep import plan_sweep
from synthboard.release.entrant import ChosenEntrant, with_settings
from synthboard.release.pooled_exposure import ATTACK_METRICS, PooledExposure
from synthboard.release.privacy_claim import SECURE_NOISE_SETTING, PrivacyClaim
from synthboard.release.request import NotReleased, ReleaseRequest
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples, load_split, save_split
from synthboard.store.records import Cell, Generation
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, DatasetSource, Split
from synthboard.tabular.related.entities import take_entities
from synthboard.workflows.sweep import run_sweep

COMMAND = "synthboard generate"
# Extra rows are sampled, since any row that equals a real one is left out.
SPARE_SHARE, SPARE_ROWS = 0.01, 10


@dataclass(frozen=True)
class CheckedFit:
    """The fit whose samples are released, with the study that scored it."""

    privacy: PrivacyClaim
    plan: Plan
    store: Store
    result: Result
    generation: Generation
    split: Split
    samples: Dataset

    @property
    def job(self) -> Job:
        return next(iter(self.plan.jobs.values()))

    @property
    def epsilon(self) -> float | None:
        return self.generation.details.epsilon if self.privacy.may_hold else None

    @property
    def delta(self) -> float | None:
        return (self.generation.details.delta or 0.0) if self.privacy.may_hold else None


def open_check_study(out: Path | str) -> Store:
    store = Store.at(out)
    # In another command's study, the check's cell would supersede those with the same labels.
    if any(not cell.command.startswith(COMMAND) for cell in store.cells()):
        raise InputError(
            f"{out} is another command's study. --out keeps the check in a folder of its own; to "
            "release an entrant of that study, use --study."
        )
    return store


@dataclass(frozen=True)
class ExposureCheck:
    composer: Composer
    request: ReleaseRequest
    chosen: ChosenEntrant
    # The rows as a generator may see them.
    real: Dataset

    def fit_and_attack(self, store: Store, privacy: PrivacyClaim) -> CheckedFit:
        plan = self._plan([self.chosen.point.seeds[0]])
        if privacy.adds_noise:
            self._make_noise_secret(plan, privacy)
        finished = run_sweep(store, plan)
        if finished.interrupted:
            raise KeyboardInterrupt
        finished.write_report()
        (result,) = finished.board.results
        generation = _checked_generation(result.cell)
        split, samples = load_split(store, result.cell), load_samples(store, result.cell)
        return CheckedFit(privacy, plan, store, result, generation, split, samples)

    def exposure(self, checked: CheckedFit, scratch: Store) -> Exposure:
        """Fits and attacks again on other splits, in `scratch`, until the level is clear."""
        pooled, first = PooledExposure(checked.split), checked.result.cell
        pooled.add(checked.store, first)
        while (wanted := pooled.splits_wanted()) > pooled.splits:
            tell(f"The table is small, so the check goes on to {wanted} splits.")
            plan = self._plan(list(range(first.seed + pooled.splits, first.seed + wanted)))
            scratch.create()
            for key, make_split in plan.splits.items():
                save_split(scratch, key, make_split())
            jobs = [
                replace(job, metrics={name: job.metrics[name] for name in ATTACK_METRICS})
                for job in plan.jobs.values()
            ]
            launch(scratch, plan.shared, jobs, plan.largest_bytes)
            for job in jobs:
                cell = scratch.cell(job.cell.id) or job.cell
                _checked_generation(cell)
                pooled.add(scratch, cell)
        return pooled.exposure()

    def _plan(self, seeds: list[int]) -> Plan:
        settings = self.chosen.point.settings
        # Fewer rows than the real table has would blunt the attacks.
        rows = max(settings.rows or 0, len(self.real))
        if not self.real.is_related:
            rows += round(SPARE_SHARE * rows) + SPARE_ROWS
        point = with_settings(
            replace(self.chosen.point, seeds=seeds, source=DatasetSource(self.real)),
            split=SplitConfig(settings.split.holdout),
            metrics={name: {} for name in ATTACK_METRICS} | settings.metrics,
            report=settings.report and self.request.out is not None,
        )
        grid = replace(self.chosen.grid, points=[point])
        plan = plan_sweep(self.composer, grid, self.request.command, False)
        # The row count is put in the jobs, since as a setting it would show in the entrant's label.
        for job in list(plan.jobs.values()):
            assert job.fit is not None
            plan.jobs[job.cell.id] = replace(job, fit=replace(job.fit, rows=rows))
        return plan

    def _make_noise_secret(self, plan: Plan, privacy: PrivacyClaim) -> None:
        """Changes the plan's one job, so that no seed repeats its noise."""
        (job,) = plan.jobs.values()
        assert job.fit is not None
        key = secrets.token_hex(12)
        cell, fit = replace(job.cell, sample_key=key), job.fit
        secure = {SECURE_NOISE_SETTING: True} if privacy.has_secure_noise else {}
        config = replace(cell.config, generator=cell.config.generator | secure, secret_seed=True)
        if privacy.may_hold:
            settings = self.chosen.point.settings
            split = _split_by_coin_tosses(self.real, settings.split.holdout)
            assert split.holdout is not None
            sizes = replace(cell.data, train_rows=len(split.train), holdout_rows=len(split.holdout))
            cell, plan.splits = replace(cell, split_key=key, data=sizes), {key: lambda: split}
            # The usual number of rows would tell the generator how many real ones there are.
            fit = replace(fit, rows=settings.rows or NOISY_ROW_COUNT)
        plan.jobs[cell.id] = replace(job, cell=replace(cell, config=config), fit=fit)


def _split_by_coin_tosses(real: Dataset, holdout: float) -> Split:
    """Holds out each row by a secret coin toss, so that adding a row changes no other row's side.

    An ordinary split has parts of fixed sizes, which would void an epsilon.
    """
    rng = np.random.default_rng()
    rows, is_held = rng.permutation(len(real)), rng.random(len(real)) < holdout
    return Split(take_entities(real, rows[~is_held]), take_entities(real, rows[is_held]))


def _checked_generation(cell: Cell) -> Generation:
    """Returns the record of a cell's fit, or raises `NotReleased` if it or an attack failed."""
    if cell.status != "ok" or cell.generation is None:
        raise NotReleased(f"The check failed: {sentence(cell.cause or cell.error)}")
    for name in ATTACK_METRICS:
        if cell.scores[name].status == "failed":
            raise NotReleased(f"The check failed in `{name}`: {sentence(cell.scores[name].cause)}")
    return cell.generation
