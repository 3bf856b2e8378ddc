"""The real rows that a sample is measured against, and other real rows that set full marks.

Against rows that a generator never saw, copying its training rows earns no more than other real
rows do.
"""

from dataclasses import dataclass

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.searches import entities_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.encoding import Encoded

NO_HOLDOUT = "with no holdout, half of the training rows stand in for it"


@dataclass(frozen=True, eq=False)
class Yardstick:
    reference: Encoded
    real: Encoded
    # How many independent rows `real` has: its entities, where rows share one.
    real_size: int
    note: str = ""


def yardstick(tables: Tables) -> Yardstick:
    encoded, entities = tables.encoded, entities_of(tables, "train")
    count = int(entities.max()) + 1
    if encoded.holdout is not None:
        return Yardstick(encoded.holdout, encoded.train, count)
    if count < 2:
        raise NotApplicable("needs two real rows")
    first = stream(tables.seed, "yardstick").permutation(count)[entities] < count // 2
    reference, real = (encoded.train.take(np.flatnonzero(half)) for half in (first, ~first))
    return Yardstick(reference, real, count - count // 2, NO_HOLDOUT)
