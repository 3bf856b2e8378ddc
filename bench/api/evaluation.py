"""`synthboard.evaluate`: scores one synthetic table, in this process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from warnings import warn

import joblib
import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.metrics.definition import Metric
from synthboard.metrics.registry import MetricRequest, packaged_metrics, request
from synthboard.metrics.scoring import Scored, score_dataset
from synthboard.metrics.verdict import Exposure, verdict_of, worst
from synthboard.planning.preparation import dataset_info, external_samples, external_split
from synthboard.planning.suite import VERDICT
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Split, TypedTable
from synthboard.tabular.kinds.conform import conform
from synthboard.tabular.kinds.names import with_clean_names
from synthboard.tabular.loading import load_frame
from synthboard.tabular.schema import Schema
from synthboard.weighting.composite import composite_of
from synthboard.weighting.scheme import Weighting

SCORE_COLUMNS = ["pillar", "value", "score", "status", "note"]
Metrics = str | Sequence[str | Metric] | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` returns.

    `scores` has a row for each metric, and `details` each metric's table by column, pair or attack.
    `warnings` are about the rows and the scores, and `schema` says how the columns were typed.
    """

    scores: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(repr=False)
    warnings: list[str]
    schema: Schema = field(repr=False)
    _scorer: "_Scorer" = field(repr=False)

    @property
    def exposure(self) -> str:
        """`none`, `slight`, `serious` or `untested`. It is scored now, if it was not asked for."""
        return self._scorer.verdict().level

    @property
    def exposure_reason(self) -> str:
        return self._scorer.verdict().reason

    def composite(self, weighting: str = "balanced") -> float | None:
        """None where the scheme weighs privacy and there is no holdout.

        Metrics that the scheme needs and `evaluate` was not asked for are scored now.
        """
        scheme = Weighting.from_config(Label(weighting), _config("weighting", weighting))
        if scheme.normalise != "none":
            raise InputError(f"'{weighting}' compares entrants, so one table has no composite.")
        if self._scorer.holdout_fault:
            raise InputError(self._scorer.holdout_fault)
        needed = scheme.metric_ids(related=False)
        self._scorer.add([request(name) for name in needed if name not in self._scorer.scored])
        return composite_of({n: score for n, (score, _) in self._scorer.scored.items()}, scheme)


def evaluate(
    train: pd.DataFrame,
    synthetic: pd.DataFrame,
    holdout: pd.DataFrame | None = None,
    *,
    target: str | None = None,
    metrics: Metrics = "standard",
    columns: Mapping[str, str] | None = None,
    keys: Sequence[str] = (),
    sensitive: Sequence[str] = (),
    key_pairs: Sequence[tuple[str, str]] = (),
    constraints: Sequence[Mapping[str, Any]] = (),
    rules: Mapping[str, Sequence[str]] | None = None,
    group_by: str | bool | None = True,
    missing_codes: Mapping[str, Any] | None = None,
    orders: Mapping[str, Sequence[Any]] | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Evaluation:
    """Scores the `synthetic` rows against `train`, which they were made from, and `holdout`.

    The holdout is real rows that the generator never saw; privacy can't be measured without it.
    `metrics` is a suite's name, a list of ids or decorated functions, or a mapping from id to
    options. `seed` fixes the metrics' random draws, and `threads` changes only their speed.

    The rest describe the table. `target` is the column to predict, and `columns` sets kinds. `keys`
    are what an attacker knows, and `sensitive` what they want to learn. `key_pairs` are the pairs
    of columns that matter most, and `constraints` the rules that rows must keep. `group_by` names
    the column that says whose row it is. `missing_codes` and `orders` give a column's codes for a
    gap and its categories' order. `rules` has formulas to `add` and found rules to `remove`.

    >>> real = pd.DataFrame({"age": [*range(20, 70)] * 2})
    >>> result = synthboard.evaluate(real, real + 5, metrics=["ks_complement"])
    >>> float(result.scores["value"].round(2).item())
    0.9
    """
    requests = _requests(metrics)
    config = DatasetConfig(
        columns={str(name): kind for name, kind in (columns or {}).items()},
        target=None if target is None else str(target),
        keys=_names(keys),
        sensitive=_names(sensitive),
        key_pairs=[_names(pair) for pair in key_pairs],
        constraints=[dict(constraint) for constraint in constraints],
        group_by=group_by,
        missing_codes={str(name): codes for name, codes in (missing_codes or {}).items()},
        rules={key: list(texts) for key, texts in (rules or {}).items()},
        orders={str(name): list(order) for name, order in (orders or {}).items()},
    )
    source = load_frame(_rows("train", train), config)
    real = source.dataset.main
    held = None if holdout is None else _like(real, "holdout", holdout)
    split, fault = external_split(real, held)
    if fault:
        warn(fault, stacklevel=2)
    made, of_samples = external_samples(_like(real, "synthetic", synthetic), split)
    scorer = _Scorer(split, made, seed, threads, fault)
    scorer.add(requests)

    scores = {name: score for name, (score, _) in scorer.scored.items()}
    # Nothing here is shared, so a failure is told whole.
    rows = [vars(score) | {"note": score.cause or score.note} for score in scores.values()]
    table = pd.DataFrame(rows, pd.Index(scores, name="metric"), SCORE_COLUMNS)
    details = {name: found for name, (_, found) in scorer.scored.items() if found is not None}
    warnings = [
        *source.notes,
        *filter(None, [fault]),
        *dataset_info(split, "", config).warnings,
        *of_samples,
        *dict.fromkeys(text for score in scores.values() for text in score.warnings),
    ]
    typed = table.astype({"value": float, "score": float})
    return Evaluation(typed, details, warnings, real.schema, scorer)


@dataclass
class _Scorer:
    split: Split
    synthetic: Dataset
    seed: int
    threads: int | None
    holdout_fault: str | None
    scored: dict[str, Scored] = field(default_factory=dict)

    def add(self, requests: Sequence[MetricRequest]) -> None:
        if requests:
            threads = self.threads or joblib.cpu_count()
            self.scored |= score_dataset(self.split, self.synthetic, requests, self.seed, threads)

    def verdict(self) -> Exposure:
        if VERDICT not in self.scored:
            self.add([request(VERDICT)])
        found = verdict_of({name: score for name, (score, _) in self.scored.items()})
        # A faulty holdout can hide a leak, so it clears nobody.
        fault = self.holdout_fault
        return worst([found, Exposure("untested", fault)]) if fault else found


def _requests(metrics: Metrics) -> list[MetricRequest]:
    if isinstance(metrics, str):
        metrics = [metrics] if metrics in packaged_metrics() else _config("metrics", metrics)
    if isinstance(metrics, Mapping):
        return [request(name, entry) for name, entry in metrics.items()]
    return [_request_for(item) for item in metrics]


def _request_for(item: str | Metric) -> MetricRequest:
    if isinstance(item, Metric):
        return MetricRequest(item.function.__name__, item)
    return request(item.rpartition(".")[2], item if "." in item else None)


def _config(group: str, name: str) -> dict[str, Any]:
    from synthboard.config.composer import Composer

    return Composer().plain(group, name)


def _rows(what: str, frame: object) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{what} must be a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError(f"{what} has no rows.")
    return frame


def _like(real: TypedTable, what: str, frame: pd.DataFrame) -> TypedTable:
    """With those of the id and text columns that it has."""
    frame = with_clean_names(_rows(what, frame))
    try:
        return conform(
            frame, real.select_columns([*real.schema.modelled().columns, *frame.columns])
        )
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))
