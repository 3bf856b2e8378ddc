"""The exposure of an entrant on a table, from its cells on one split or several.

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
from synthboard.metrics.privacy.attack.run import VARIANCE_INFLATION
from synthboard.metrics.privacy.auc_wording import CHANCE, digits_for
from synthboard.metrics.privacy.finding import LEAK_LEVEL, SERIOUS_AUC
from synthboard.metrics.verdict import Exposure, leak_finder, verdict_of
from synthboard.store.folder import Store
from synthboard.store.frames import load_details
from synthboard.store.records import Cell
from synthboard.tabular.dataset import Split
from synthboard.tabular.related.entities import owners

LEARNT, BY_DISTANCE = "membership_attack", "membership_inference"
METRICS = ("leak", "exposure", LEARNT, BY_DISTANCE)
MOST_SPLITS = 32
Z = float(norm.isf(LEAK_LEVEL / 2))
# More splits would add little once the interval reaches this far either side of the mean.
NARROW = 0.04


@dataclass(frozen=True)
class Auc:
    mean: float
    # Half of the interval's width.
    margin: float

    @property
    def low(self) -> float:
        return max(self.mean - self.margin, 0)

    @property
    def high(self) -> float:
        """Below chance is luck, which must not pass for safety."""
        return min(max(self.mean, CHANCE) + self.margin, 1)


class Evidence:
    """Gathers the cells of the check. The first made the rows that are released."""

    def __init__(self, split: Split) -> None:
        self._cells: list[Cell] = []
        # By table and attack, for each split.
        self._aucs: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._root, self._errors = split.train.root, _standard_errors(split)

    @property
    def splits(self) -> int:
        return len(self._cells)

    def add(self, store: Store, cell: Cell) -> None:
        self._cells.append(cell)
        for attack in (LEARNT, BY_DISTANCE):
            details = load_details(store, cell, attack)
            if details is None:
                continue
            if "table" not in details:
                details["table"] = self._root
            # A table's first row is about all its people.
            for table, auc in details.drop_duplicates("table")[["table", "auc"]].to_numpy():
                self._aucs[table, attack].append(auc)

    def splits_wanted(self) -> int:
        """How many to have in all before looking again. No more than now, once they decide."""
        auc = self._strongest()
        if auc is None or self._found("serious"):
            return self.splits
        is_grave = auc.low > SERIOUS_AUC and self.splits > 1
        if is_grave or auc.high < SERIOUS_AUC or auc.margin <= NARROW:
            return self.splits
        enough = math.ceil(self.splits * (auc.margin / NARROW) ** 2)
        # An entrant that gives nothing away needs about half as many.
        return min(max(2 * self.splits, enough // 2), enough, MOST_SPLITS)

    def exposure(self) -> Exposure:
        auc = self._strongest()
        if auc is None or self.splits == 1:
            found = verdict_of(self._cells[0].scores)
            return Exposure(found.level, sentence(found.reason))
        mean, low, high = (
            f"{value:.{digits_for(auc.low, auc.high)}f}" for value in (auc.mean, auc.low, auc.high)
        )
        pooled = (
            f"Over {self.splits} splits, the best attack has an AUC of {mean} "
            f"({1 - LEAK_LEVEL:.0%} interval {low} to {high}). That is how often "
            "it ranks a person who was trained on above one who was not, where guessing gives 0.50."
        )
        if serious := self._found("serious"):
            return Exposure("serious", self._quoted(serious))
        # A split that is too small to tell a leak's size can still show one, again and again.
        unsized = [cell for cell in self._found("untested") if leak_finder(cell.scores)]
        if 2 * len(unsized) >= self.splits:
            return Exposure("serious", f"A leak shows in {len(unsized)} splits. {pooled}")
        if auc.low > CHANCE:
            return Exposure("serious" if auc.mean >= SERIOUS_AUC else "slight", pooled)
        if auc.high >= SERIOUS_AUC:
            return Exposure("untested", f"Too few people to rule out a serious leak. {pooled}")
        if signs := [*self._found("slight"), *unsized]:
            return Exposure("slight", f"{self._quoted(signs)} {pooled}")
        return Exposure("none", pooled)

    def _found(self, level: str) -> list[Cell]:
        return [cell for cell in self._cells if verdict_of(cell.scores).level == level]

    def _quoted(self, cells: Sequence[Cell]) -> str:
        """The reason of the cell where the attack did best."""
        cell = min(cells, key=lambda cell: cell.scores[LEARNT].score or 0)
        reason = sentence(verdict_of(cell.scores).reason)
        return f"In {len(cells)} of {self.splits} splits: {reason}"

    def _strongest(self) -> Auc | None:
        """The attack that is hardest to clear. None if none could be run."""
        found = []
        for (table, attack), aucs in self._aucs.items():
            mean, spread = float(np.mean(aucs)), float(np.std(aucs))
            if attack == BY_DISTANCE:
                # Samples that keep away from the members betray them too.
                mean = max(mean, 1 - mean)
            found.append(Auc(mean, Z * max(self._errors[table], spread) / math.sqrt(len(aucs))))
        return max(found, key=lambda auc: auc.high, default=None)


def _standard_errors(split: Split) -> dict[str, float]:
    """For each table, of one split's AUC when there is no leak."""
    assert split.holdout is not None
    errors, held_out = {}, owners(split.holdout)
    for name, owner in owners(split.train).items():
        members, others = (max(len(np.unique(each)), 1) for each in (owner, held_out[name]))
        errors[name] = math.sqrt(
            VARIANCE_INFLATION * (members + others + 1) / (12 * members * others)
        )
    return errors
