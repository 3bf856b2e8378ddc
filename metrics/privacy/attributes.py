"""Attacks that guess a real row's sensitive values from what else is known of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.risk import Risk, per_entity, rate_risk
from synthboard.metrics.searches import REAL_SIDES, Side, asking_rows, row_ids, rows_of
from synthboard.metrics.tables import Tables
from synthboard.tabular.distinct import points_of
from synthboard.tabular.encoding import Encoded, Encoding, Floats, Ints
from synthboard.tabular.neighbours.search import Index

CAP_ROLES = ("keys", "sensitive")


@metric(pillar="privacy", roles=CAP_ROLES)
def categorical_cap(tables: Tables) -> Measurement:
    """1 − the mean chance of a right guess, over the training rows whose keys occur at all."""
    chances = _chances(tables, "train")
    guessed = chances[~np.isnan(chances)]
    value = 1 - float(guessed.mean()) if len(guessed) else 1.0
    details = pd.DataFrame({"rows": [len(chances)], "rows_with_known_keys": [len(guessed)]})
    return Measurement(value, value, details)


@metric(
    pillar="privacy", version=3, higher_is_better=False, needs_random_holdout=True, roles=CAP_ROLES
)
def cap_risk(tables: Tables) -> Measurement:
    """How much better that guess works on training rows. Unknown keys give no right guess."""
    rates = (
        per_entity(tables, side, np.nan_to_num(_chances(tables, side)), whole=True)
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
    """How much more often the closest synthetic row gives away a training row's secret."""
    schema = tables.schema
    secrets = schema.sensitive or ([] if schema.target is None else [schema.target])
    if not secrets:
        raise NotApplicable("needs `sensitive` columns or a target")
    if len(schema.columns) < 2:
        raise NotApplicable("needs two columns")
    risks = [_infer(tables, name, tolerance) for name in secrets]
    worst = max(risks, key=lambda risk: (max(risk.proven, 0), risk.risk))
    return worst.measurement(1 - worst.proven, attacks=risks)


def _chances(tables: Tables, side: Side) -> Floats:
    """Per real row, the share of synthetic rows with its keys that have its secrets, or NaN."""
    keys, secrets = tables.schema.keys, tables.schema.sensitive
    if not keys or not secrets:
        raise NotApplicable("needs `keys` and `sensitive` columns")

    def alike(names: Sequence[str]) -> Ints:
        parts = (rows_of(tables, side), tables.encoded.synthetic)
        real, synthetic = row_ids(*(_only(p, tables.encoded.encoding, names) for p in parts))
        return np.bincount(synthetic, minlength=len(real))[real]

    right, known = alike([*keys, *secrets]), alike(keys)
    return np.asarray(np.divide(right, known, out=np.full(len(known), np.nan), where=known > 0))


def _only(table: Encoded, encoding: Encoding, names: Sequence[str]) -> Encoded:
    return Encoded(
        table.numbers[[name in names for name in encoding.numeric]],
        table.codes[[name in names for name in encoding.categorical]],
    )


def _without(table: Encoded, encoding: Encoding, name: str) -> Encoded:
    """With one column blanked, so that it adds nothing to a distance."""
    numbers, codes = table.numbers.copy(), table.codes.copy()
    numbers[[other == name for other in encoding.numeric]] = 0
    codes[[other == name for other in encoding.categorical]] = 0
    return Encoded(numbers, codes)


def _infer(tables: Tables, name: str, tolerance: float) -> Risk:
    encoding, synthetic = tables.encoded.encoding, tables.encoded.synthetic
    ranges = dict(zip(encoding.numeric, np.nan_to_num(encoding.high - encoding.low), strict=True))
    reach = tolerance * ranges.get(name, 0.0)
    index = Index(_without(synthetic, encoding, name), encoding)
    values, ranks = np.unique(points_of(_only(synthetic, encoding, [name])), return_inverse=True)
    # Ordered by distinct row, then by secret, so that the right guesses are one run of this array.
    guesses = np.sort(index.distinct.ids * len(values) + ranks.ravel())

    def successes(side: Side) -> Floats:
        real = asking_rows(tables, side)
        truth = points_of(_only(real, encoding, [name])).ravel()
        first = values.searchsorted(truth - reach, "left")
        last = values.searchsorted(truth + reach, "right")
        right, tied = np.zeros(len(real)), np.zeros(len(real))
        for rows, ids in index.ties(_without(real, encoding, name), tables.threads):
            start, stop = (guesses.searchsorted(ids * len(values) + e[rows]) for e in (first, last))
            right += np.bincount(rows, stop - start, len(real))
            tied += np.bincount(rows, index.distinct.counts[ids], len(real))
        return per_entity(tables, side, right / tied)

    return rate_risk(f"guess {name}", *map(successes, REAL_SIDES))
