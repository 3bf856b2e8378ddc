"""Whether an epsilon holds for the file that is written, and if not, why."""

from dataclasses import dataclass
from typing import Self

from synthboard.execution.steps.synthesis import EPSILON_OF_ROWS, VOID_EPSILON
from synthboard.planning.generator_config import find_code
from synthboard.release.checking import Checked
from synthboard.release.choosing import Chosen
from synthboard.store.records import Generation

SECURE_SETTING = "secure_noise"
NOT_CLAIMED = "No epsilon is claimed: {}."


@dataclass(frozen=True)
class Privacy:
    """What is known before the last fit."""

    # Whether the generator adds noise that a seed would give away, and can do without a seed.
    is_noisy: bool
    is_secure: bool
    # Empty where an epsilon may hold, or where the generator has none.
    why_not: str

    @classmethod
    def of(cls, checked: Checked, chosen: Chosen, is_whole: bool) -> Self:
        """`is_whole` is false where dataset.max_rows has left rows out."""
        config, made = checked.job.cell.config["generator"], checked.generation
        is_secure = SECURE_SETTING in find_code("", config).named_settings
        voided = [text for text in made.warnings if text in (VOID_EPSILON, EPSILON_OF_ROWS)]
        is_noisy = is_secure or bool(voided) or "epsilon" in made.details or "epsilon" in config
        faults = {
            "it would protect a row, and related tables have several for one person": (
                checked.samples.is_related
            ),
            "the generator reports none": "epsilon" not in made.details,
            f"the generator has no setting `{SECURE_SETTING}`, so its noise comes from a seed": (
                not is_secure
            ),
            "its settings were tuned on the real rows": chosen.tuned is not None,
            "one row more would change which rows dataset.max_rows takes": not is_whole,
        }
        reasons = [*voided, *(NOT_CLAIMED.format(why) for why, found in faults.items() if found)]
        return cls(is_noisy, is_secure, reasons[0] if is_noisy and reasons else "")

    @property
    def may_hold(self) -> bool:
        return self.is_secure and not self.why_not


@dataclass(frozen=True)
class Guarantee:
    epsilon: float | None = None
    delta: float | None = None
    why_not: str = ""


def guarantee(privacy: Privacy, made: Generation, rows_given: bool) -> Guarantee:
    if not privacy.may_hold:
        return Guarantee(why_not=privacy.why_not)
    if "epsilon" not in made.details:
        return Guarantee(why_not=NOT_CLAIMED.format("the generator reported none in its last fit"))
    if not rows_given and "noisy_rows" not in made.details:
        why = "the file has exactly as many rows as the real table. Choose a number with rows="
        return Guarantee(why_not=NOT_CLAIMED.format(f"{why}N"))
    return Guarantee(made.details["epsilon"], made.details.get("delta", 0.0))
