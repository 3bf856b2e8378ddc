"""Drops synthetic rows that are too close to a training row, or too far from all of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synthboard.common.errors import ShareableError
from synthboard.common.seeds import stream, stream_seed
from synthboard.generators.model import Model
from synthboard.tabular.dataset import Dataset, TypedTable, plain_frame
from synthboard.tabular.encoding import Floats, encode
from synthboard.tabular.kinds.typed import check_typed
from synthboard.tabular.neighbours.search import nearest

# A row at this Gower distance from a training row, or closer, is dropped.
TOO_CLOSE = {"medium": 0.0, "high": 0.01}
OUTLIER_PERCENTILE = {"medium": 99, "high": 95}
OUTLIER_NEIGHBOURS = 5
MAX_THRESHOLD_ROWS = 50_000
MAX_ROUNDS = 10
# No round asks for more than this many times the rows wanted.
MAX_OVERSAMPLING = 5


class TooFewRows(ShareableError):
    """The filters drop so much that the row count can't be met."""


@dataclass(frozen=True)
class FilteredSample:
    samples: Dataset
    dropped_share: float
    # The level of each filter that was applied.
    levels: dict[str, str]
    warnings: list[str]


def filtered_sample(
    model: Model, rows: int, seed: int, similarity: str | None, outliers: str | None, threads: int
) -> FilteredSample:
    if outliers != "auto":
        filters = _Filters(model.train.main, similarity, outliers, threads)
        return _sample_until_enough(model, rows, seed, filters)
    try:
        return filtered_sample(model, rows, seed, similarity, "medium", threads)
    except TooFewRows:
        result = filtered_sample(model, rows, seed, similarity, None, threads)
        result.warnings.append("The outlier filter turned itself off: too few rows passed it.")
        return result


class _Filters:
    def __init__(
        self, train: TypedTable, similarity: str | None, outliers: str | None, threads: int
    ) -> None:
        self._train, self._threads = train, threads
        asked = {"similarity": similarity, "outliers": outliers}
        self.levels = {name: level for name, level in asked.items() if level}
        self._too_close = TOO_CLOSE[similarity] if similarity else -math.inf
        self._neighbours = min(OUTLIER_NEIGHBOURS, len(train) - 1) if outliers else 1
        self._too_far = self._threshold(OUTLIER_PERCENTILE[outliers]) if outliers else math.inf

    def passes(self, batch: TypedTable) -> NDArray[np.bool_]:
        distances = self._distances(batch, self._neighbours)
        closest, mean = distances[:, 0], distances.mean(axis=1)
        return np.asarray((closest > self._too_close) & (mean <= self._too_far))

    def _threshold(self, percentile: int) -> float:
        # Training rows come in random order, so the first ones are a fair sample.
        queries = self._train.take(np.arange(min(len(self._train), MAX_THRESHOLD_ROWS)))
        # A training row's closest row is itself.
        others = self._distances(queries, self._neighbours + 1)[:, 1:]
        return float(np.percentile(others.mean(axis=1), percentile))

    def _distances(self, queries: TypedTable, count: int) -> Floats:
        encoding, (train, encoded) = encode([self._train.frame, queries.frame], self._train.schema)
        return nearest(encoded, train, encoding, count, self._threads).distances


def _sample_until_enough(model: Model, rows: int, seed: int, filters: _Filters) -> FilteredSample:
    kept: list[Any] = []
    drawn = passed = 0
    for round_number in range(MAX_ROUNDS):
        # A tenth more than the pass rate so far suggests, to spare a further round.
        need = math.ceil(1.1 * (rows - passed) * drawn / max(passed, 1)) if drawn else rows
        size = min(need, MAX_OVERSAMPLING * rows)
        batch = model.sample(size, stream_seed(seed, round_number) if drawn else seed).main
        passing = np.flatnonzero(filters.passes(batch))
        # A generator may return its rows sorted, so the surplus is cut at random.
        taken = stream(seed, "surplus", round_number).permutation(passing)[: rows - passed]
        kept.append(plain_frame(batch.take(np.sort(taken)).frame))
        drawn, passed = drawn + size, passed + len(passing)
        if passed >= rows:
            frame = pd.concat([part for part in kept if len(part)], ignore_index=True)
            samples = Dataset.of(check_typed(frame, model.train.main))
            return FilteredSample(samples, 1 - passed / drawn, filters.levels, [])
    named = " and ".join(f"protection.{name}={level}" for name, level in filters.levels.items())
    raise TooFewRows(
        f"Only {passed} of {drawn} rows passed {named} in {MAX_ROUNDS} rounds, and {rows} are "
        "needed. Use a lower level, or a generator that copies less."
    )
