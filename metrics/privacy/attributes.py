"""Attacks that guess a real row's sensitive values from what else is known of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import Risk, per_entity, rate_risk
from synthboard.metrics.searches import REAL_SIDES, Side, query_rows, row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import points_of
from synthboard.tabular.encoding import Encoded, Encoding, Floats, Ints
from synthboard.tabular.neighbours.search import Index

CAP_ROLES = ("keys", "sensitive")


@metric(pillar="privacy", roles=CAP_ROLES)
def categorical_cap(tables: Tables) -> Measurement:
    """Measures 1 minus the chance of guessing a training row's sensitive values from its keys."""
    rates = _guess_rates(tables, "train")
    guessed = rates[~np.isnan(rates)]
    value = 1 - float(guessed.mean()) if len(guessed) else 1.0
    details = pd.DataFrame({"rows": [len(rates)], "rows_with_known_keys": [len(guessed)]})
    return Measurement(value, value, details)


@metric(
    pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=CAP_ROLES
)
def cap_risk(tables: Tables) -> Measurement:
    """Measures how much better a guess from the keys works on training than on held-out rows."""
    rates = (
        per_entity(tables, side, np.nan_to_num(_guess_rates(tables, side)), whole=True)
        for side in REAL_SIDES
    )
    risk = rate_risk("guess from keys", *rates)
    return risk.measurement(1 - risk.proven)


@metric(
    pillar="privacy",
    version=3,
    higher_is_better=False,
    needs_random_holdout=True,
    roles=("sensitive", "target"),
)
def attribute_inference(tables: Tables, tolerance: float = 0.05) -> Measurement:
    """Measures how much more often the closest synthetic row reveals a training row's secret."""
    schema = tables.schema
    secrets = schema.sensitive or ([] if schema.target is None else [schema.target])
    if not secrets:
        raise NotApplicable("needs `sensitive` columns or a target")
    if len(schema.columns) < 2:
        raise NotApplicable("needs two columns")
    risks = [_inference_risk(tables, name, tolerance) for name in secrets]
    worst = max(risks, key=lambda risk: (max(risk.proven, 0), risk.risk))
    return worst.measurement(1 - worst.proven, attacks=risks)


def _guess_rates(tables: Tables, side: Side) -> Floats:
    """Returns, per real row, the share of synthetic rows with its keys that have its secrets."""
    keys, secrets = tables.schema.keys, tables.schema.sensitive
    if not keys or not secrets:
        raise NotApplicable("needs `keys` and `sensitive` columns")

    def matching_counts(names: Sequence[str]) -> Ints:
        parts = (rows_of(tables, side), tables.encoded.synthetic)
        real, synthetic = row_ids(*(_select(p, tables.encoded.encoding, names) for p in parts))
        return np.bincount(synthetic, minlength=len(real))[real]

    right, known = matching_counts([*keys, *secrets]), matching_counts(keys)
    return np.asarray(np.divide(right, known, out=np.full(len(known), np.nan), where=known > 0))


def _select(table: Encoded, encoding: Encoding, names: Sequence[str]) -> Encoded:
    return Encoded(
        table.numbers[[name in names for name in encoding.numeric]],
        table.codes[[name in names for name in encoding.categorical]],
    )


def _blank_column(table: Encoded, encoding: Encoding, name: str) -> Encoded:
    """Sets one column to 0, so that it adds nothing to a distance."""
    numbers, codes = table.numbers.copy(), table.codes.copy()
    numbers[[other == name for other in encoding.numeric]] = 0
    codes[[other == name for other in encoding.categorical]] = 0
    return Encoded(numbers, codes)


def _inference_risk(tables: Tables, name: str, tolerance: float) -> Risk:
    encoding, synthetic = tables.encoded.encoding, tables.encoded.synthetic
    ranges = dict(zip(encoding.numeric, np.nan_to_num(encoding.high - encoding.low), strict=True))
    margin = tolerance * ranges.get(name, 0.0)
    index = Index(_blank_column(synthetic, encoding, name), encoding)
    values, ranks = np.unique(points_of(_select(synthetic, encoding, [name])), return_inverse=True)
    # Ordered by distinct row, then by secret, so that the right guesses are one run of this array.
    guesses = np.sort(index.distinct.ids * len(values) + ranks.ravel())

    def successes(side: Side) -> Floats:
        real = query_rows(tables, side)
        truth = points_of(_select(real, encoding, [name])).ravel()
        first = values.searchsorted(truth - margin, "left")
        last = values.searchsorted(truth + margin, "right")
        right, tied = np.zeros(len(real)), np.zeros(len(real))
        for rows, ids in index.ties(_blank_column(real, encoding, name), tables.threads):
            start, stop = (guesses.searchsorted(ids * len(values) + e[rows]) for e in (first, last))
            right += np.bincount(rows, stop - start, len(real))
            tied += np.bincount(rows, index.distinct.counts[ids], len(real))
        return per_entity(tables, side, right / tied)

    return rate_risk(f"guess {name}", *map(successes, REAL_SIDES))
