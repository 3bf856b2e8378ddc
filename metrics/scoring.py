"""Runs metrics on one cell."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pandas.errors import InvalidIndexError

from synthboard.common.errors import ShareableError, full_message, shareable_message
from synthboard.common.keys import key_of
from synthboard.metrics.across_tables import Scored as Scored
from synthboard.metrics.across_tables import combine
from synthboard.metrics.definition import NotApplicable
from synthboard.metrics.parallel import map_reproducibly, native_pools
from synthboard.metrics.privacy.attack.matching import load_attack_kernels
from synthboard.metrics.registry import MetricRequest, packaged_metrics
from synthboard.metrics.score import NO_HOLDOUT, NO_RANDOM_HOLDOUT, Score
from synthboard.metrics.tables import NOT_RELATED, Cache, RelatedDatasets, Tables, no_cache
from synthboard.metrics.tools.shift import holdout_shift
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.encoding import Ints
from synthboard.tabular.neighbours.search import load_kernels
from synthboard.tabular.people.sample_people import apparent_people
from synthboard.tabular.related.entities import owners, people_of


def score_dataset(
    split: Split,
    synthetic: Dataset,
    requests: Sequence[MetricRequest],
    seed: int = 0,
    threads: int = 1,
    protection: Mapping[str, Any] | None = None,
    cache: Cache = no_cache,
) -> dict[str, Scored]:
    """Returns each metric's score and details. The numbers don't depend on `threads`."""
    settings = {"seed": seed, "threads": threads, "protection": protection or {}}
    if split.train.is_related:
        return _score_related(split, synthetic, requests, cache, settings)
    return _measure_all(tables_of(split, synthetic, cache=cache, **settings), requests)


def tables_of(split: Split, synthetic: Dataset, **settings: Any) -> Tables:
    """Builds the `Tables` of a single table. If it is grouped, its people are the entities."""
    real = _real_parts(split)
    entities = {}
    if all(part.main.schema.group_by is not None for part in real.values()):
        entities = {side: people_of(part.main) for side, part in real.items()}
        if (apparent := apparent_people(synthetic.main.frame, split.train.main)) is not None:
            entities["synthetic"] = apparent
    settings |= {"entities": entities, "grouped": bool(entities)}
    return _named_tables(split, synthetic, split.train.root, **settings)


def warm_up() -> None:
    """Imports the packaged metrics and loads their kernels. Starts no thread, so a fork is safe."""
    packaged_metrics()
    load_kernels()
    load_attack_kernels()
    native_pools()


def measure(tables: Tables, request: MetricRequest) -> Scored:
    """Runs one metric. An exception becomes a failed score, so that the other metrics go on."""
    metric = request.metric
    fields: dict[str, Any] = {"pillar": metric.pillar, "higher_is_better": metric.higher_is_better}
    try:
        if metric.related and tables.linked is None:
            raise NotApplicable(NOT_RELATED)
        if metric.needs_holdout and tables.holdout is None:
            raise NotApplicable(NO_HOLDOUT)
        if metric.needs_random_holdout and (shift := holdout_shift(tables)):
            raise NotApplicable(f"{NO_RANDOM_HOLDOUT}, but {shift}")
        own_tables = tables if metric.is_packaged else tables.copied()
        result = metric(own_tables.for_metric(request.id), **request.options)
        value = float(result.value)
        score = None if result.score is None else float(result.score)
        if not math.isfinite(value):
            raise ShareableError(f"the value is {value}")
        if metric.has_score and (score is None or not 0 <= score <= 1):
            raise ShareableError(f"the score is {score}, not a number from 0 to 1")
    except NotApplicable as reason:
        return Score(status="not_applicable", note=str(reason), **fields), None
    except Exception as error:
        cause = error if len(tables.synthetic) else ShareableError("no synthetic rows")
        fields |= {"note": shareable_message(cause), "cause": full_message(cause)}
        return Score(status="failed", **fields), None
    fields |= {"note": result.note, "warnings": list(result.warnings), "unit": result.unit}
    fields["chance"] = result.chance
    if result.higher_is_better is not None:
        fields["higher_is_better"] = result.higher_is_better
    return Score(status="ok", value=value, score=score, **fields), result.details


def _measure_all(tables: Tables, requests: Sequence[MetricRequest]) -> dict[str, Scored]:
    # Utility metrics train models, so they take longest and start first.
    queue = sorted(requests, key=lambda request: request.metric.pillar != "utility")
    # Recorded as well as ignored, since some libraries reset the filters.
    with warnings.catch_warnings(record=True, action="ignore"):
        results = map_reproducibly(partial(measure, tables), queue, tables.threads)
    by_id = {request.id: result for request, result in zip(queue, results, strict=True)}
    return {request.id: by_id[request.id] for request in requests}


def _real_parts(split: Split) -> dict[str, Dataset]:
    parts = {"train": split.train, "holdout": split.holdout, "spare": split.fresh}
    return {side: part for side, part in parts.items() if part is not None}


def _named_tables(split: Split, synthetic: Dataset, name: str, **settings: Any) -> Tables:
    schema = split.train.tables[name].schema.modelled()
    train, holdout, spare, sample = (
        None if dataset is None else dataset.tables[name].frame[list(schema.columns)]
        for dataset in (split.train, split.holdout, split.fresh, synthetic)
    )
    if holdout is not None and not len(holdout):
        holdout = None
    sides = {"train": split.train, "holdout": split.holdout, "synthetic": synthetic}
    aside = {
        side: dataset.tables[name].frame[columns]
        for side, dataset in sides.items()
        if dataset is not None and (columns := _unmodelled_columns(dataset, name))
    }
    return Tables(train, sample, schema, holdout, spare, set_aside=aside, **settings)


def _unmodelled_columns(dataset: Dataset, name: str) -> list[str]:
    keys, schema = dataset.key_columns(name), dataset.tables[name].schema
    return [column for column in schema.of_kind("id", "text") if column not in keys]


def _score_related(
    split: Split,
    synthetic: Dataset,
    requests: Sequence[MetricRequest],
    cache: Cache,
    settings: Mapping[str, Any],
) -> dict[str, Scored]:
    train = split.train
    names = [name for name in train.owned() if not train.tables[name].modelled().frame.empty]
    owned_by = {side: owners(part) for side, part in _real_parts(split).items()}
    # Repeated synthetic keys lead to no one entity. `key_uniqueness` reports them.
    with suppress(InvalidIndexError):
        owned_by["synthetic"] = owners(synthetic)
    per_table = [request for request in requests if not request.metric.related]
    unscored = {}
    for name in names or [train.root]:
        entities = {side: _renumbered(owner[name]) for side, owner in owned_by.items()}
        unscored[name] = _named_tables(
            split,
            synthetic,
            name,
            cache=_cache_of_table(cache, name),
            entities={} if name == train.root else entities,
            tables_scored=max(len(names), 1),
            **settings,
        )
    shift = _first_shift(unscored)
    # A table's shared work is freed once it is scored.
    by_table = {
        name: _measure_all(replace(unscored.pop(name), related_shift=shift), per_table)
        for name in list(unscored)
    }
    linked = RelatedDatasets(train, synthetic, None if shift else split.holdout)
    whole = _named_tables(split, synthetic, train.root, linked=linked, **settings)
    scored = _measure_all(whole, [request for request in requests if request.metric.related])
    for request in per_table:
        parts = {name: results[request.id] for name, results in by_table.items()}
        scored[request.id] = combine(request.metric, parts)
    return {request.id: scored[request.id] for request in requests}


def _first_shift(by_name: Mapping[str, Tables]) -> str | None:
    """Describes the first holdout shift in any table. All tables hold out the same people."""
    for name, tables in by_name.items():
        if shift := holdout_shift(tables):
            return f"in {name}, {shift}"
    return None


def _renumbered(owner: Ints) -> Ints:
    """Numbers the entities from 0 without gaps. A row without an owner is its own entity."""
    own = np.where(owner < 0, -1 - np.arange(len(owner)), owner)
    return np.unique(own, return_inverse=True)[1]


def _cache_of_table(cache: Cache, name: str) -> Cache:
    def cached(key: str, compute: Callable[[], Any]) -> Any:
        return cache(key_of(name, key), compute)

    return cached
