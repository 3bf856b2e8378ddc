"""The real rows that a sample is measured against, and other real rows that set full marks.

Against rows that a generator never saw, copying its training rows earns no more than other real
rows do.
"""

from dataclasses import dataclass, replace

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.searches import entities_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.shift import holdout_shift
from synthboard.tabular.encoding import Encoded, Ints

NO_HOLDOUT = "with no holdout, half of the training rows stand in for it"


@dataclass(frozen=True, eq=False)
class RealBaseline:
    reference: Encoded
    real: Encoded
    # How many independent rows `real` has: its entities, where rows share one.
    real_size: int
    note: str = ""


def real_baseline(tables: Tables) -> RealBaseline:
    train, entities = tables.encoded.train, entities_of(tables, "train")
    if shift := holdout_shift(tables):
        note = f"{shift}, so half of the training rows stand in for the holdout"
        return replace(baseline_from(train, entities, None, tables.seed), note=note)
    return baseline_from(train, entities, tables.encoded.holdout, tables.seed)


def baseline_from(
    train: Encoded, entities: Ints, holdout: Encoded | None, seed: int
) -> RealBaseline:
    """Uses the holdout, or else halves the training rows. `entities` has each row's entity."""
    distinct, entities = np.unique(entities, return_inverse=True)
    count = len(distinct)
    if holdout is not None and len(holdout):
        return RealBaseline(holdout, train, count)
    if count < 2:
        raise NotApplicable("needs two real rows")
    first = stream(seed, "yardstick").permutation(count)[entities] < count // 2
    reference, real = (train.take(np.flatnonzero(half)) for half in (first, ~first))
    return RealBaseline(reference, real, count - count // 2, NO_HOLDOUT)
