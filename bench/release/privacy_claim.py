"""Decides whether an epsilon can be claimed for the released file and, if not, says why."""

from dataclasses import dataclass, replace
from typing import Self

from synthboard.config.settings import Protection
from synthboard.execution.steps.synthesis import EPSILON_PER_ROW, EPSILON_VOIDED
from synthboard.planning.generator_config import find_code
from synthboard.release.entrant import ChosenEntrant
from synthboard.store.records import Generation
from synthboard.tabular.dataset import Dataset

SECURE_NOISE_SETTING = "secure_noise"
NOT_CLAIMED = "No epsilon is claimed: {}."
SEEDED_NOISE = NOT_CLAIMED.format(
    f"the generator has no setting `{SECURE_NOISE_SETTING}`, so its noise comes from a seed"
)


@dataclass(frozen=True)
class PrivacyClaim:
    # Whether the generator adds privacy noise, and whether it can draw that without a seed.
    adds_noise: bool
    has_secure_noise: bool
    # Empty where an epsilon may hold, or where the generator has none.
    unclaimed_reason: str

    @classmethod
    def from_settings(cls, chosen: ChosenEntrant, real: Dataset) -> Self:
        """Returns what can be expected before any fit."""
        settings, max_rows = chosen.point.settings, chosen.point.dataset.max_rows
        has_secure_noise = SECURE_NOISE_SETTING in find_code("", settings.generator).named_settings
        if not has_secure_noise and "epsilon" not in settings.generator:
            return cls(adds_noise=False, has_secure_noise=False, unclaimed_reason="")
        reason = ""
        if settings.protection != Protection() or settings.tune.trials:
            reason = EPSILON_VOIDED
        elif real.main.schema.group_by is not None or real.is_related:
            reason = EPSILON_PER_ROW
        elif not has_secure_noise:
            reason = SEEDED_NOISE
        elif chosen.tuned is not None:
            reason = NOT_CLAIMED.format("its settings were tuned on the real rows")
        elif max_rows and len(real) > max_rows:
            reason = NOT_CLAIMED.format(
                "one row more would change which rows dataset.max_rows takes"
            )
        return cls(True, has_secure_noise, reason)

    @property
    def may_hold(self) -> bool:
        return self.has_secure_noise and not self.unclaimed_reason

    def after_fit(self, generation: Generation, rows_given: bool) -> Self:
        """Returns the claim that the fit supports. If it differs, the fit must be made again."""
        voided = {EPSILON_VOIDED, EPSILON_PER_ROW}.intersection(generation.warnings)
        if not self.adds_noise and (voided or generation.details.epsilon is not None):
            return replace(self, adds_noise=True, unclaimed_reason=SEEDED_NOISE)
        if self.may_hold and generation.details.epsilon is None:
            return replace(self, unclaimed_reason=NOT_CLAIMED.format("the generator reports none"))
        if self.may_hold and not rows_given and generation.details.noisy_rows is None:
            why = "the file has exactly as many rows as the real table. Choose a number with rows=N"
            return replace(self, unclaimed_reason=NOT_CLAIMED.format(why))
        return self
