"""What to try next on one dataset, where a measurement shows the need."""

import math

import pandas as pd

from synthboard.store.records import Cell

STRONG, KEPT_SHARE, NOISY_GAP = 0.3, 0.35, 0.05
# With this much `dependence`, nothing is wrong with the associations that advice could mend.
SOUND_DEPENDENCE = 0.9
# The quality score looks at no more rows than this.
ENOUGH_ROWS = 5000


def association_fault(pairs: pd.DataFrame, rows: int) -> str:
    """From the real and synthetic association of each pair."""
    # About what sampling alone moves an association by.
    chance = 1 / math.sqrt(rows)
    strong = pairs[pairs["real"].abs() >= max(STRONG, 3 * chance)]
    real, synthetic = strong["real"], strong["synthetic"]
    if len(strong) and (kept := (real @ synthetic) / (real @ real)) < KEPT_SHARE:
        return (
            f"The associations between columns are absent: the strong ones keep {max(kept, 0):.0%} "
            "of their strength."
        )
    if (gap := pairs["difference"].abs().mean()) > NOISY_GAP + chance:
        return f"The associations between columns are noisy, off by {gap:.2f} on average."
    return ""


def advice_on(cell: Cell, faults: list[str]) -> list[str]:
    """`faults` are in the associations. No setting is named, since a dataset may refuse it."""
    if cell.reference or cell.generation is None:
        return []
    advice, made = [], cell.generation
    dependence = cell.scores.get("dependence")
    if faults and not (dependence and (dependence.score or 0) >= SOUND_DEPENDENCE):
        trains = made.details.get("loss")
        remedy = (
            "Train it longer, or try another generator." if trains else "Try another generator."
        )
        advice.append(" ".join([*faults, remedy]))
    if made.rows < min(cell.data.train_rows, ENOUGH_ROWS) / 2:
        advice.append(
            f"There are only {made.rows:,} synthetic rows for {cell.data.train_rows:,} training "
            "rows. A larger sample gives steadier scores."
        )
    return advice
