"""Chooses the rows to write from among those that were attacked."""

from dataclasses import dataclass, replace

import numpy as np

from synthboard.generators.columns.number_scale import TIME_STEPS
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.metrics.scoring import tables_of
from synthboard.metrics.searches import row_ids, rows_of
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.encoding import Ints, as_floats
from synthboard.tabular.related.entities import take_entities


@dataclass(frozen=True)
class Picked:
    samples: Dataset
    # A sentence on the rows that equal real ones. Empty where no column is modelled.
    copies: str


def pick(
    samples: Dataset, split: Split, rows: int, may_drop: bool, rng: np.random.Generator
) -> Picked:
    """At most `rows` of them. With `may_drop`, none equals a real row unless chance makes copies.

    Where it does, dropping them would show who is real by their absence.
    """
    order = rng.permutation(len(samples))
    if split.train.main.modelled().frame.empty:
        return Picked(_subset(samples, order[:rows]), "")
    tables = tables_of(split, samples)
    real, made = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    held_out = real[len(split.train) :]
    is_copy, by_chance = np.isin(made, real), int(np.isin(held_out, made).sum())
    if may_drop and not by_chance and not samples.is_related:
        order = order[~is_copy[order]]
    if found := int(is_copy[order[:rows]].sum()):
        copies = (
            f"{found:,} of its rows equal a real row. By chance, {by_chance:,} of "
            f"{len(held_out):,} held-out rows came up too."
        )
    else:
        of_root = f" of '{samples.root}'" if samples.is_related else ""
        copies = f"No row{of_root} in the release equals a real row."
    return Picked(_subset(samples, order[:rows]), copies)


def _subset(samples: Dataset, rows: Ints) -> Dataset:
    return samples if len(rows) == len(samples) else take_entities(samples, np.sort(rows))


def at_real_precision(samples: Dataset, real: Dataset) -> Dataset:
    """No finer than the real columns, so that a near copy that rounds to a real row is seen."""
    tables = {}
    for name in real.owned():
        frame = samples.tables[name].frame.copy(deep=False)
        for column in real.tables[name].schema.numeric:
            known, made = real.tables[name].frame[column].dropna(), frame[column]
            if made.dtype.kind == "f" and len(known):
                decimals = int(decimals_of(as_floats(known)).max())
                # Adding zero turns −0.0 into 0.0.
                frame[column] = rounded(made.to_numpy(), decimals) + 0.0
                if known.dtype.kind == "i":
                    frame[column] = frame[column].convert_dtypes()
            elif made.dtype.kind == "M":
                ticks = known.astype(np.int64).to_numpy()
                step = next((step for step in TIME_STEPS if not (ticks % step).any()), 1)
                frame[column] = made.dt.round(f"{step}us")
        tables[name] = replace(samples.tables[name], frame=frame)
    return samples.with_tables(tables)
