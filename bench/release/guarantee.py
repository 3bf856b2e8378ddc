"""Whether an epsilon holds for the file that is written, and if not, why."""

from dataclasses import dataclass, replace
from typing import Self

from synthboard.config.settings import Protection
from synthboard.execution.steps.synthesis import EPSILON_OF_ROWS, VOID_EPSILON
from synthboard.planning.generator_config import find_code
from synthboard.release.choosing import Chosen
from synthboard.store.records import Generation
from synthboard.tabular.dataset import Dataset

SECURE_SETTING = "secure_noise"
NOT_CLAIMED = "No epsilon is claimed: {}."
SEEDED = NOT_CLAIMED.format(
    f"the generator has no setting `{SECURE_SETTING}`, so its noise comes from a seed"
)


@dataclass(frozen=True)
class Privacy:
    # Whether the generator adds noise that a seed would give away, and can do without a seed.
    is_noisy: bool
    is_secure: bool
    # Empty where an epsilon may hold, or where the generator has none.
    why_not: str

    @classmethod
    def expected(cls, chosen: Chosen, whole: Dataset) -> Self:
        """From the settings, before any fit."""
        settings, most_rows = chosen.point.settings, chosen.point.dataset.max_rows
        is_secure = SECURE_SETTING in find_code("", settings.generator).named_settings
        if not is_secure and "epsilon" not in settings.generator:
            return cls(False, False, "")
        faults = {
            VOID_EPSILON: settings.protection != Protection() or settings.tune.trials,
            EPSILON_OF_ROWS: whole.main.schema.group_by is not None or whole.is_related,
            SEEDED: not is_secure,
            NOT_CLAIMED.format("its settings were tuned on the real rows"): chosen.tuned
            is not None,
            NOT_CLAIMED.format("one row more would change which rows dataset.max_rows takes"): (
                len(whole) > (most_rows or len(whole))
            ),
        }
        return cls(True, is_secure, next((why for why, found in faults.items() if found), ""))

    @property
    def may_hold(self) -> bool:
        return self.is_secure and not self.why_not

    def after(self, made: Generation, rows_given: bool) -> Self:
        """As a fit has shown it to be. If that differs, the fit was made under the wrong rules."""
        voided = {VOID_EPSILON, EPSILON_OF_ROWS}.intersection(made.warnings)
        if not self.is_noisy and (voided or made.details.epsilon is not None):
            return replace(self, is_noisy=True, why_not=SEEDED)
        if self.may_hold and made.details.epsilon is None:
            return replace(self, why_not=NOT_CLAIMED.format("the generator reports none"))
        if self.may_hold and not rows_given and made.details.noisy_rows is None:
            why = "the file has exactly as many rows as the real table. Choose a number with rows=N"
            return replace(self, why_not=NOT_CLAIMED.format(why))
        return self


@dataclass(frozen=True)
class Guarantee:
    epsilon: float | None = None
    delta: float | None = None
    why_not: str = ""


def guarantee(privacy: Privacy, made: Generation) -> Guarantee:
    if not privacy.may_hold:
        return Guarantee(why_not=privacy.why_not)
    return Guarantee(made.details.epsilon, made.details.delta or 0.0)
