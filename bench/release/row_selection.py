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
class SelectedRows:
    samples: Dataset
    # A sentence on the rows that equal real ones. Empty where no column is modelled.
    copies_note: str


def select_rows(
    samples: Dataset, split: Split, rows: int, may_drop_copies: bool, rng: np.random.Generator
) -> SelectedRows:
    """Draws at most `rows` samples. With `may_drop_copies`, it skips those equal to a real row.

    Copies stay where held-out rows come up too, since their absence would show who is real.
    """
    order = rng.permutation(len(samples))
    if split.train.main.modelled().frame.empty:
        return SelectedRows(_subset(samples, order[:rows]), "")
    tables = tables_of(split, samples)
    real, synthetic = row_ids(rows_of(tables, "real"), rows_of(tables, "synthetic"))
    held_out = real[len(split.train) :]
    is_copy, by_chance = np.isin(synthetic, real), int(np.isin(held_out, synthetic).sum())
    if may_drop_copies and not by_chance and not samples.is_related:
        order = order[~is_copy[order]]
    copies = int(is_copy[order[:rows]].sum())
    if copies:
        copies_note = (
            f"{copies:,} of its rows equal a real row. By chance, {by_chance:,} of "
            f"{len(held_out):,} held-out rows came up too."
        )
    else:
        of_root = f" of '{samples.root}'" if samples.is_related else ""
        copies_note = f"No row{of_root} in the release equals a real row."
    return SelectedRows(_subset(samples, order[:rows]), copies_note)


def _subset(samples: Dataset, rows: Ints) -> Dataset:
    return samples if len(rows) == len(samples) else take_entities(samples, np.sort(rows))


def round_to_real_precision(samples: Dataset, real: Dataset) -> Dataset:
    """Rounds numbers and times like the real ones, so that a near copy becomes a plain copy."""
    tables = {}
    for name in real.owned():
        frame = samples.tables[name].frame.copy(deep=False)
        for column in real.tables[name].schema.numeric:
            real_values, synthetic = real.tables[name].frame[column].dropna(), frame[column]
            if synthetic.dtype.kind == "f" and len(real_values):
                decimals = int(decimals_of(as_floats(real_values)).max())
                # Adding zero turns −0.0 into 0.0.
                frame[column] = rounded(synthetic.to_numpy(), decimals) + 0.0
                if real_values.dtype.kind == "i":
                    frame[column] = frame[column].convert_dtypes()
            elif synthetic.dtype.kind == "M":
                ticks = real_values.astype(np.int64).to_numpy()
                step = next((step for step in TIME_STEPS if not (ticks % step).any()), 1)
                frame[column] = synthetic.dt.round(f"{step}us")
        tables[name] = replace(samples.tables[name], frame=frame)
    return samples.with_tables(tables)
