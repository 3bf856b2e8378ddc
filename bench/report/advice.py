"""Advises what to try next on one dataset, where a measurement shows the need."""

import math
from collections.abc import Sequence

import pandas as pd

from synthboard.store.records import Cell

# An association is strong from 0.3. It is absent if under 35% is kept, noisy if off by 0.05.
STRONG, MIN_KEPT_SHARE, NOISY_GAP = 0.3, 0.35, 0.05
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


def undertraining_note(cells: Sequence[Cell]) -> str:
    """Gives the likely reason where a neural generator learnt nothing from a small table."""
    for cell in filter(has_no_skill, cells):
        settings, rows = cell.config.generator | (cell.details.tuned or {}), cell.data.train_rows
        epochs, size = settings.get("epochs"), settings.get("batch_size")
        # Under differential privacy, more epochs mean more noise.
        if "epsilon" in settings or not (isinstance(epochs, int) and isinstance(size, int)):
            continue
        if rows <= FEW_BATCHES * size:
            batches = math.ceil(rows / size)
            return (
                f"The likely reason is too little training on a small table: {epochs:,} epochs "
                f"over {rows:,} rows, in batches of {size:,}, are at most {epochs * batches:,} "
                "steps. Raise generator.epochs, or set tune.trials."
            )
    return ""


def association_fault(pairs: pd.DataFrame, rows: int) -> str:
    """Says what is wrong, if anything, with the associations between pairs of columns."""
    # About what sampling alone moves an association by.
    chance = 1 / math.sqrt(rows)
    strong = pairs[pairs["real"].abs() >= max(STRONG, 3 * chance)]
    real, synthetic = strong["real"], strong["synthetic"]
    kept = (real @ synthetic) / (real @ real) if len(strong) else 1
    if kept < MIN_KEPT_SHARE:
        return (
            f"The associations between columns are absent: the strong ones keep {max(kept, 0):.0%} "
            "of their strength."
        )
    gap = pairs["difference"].abs().mean()
    if gap > NOISY_GAP + chance:
        return f"The associations between columns are noisy, off by {gap:.2f} on average."
    return ""


def advice_on(cell: Cell, faults: list[str], seeds: Sequence[Cell] = ()) -> list[str]:
    """`faults` are in the associations. A dataset may refuse protection, so none is named."""
    # No protection is ever advised, since the dataset may refuse it.
    if cell.reference or cell.generation is None:
        return []
    advice, generation = [], cell.generation
    if reason := undertraining_note(seeds):
        useless = sum(map(has_no_skill, seeds))
        which = f" of {useless} of {len(seeds)} seeds" if useless < len(seeds) else ""
        advice.append(f"A model learns nothing from the samples{which}. {reason}")
    dependence = cell.scores.get("dependence")
    if faults and not (dependence and (dependence.score or 0) >= SOUND_DEPENDENCE):
        remedy = "Try another generator."
        if generation.details.loss:
            remedy = "Train it longer, or try another generator."
        advice.append(" ".join(faults if reason else [*faults, remedy]))
    if generation.rows < min(cell.data.train_rows, ENOUGH_ROWS) / 2:
        advice.append(
            """Advises on a cell, given the faults that `association_fault` found in its tables."""
            "rows. A larger sample gives steadier scores."
        )
    return advice
