"""Fits a generator on some rows with a seed and samples it, under the protection asked for.

It knows nothing of studies or jobs, so whatever needs an entrant's samples can call it.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from synthboard.config.settings import Protection
from synthboard.generators.details import checked_details
from synthboard.generators.fit_progress import fit_clock
from synthboard.generators.model import Factory, Model, fit_and_sample
from synthboard.generators.seed_check import seed_warnings
from synthboard.store.records import FitDetails, Generation
from synthboard.tabular.dataset import Dataset

PRIVACY_CLAIMS = ("epsilon", "delta", "epsilon_spent")
EPSILON_VOIDED = "No epsilon is claimed: filters, early stopping and tuning read the training rows."
EPSILON_PER_ROW = "No epsilon is claimed: it would protect a row, and a person has several."
# As `rows`, this asks for a private generator's own noisy count, since the true number would leak.
NOISY_ROW_COUNT = 0


def synthesise(
    factory: Factory,
    train: Dataset,
    seed: int,
    rows: int,
    protection: Protection,
    threads: int = 1,
    tuned: dict[str, Any] | None = None,
    held_out: float = 0.0,
) -> tuple[Dataset, Generation]:
    """Returns the samples and the record of their fit, whose time includes early stopping.

    `tuned` holds the settings that a search chose. `held_out` is the share of the real rows that
    `train` lacks, by which a noisy row count is scaled up.
    """
    stages = _Stages(protection, threads, details={} if tuned is None else {"tuned": tuned})
    factory, start = partial(factory, **tuned or {}), fit_clock()
    if protection.early_stopping:
        factory = stages.stopped_early(factory, train, seed)
    stopping_seconds = fit_clock() - start
    row_count: dict[str, Any] = {}

    def draw(model: Model, usual_rows: int, seed: int) -> Dataset:
        counted = checked_details(getattr(model.generator, "details", None))[0].get("noisy_rows")
        if rows == NOISY_ROW_COUNT and counted is not None:
            row_count["noisy_rows"] = max(round(float(counted) / (1 - held_out)), 1)
        return stages.draw(model, row_count.get("noisy_rows", usual_rows), seed)

    fitted = fit_and_sample(factory, train, seed, rows, draw)

    details: dict[str, Any] = fitted.model.details
    warnings = stages.warnings + fitted.model.warnings(fitted.samples)
    warnings += seed_warnings(fitted)
    if "epsilon" in details and (stages.details or train.main.schema.group_by):
        details = {name: value for name, value in details.items() if name not in PRIVACY_CLAIMS}
        warnings.append(EPSILON_VOIDED if stages.details else EPSILON_PER_ROW)
    return fitted.samples, Generation(
        rows=len(fitted.samples),
        fit_seconds=stopping_seconds + fitted.fit_seconds,
        sample_seconds=fitted.sample_seconds,
        warnings=warnings,
        protection=stages.applied
        | ({"differential_privacy": True} if "epsilon" in details else {}),
        details=FitDetails(**details | stages.details | row_count),
    )


@dataclass
class _Stages:
    """The stages of protection, and what they did. Each imports its code, as most cells skip it."""

    protection: Protection
    threads: int
    # What the stages that read the training rows found. Any entry voids an epsilon.
    details: dict[str, Any]
    applied: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def stopped_early(self, factory: Factory, train: Dataset, seed: int) -> Factory:
        from synthboard.protection.early_stopping import safe_iterations

        generator = factory()
        setting = getattr(generator, "iterations", None)
        if setting is None:
            self.warnings.append("Early stopping can't act on a generator that doesn't iterate.")
            return factory
        full_count = getattr(generator, setting)
        count = safe_iterations(factory, setting, full_count, train, seed, self.threads)
        if count is None:
            self.warnings.append(f"Early stopping earns nothing: it memorises at {setting}=1.")
        else:
            self.applied["early_stopping"] = True
        self.details["stopped_at"] = count or 1
        return partial(factory, **{setting: count or 1})

    def draw(self, model: Model, rows: int, seed: int) -> Dataset:
        levels = self.protection.similarity, self.protection.outliers
        if not any(levels):
            return model.sample(rows, seed)
        from synthboard.protection.filters import filtered_sample

        filtered = filtered_sample(model, rows, seed, *levels, self.threads)
        self.applied |= filtered.levels
        self.details["dropped_share"] = filtered.dropped_share
        self.warnings += filtered.warnings
        return filtered.samples
