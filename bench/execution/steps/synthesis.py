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
VOID_EPSILON = "No epsilon is claimed: filters, early stopping and tuning read the training rows."
EPSILON_OF_ROWS = "No epsilon is claimed: it would protect a row, and a person has several."
# As `rows`: as many as a private generator counted within its budget, since the true number leaks.
OWN_COUNT = 0


def synthesise(
    make: Factory,
    train: Dataset,
    seed: int,
    rows: int,
    protection: Protection,
    threads: int = 1,
    tuned: dict[str, Any] | None = None,
    held_out: float = 0.0,
) -> tuple[Dataset, Generation]:
    """`tuned` holds the settings that a search chose. Early stopping counts as fit time.

    `held_out` is the share of the real rows that `train` lacks, which `OWN_COUNT` makes up for.
    """
    stages = _Stages(protection, threads, details={} if tuned is None else {"tuned": tuned})
    make, start = partial(make, **tuned or {}), fit_clock()
    if protection.early_stopping:
        make = stages.stopped_early(make, train, seed)
    stopping_seconds = fit_clock() - start
    noisy: dict[str, Any] = {}

    def draw(model: Model, usual: int, seed: int) -> Dataset:
        told = checked_details(getattr(model.generator, "details", None))[0].get("noisy_rows")
        if rows == OWN_COUNT and told is not None:
            noisy["noisy_rows"] = max(round(float(told) / (1 - held_out)), 1)
        return stages.draw(model, noisy.get("noisy_rows", usual), seed)

    made = fit_and_sample(make, train, seed, rows, draw)

    details: dict[str, Any] = made.model.details
    warnings = stages.warnings + made.model.warnings(made.samples)
    warnings += seed_warnings(made)
    if "epsilon" in details and (stages.details or train.main.schema.group_by):
        details = {name: value for name, value in details.items() if name not in PRIVACY_CLAIMS}
        warnings.append(VOID_EPSILON if stages.details else EPSILON_OF_ROWS)
    return made.samples, Generation(
        rows=len(made.samples),
        fit_seconds=stopping_seconds + made.fit_seconds,
        sample_seconds=made.sample_seconds,
        warnings=warnings,
        protection=stages.acted | ({"differential_privacy": True} if "epsilon" in details else {}),
        details=FitDetails(**details | stages.details | noisy),
    )


@dataclass
class _Stages:
    """The stages of protection, and what they did. Each imports its code, as most cells skip it."""

    protection: Protection
    threads: int
    # From every stage that read the training rows.
    details: dict[str, Any]
    acted: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def stopped_early(self, make: Factory, train: Dataset, seed: int) -> Factory:
        from synthboard.protection.early_stopping import safe_iterations

        generator = make()
        if (setting := getattr(generator, "iterations", None)) is None:
            self.warnings.append("Early stopping can't act on a generator that doesn't iterate.")
            return make
        most = getattr(generator, setting)
        count = safe_iterations(make, setting, most, train, seed, self.threads)
        if count is None:
            self.warnings.append(f"Early stopping earns nothing: it memorises at {setting}=1.")
        else:
            self.acted["early_stopping"] = True
        self.details["stopped_at"] = count or 1
        return partial(make, **{setting: count or 1})

    def draw(self, model: Model, rows: int, seed: int) -> Dataset:
        levels = self.protection.similarity, self.protection.outliers
        if not any(levels):
            return model.sample(rows, seed)
        from synthboard.protection.filters import filtered_sample

        filtered = filtered_sample(model, rows, seed, *levels, self.threads)
        self.acted |= filtered.mechanisms
        self.details["dropped_share"] = filtered.dropped_share
        self.warnings += filtered.warnings
        return filtered.samples
