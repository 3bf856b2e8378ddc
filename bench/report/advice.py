"""What to try next on one dataset, where a measurement shows the need."""

import math
from collections.abc import Sequence

import pandas as pd

from synthboard.store.records import Cell

STRONG, KEPT_SHARE, NOISY_GAP = 0.3, 0.35, 0.05
# With this much `dependence`, nothing is wrong with the associations that advice could mend.
SOUND_DEPENDENCE = 0.9
# The quality score looks at no more rows than this.
ENOUGH_ROWS = 5000
# A model with less of the real rows' skill than this has learnt nothing.
NO_SKILL = 0.05
# An epoch of so few batches is few steps. At SDV's batch size, that is up to 5,000 rows.
FEW_BATCHES = 10


def has_no_skill(cell: Cell) -> bool:
    score = cell.scores.get("prediction")
    return score is not None and score.score is not None and score.score < NO_SKILL


def undertraining(cells: Sequence[Cell]) -> str:
    """The likely reason, where a neural generator learnt nothing from a small table."""
    for cell in filter(has_no_skill, cells):
        tuned = cell.details.tuned
        settings, rows = cell.config.generator | (tuned or {}), cell.data.train_rows
        epochs, size = settings.get("epochs"), settings.get("batch_size")
        # Under differential privacy, more epochs mean more noise.
        if "epsilon" in settings or not (isinstance(epochs, int) and isinstance(size, int)):
            continue
        if size > 0 and (batches := math.ceil(rows / size)) <= FEW_BATCHES:
            return (
                f"The likely reason is too little training on a small table: {epochs:,} epochs "
                f"over {rows:,} rows, in batches of {size:,}, are at most {epochs * batches:,} "
                "steps. Raise generator.epochs, or set tune.trials."
            )
    return ""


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


def advice_on(cell: Cell, faults: list[str], seeds: Sequence[Cell] = ()) -> list[str]:
    """`faults` are in the associations. No protection is named, since a dataset may refuse it."""
    if cell.reference or cell.generation is None:
        return []
    advice, made = [], cell.generation
    if reason := undertraining(seeds):
        advice.append(f"A model learns nothing from {_which(seeds)}. {reason}")
    dependence = cell.scores.get("dependence")
    if faults and not (dependence and (dependence.score or 0) >= SOUND_DEPENDENCE):
        trains = made.details.loss
        remedy = (
            "Train it longer, or try another generator." if trains else "Try another generator."
        )
        advice.append(" ".join(faults if reason else [*faults, remedy]))
    if made.rows < min(cell.data.train_rows, ENOUGH_ROWS) / 2:
        advice.append(
            f"There are only {made.rows:,} synthetic rows for {cell.data.train_rows:,} training "
            "rows. A larger sample gives steadier scores."
        )
    return advice


def _which(seeds: Sequence[Cell]) -> str:
    useless = sum(map(has_no_skill, seeds))
    return "the samples" + f" of {useless} of {len(seeds)} seeds" * (useless < len(seeds))
