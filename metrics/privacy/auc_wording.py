"""Describes an AUC in words, with an interval that agrees with its test."""

import scipy

from synthboard.metrics.privacy.risk import Risk, wilson_interval

CHANCE = 0.5


def auc_sentence(risk: Risk, level: float, *, two_sided: bool = False) -> str:
    """Describes the AUC. Its interval excludes 0.5 exactly where the test finds a leak."""
    auc = risk.facts["auc"]
    z_score = scipy.stats.norm.isf(level / 2 if two_sided else level)
    low, high = wilson_interval(auc, risk.trials, z_score)
    if not two_sided:
        # Such an attack does worse than guessing only by luck.
        high = max(high, CHANCE)
    digits = digits_for(low, high)
    return (
        f"The AUC, how often it suspects a training row more than a held-out one, is "
        f"{auc:.{digits}f} (plausibly {low:.{digits}f} to {high:.{digits}f}); guessing gives 0.50."
    )


def digits_for(low: float, high: float) -> int:
    """Returns 2, or as many decimals as it takes to show that the interval excludes 0.5."""
    digits = 2
    while not low <= CHANCE <= high and CHANCE in (round(low, digits), round(high, digits)):
        digits += 1
    return digits
