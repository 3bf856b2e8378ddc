"""The `metric` decorator, which makes a function a metric, and the result that a metric returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from synthboard.common.errors import unknown_name
from synthboard.metrics.tables import Tables
from synthboard.tabular.schema import ROLES

Pillar = Literal["fidelity", "utility", "privacy"]


class NotApplicable(Exception):
    """Raise this from a metric, with a reason, when the real rows give it nothing to measure.

    The score's status becomes `not_applicable`, and the reason becomes its note. Poor synthetic
    rows must get a poor score instead, or a generator could avoid the metric.

    >>> str(NotApplicable("needs a numerical column"))
    'needs a numerical column'
    """


@dataclass(frozen=True, eq=False)
class Measurement:
    """The result that a metric returns.

    Args:
        value: The number that a paper quotes, in the metric's own unit.
        score: From 0 to 1, higher being better. It is None for a metric that only informs.
        details: A table with a row for each column, pair or attack.
        note: A remark that is shown beside the value.
        warnings: Cautions that are shown with the cell, such as that a test was underpowered.
        unit: The value's unit where that depends on the dataset, such as "AUC" or "RMSE".
        higher_is_better: The value's direction, where it differs from what the metric declares.
        chance: The value that guessing gives, where that is the ideal, such as an AUC of 0.5.

    >>> Measurement(value=0.2, score=0.8, note="mean gap, in standard deviations").score
    0.8
    """

    value: float
    score: float | None = None
    details: pd.DataFrame | None = None
    note: str = ""
    warnings: Sequence[str] = ()
    unit: str = ""
    higher_is_better: bool | None = None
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
    """Makes a metric of a function that takes `Tables` and options, and returns a `Measurement`.

    Args:
        pillar: "fidelity", "utility" or "privacy".
        version: Raise it when the definition changes, and stored scores are computed again.
        higher_is_better: The direction of the value. A higher score is always better.
        has_score: False for a metric that only informs.
        needs_holdout: Whether it is not applicable without held-out rows.
        needs_random_holdout: Whether it is also not applicable if they differ from training rows.
        roles: The schema's roles that it reads. A change to any other keeps its stored scores.
        related: Whether it measures the links between tables, which it finds in `tables.linked`.

    >>> @metric(pillar="fidelity", roles=())
    ... def complete_rows(tables):
    ...     share = tables.synthetic.notna().all(axis=1).mean()
    ...     return Measurement(value=share, score=share)
    >>> complete_rows.pillar
    'fidelity'
    """
    if pillar not in get_args(Pillar):
        raise unknown_name("pillar", pillar, get_args(Pillar))
    holdout = needs_holdout or needs_random_holdout, needs_random_holdout
    return lambda function: Metric(
        function, pillar, version, higher_is_better, has_score, *holdout, tuple(roles), related
    )
