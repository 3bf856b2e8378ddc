"""What to do next, as far as the numbers say."""

import math

import pandas as pd

from synthboard.store.records import Cell

FEW_TRAINING_ROWS, FEW_SYNTHETIC_ROWS = 3000, 5000
STRONG, KEPT_SHARE, NOISY_GAP = 0.3, 0.35, 0.05
DO_NOT_SHARE = (
    "Don't share these samples. Try a model that memorises less, or differential privacy."
)
# By the grade of exposure.
EXPOSURE_ADVICE = {
    "serious": DO_NOT_SHARE,
    "leak": DO_NOT_SHARE,
    "slight": "Read the attacks before you share these samples.",
    "untested": "Nothing here shows that these samples are safe to share.",
    "none": "The attacks failed, which is no guarantee.",
}


def association_advice(pairs: pd.DataFrame, rows: int) -> str:
    """From the real and synthetic association of each pair."""
    # About what sampling alone moves an association by.
    chance = 1 / math.sqrt(rows)
    strong = pairs[pairs["real"].abs() >= max(STRONG, 3 * chance)]
    real, synthetic = strong["real"], strong["synthetic"]
    if len(strong) and (kept := (real @ synthetic) / (real @ real)) < KEPT_SHARE:
        return (
            f"The associations between columns are absent: the strong ones keep {max(kept, 0):.0%} "
            "of their strength. Change to a model that learns columns jointly."
        )
    if (gap := pairs["difference"].abs().mean()) > NOISY_GAP + chance:
        return (
            f"The associations between columns are noisy, off by {gap:.2f} on average. Train "
            "longer; if the model has no epochs, tune it or try another."
        )
    return ""


def size_advice(cell: Cell) -> list[str]:
    advice = []
    if cell.data.train_rows < FEW_TRAINING_ROWS:
        advice.append(
            f"{cell.data.train_rows:,} training rows are few. Most models need "
            f"{FEW_TRAINING_ROWS:,} or more to learn a table well, so add rows if you can."
        )
    if cell.generation and cell.generation.rows < FEW_SYNTHETIC_ROWS:
        advice.append(
            f"{cell.generation.rows:,} synthetic rows give noisy quality scores. For steadier "
            f"ones, set rows={FEW_SYNTHETIC_ROWS} or more."
        )
    return advice
