"""Decides the exposure of an entrant on a table, from the attacks on one split or several.

One split of a small table can't tell a serious leak from none. Splits are drawn independently, so
the mean of their AUCs narrows as they add up.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from synthboard.leaderboard.wording import sentence
from synthboard.metrics.privacy.attack.run import chance_auc_error
from synthboard.metrics.privacy.auc_wording import CHANCE, digits_for
from synthboard.metrics.privacy.finding import LEAK_LEVEL, SERIOUS_AUC
from synthboard.metrics.verdict import Exposure, leak_finder, verdict_of
from synthboard.store.folder import Store
from synthboard.store.frames import load_details
from synthboard.store.records import Cell
from synthboard.tabular.dataset import Split
from synthboard.tabular.related.entities import owners

LEARNT_ATTACK, DISTANCE_ATTACK = "membership_attack", "membership_inference"
ATTACK_METRICS = ("leak", "exposure", LEARNT_ATTACK, DISTANCE_ATTACK)
MAX_SPLITS = 32
Z_SCORE = float(norm.isf(LEAK_LEVEL / 2))
# More splits would add little once the interval reaches this far either side of the mean.
TARGET_MARGIN = 0.04


@dataclass(frozen=True)
class AucInterval:
    mean: float
    # Half of the interval's width.
    margin: float

    @property
    def low(self) -> float:
        return max(self.mean - self.margin, 0)

    @property
    def high(self) -> float:
        """A mean below chance counts as chance, since luck must not pass for safety."""
        return min(max(self.mean, CHANCE) + self.margin, 1)


class PooledExposure:
    """Collects one cell for each split. The first cell made the rows that are released."""

    def __init__(self, split: Split) -> None:
        self._cells: list[Cell] = []
        # For each table and attack, the AUC on each split.
        self._aucs: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._root, self._standard_errors = split.train.root, _standard_errors(split)

    @property
    def splits(self) -> int:
        return len(self._cells)

    def add(self, store: Store, cell: Cell) -> None:
        self._cells.append(cell)
        for attack in (LEARNT_ATTACK, DISTANCE_ATTACK):
            details = load_details(store, cell, attack)
            if details is None:
                continue
            if "table" not in details:
                details["table"] = self._root
            # A table's first row is about all its people.
            for table, auc in details.drop_duplicates("table")[["table", "auc"]].to_numpy():
                self._aucs[table, attack].append(auc)

    def splits_wanted(self) -> int:
        """Returns how many splits to have before asking again; the present number if it decides."""
        auc = self._strongest_attack()
        if auc is None or self._cells_at_level("serious"):
            return self.splits
        is_serious = auc.low > SERIOUS_AUC and self.splits > 1
        if is_serious or auc.high < SERIOUS_AUC or auc.margin <= TARGET_MARGIN:
            return self.splits
        enough = math.ceil(self.splits * (auc.margin / TARGET_MARGIN) ** 2)
        # An entrant that gives nothing away needs about half as many.
        return min(max(2 * self.splits, enough // 2), enough, MAX_SPLITS)

    def exposure(self) -> Exposure:
        auc = self._strongest_attack()
        if auc is None or self.splits == 1:
            verdict = verdict_of(self._cells[0].scores)
            return Exposure(verdict.level, sentence(verdict.reason))
        digits = digits_for(auc.low, auc.high)
        mean, low, high = (f"{value:.{digits}f}" for value in (auc.mean, auc.low, auc.high))
        pooled = (
            f"Over {self.splits} splits, the best attack has an AUC of {mean} "
            f"({1 - LEAK_LEVEL:.0%} interval {low} to {high}). That is how often "
            "it ranks a person who was trained on above one who was not, where guessing gives 0.50."
        )
        if serious := self._cells_at_level("serious"):
            return Exposure("serious", self._worst_reason(serious))
        # A split that is too small to tell a leak's size can still show one, again and again.
        small_leaks = [
            cell for cell in self._cells_at_level("untested") if leak_finder(cell.scores)
        ]
        if 2 * len(small_leaks) >= self.splits:
            return Exposure("serious", f"A leak shows in {len(small_leaks)} splits. {pooled}")
        if auc.low > CHANCE:
            return Exposure("serious" if auc.mean >= SERIOUS_AUC else "slight", pooled)
        if auc.high >= SERIOUS_AUC:
            return Exposure("untested", f"Too few people to rule out a serious leak. {pooled}")
        if signs := [*self._cells_at_level("slight"), *small_leaks]:
            return Exposure("slight", f"{self._worst_reason(signs)} {pooled}")
        return Exposure("none", pooled)

    def _cells_at_level(self, level: str) -> list[Cell]:
        return [cell for cell in self._cells if verdict_of(cell.scores).level == level]

    def _worst_reason(self, cells: Sequence[Cell]) -> str:
        """Quotes the verdict of the cell where the attack did best."""
        cell = min(cells, key=lambda cell: cell.scores[LEARNT_ATTACK].score or 0)
        reason = sentence(verdict_of(cell.scores).reason)
        return f"In {len(cells)} of {self.splits} splits: {reason}"

    def _strongest_attack(self) -> AucInterval | None:
        """Returns the interval that reaches highest, or None if no attack could be run."""
        intervals = []
        for (table, attack), aucs in self._aucs.items():
            mean, spread = float(np.mean(aucs)), float(np.std(aucs))
            if attack == DISTANCE_ATTACK:
                # Samples that keep away from the members betray them too.
                mean = max(mean, 1 - mean)
            error = max(self._standard_errors[table], spread) / math.sqrt(len(aucs))
            intervals.append(AucInterval(mean, Z_SCORE * error))
        return max(intervals, key=lambda auc: auc.high, default=None)


def _standard_errors(split: Split) -> dict[str, float]:
    """Returns for each table the standard error of one split's AUC when there is no leak."""
    assert split.holdout is not None
    errors, held_out = {}, owners(split.holdout)
    for name, owner in owners(split.train).items():
        members, others = (max(len(np.unique(side)), 1) for side in (owner, held_out[name]))
        errors[name] = chance_auc_error(members, others)
    return errors
