"""What a metric is: a plain function, and the facts it declares about itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.metrics.tables import Tables
from synthboard.tabular.schema import ROLES

Pillar = Literal["fidelity", "utility", "privacy"]


class NotApplicable(Exception):
    """Raised with a reason when the *real* data gives a metric nothing to measure."""


@dataclass(frozen=True, eq=False)
class Measurement:
    # The number a paper quotes.
    value: float
    # In [0, 1], higher is better; None for a metric that only informs.
    score: float | None = None
    # A table by column, pair or attack.
    details: pd.DataFrame | None = None
    note: str = ""
    # Shown with the cell, as in "underpowered".
    warnings: Sequence[str] = ()
    # For a value that is one thing or another by the dataset, such as an AUC or an RMSE.
    unit: str = ""
    higher_is_better: bool | None = None
    # For a value whose ideal is what chance gives, such as a detector's AUC of 0.5.
    chance: float | None = None


@dataclass(frozen=True)
class Metric:
    function: Callable[..., Measurement]
    pillar: Pillar
    version: int
    higher_is_better: bool
    has_score: bool
    needs_holdout: bool
    needs_random_holdout: bool
    roles: tuple[str, ...]
    related: bool

    @property
    def is_packaged(self) -> bool:
        return self.function.__module__.startswith("synthboard.")

    def __call__(self, tables: Tables, **options: Any) -> Measurement:
        return self.function(tables, **options)


def metric(
    *,
    pillar: Pillar,
    version: int = 1,
    higher_is_better: bool = True,
    has_score: bool = True,
    needs_holdout: bool = False,
    needs_random_holdout: bool = False,
    roles: Sequence[str] = ROLES,
    related: bool = False,
) -> Callable[[Callable[..., Measurement]], Metric]:
    """Makes `function(tables, **options) -> Measurement` a metric.

    `higher_is_better` is about the value. Raise `version` when the definition changes, and stored
    scores are redone. `roles` are the schema's roles that it reads; a change to any other keeps
    its stored scores. A `related` metric measures the links between tables. With
    `needs_random_holdout`, it applies only where the holdout is like the training rows.
    """
    if pillar not in get_args(Pillar):
        raise unknown_name("pillar", pillar, get_args(Pillar))

    def decorate(function: Callable[..., Measurement]) -> Metric:
        return Metric(
            function,
            pillar,
            version,
            higher_is_better,
            has_score,
            needs_holdout or needs_random_holdout,
            needs_random_holdout,
            tuple(roles),
            related,
        )

    return decorate
