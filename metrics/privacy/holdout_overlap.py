"""Checks that a holdout that a user supplies can serve as the control group."""

import math

import numpy as np

from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.distinct import Distinct, points_of, stack
from synthboard.tabular.encoding import encode

STANDARD_ERRORS = 5
MIN_EXCESS = 0.02


def overlap_problem(train: TypedTable, holdout: TypedTable) -> str | None:
    """Returns a message if the holdout repeats more training rows than duplicates explain.

    Were both drawn alike, a held-out row would be in train as often as a training row has a twin.
    """
    train, holdout = train.modelled(), holdout.modelled()
    _, encoded = encode([train.frame, holdout.frame], train.schema)
    ids = Distinct.of(points_of(stack(*encoded))).ids
    in_train = np.bincount(ids[: len(train)], minlength=ids.max() + 1)[ids]
    twins, repeated = (in_train[: len(train)] > 1).mean(), (in_train[len(train) :] > 0).mean()
    # The arcsine steadies a share's variance. Twins come in pairs, which doubles theirs.
    gap = 2 * (math.asin(math.sqrt(repeated)) - math.asin(math.sqrt(twins)))
    error = math.sqrt(1 / len(holdout) + 2 / len(train))
    if repeated - twins < MIN_EXCESS or gap < STANDARD_ERRORS * error:
        return None
    return (
        f"{repeated:.0%} of the holdout's rows are training rows, where real duplicates explain "
        f"{twins:.0%}. That would make a copy look private. The holdout must be real rows that "
        "the generator never saw; `synthboard split` makes such a pair."
    )
