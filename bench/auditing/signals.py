"""Measures how each fit's samples relate to each real person, in one order for all fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.privacy.attack.people import AttackedPeople
from synthboard.metrics.privacy.attack.resolutions import EXACT
from synthboard.metrics.privacy.attack.run import most_unusual
from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.metrics.scoring import tables_of
from synthboard.metrics.searches import sample_rows
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples
from synthboard.store.records import Cell
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.encoding import Flags, Float32s, Ints
from synthboard.tabular.related.entities import entity_count, take_entities
from synthboard.tabular.splitting import training_entities

# A gigabyte of signals. Beyond it, a sample of the people is attacked.
MAX_SIGNAL_VALUES = 250_000_000


@dataclass(frozen=True, eq=False)
class AuditSignals:
    # The positions in the dataset of the people who are attacked.
    people: Ints
    is_outlier: Flags
    # Shape (fits, people): whether the fit was trained on the person.
    is_member: Flags
    # Shape (fits, signals, people). Each signal is scaled to a standard deviation of about 1.
    signals: Float32s


def gather_signals(
    store: Store, dataset: Dataset, cells: Sequence[Cell], threads: int
) -> AuditSignals:
    # Signals don't depend on who was trained on, so one arbitrary split serves all the fits.
    everyone = np.arange(entity_count(dataset))
    split = Split(*(take_entities(dataset, half) for half in np.array_split(everyone, 2)))

    def signals_of(cell: Cell) -> tuple[Ints, Flags, Float32s]:
        tables = tables_of(split, load_samples(store, cell))
        people = AttackedPeople.of(tables)
        found = Signals.of(tables, people)
        # Of the views, only those of one exact value are signals of their own.
        singles = [view.resolution == EXACT and len(view.columns) == 1 for view in found.views]
        closeness = (gap.closeness for gap in found.isolated)
        rows = [*found.totals, *found.overall, *found.nearness, *closeness, *found.by_view[singles]]
        positions = np.unique(people.owners[people.rows])
        return positions, most_unusual(found), np.array(rows, np.float32)

    people, is_outlier, first = map_reproducibly(signals_of, cells[:1], 1)[0]
    max_people = MAX_SIGNAL_VALUES // (len(cells) * len(first))
    kept = np.sort(sample_rows(len(people), max_people, stream(0, "audited people")))
    signals = np.empty((len(cells), len(first), len(kept)), np.float32)

    def fill(fit: int) -> None:
        signals[fit] = (signals_of(cells[fit])[2] if fit else first)[:, kept]

    map_reproducibly(fill, range(len(cells)), threads)
    spread = first.std(axis=1, keepdims=True)
    signals -= first.mean(axis=1, keepdims=True)
    signals /= np.where(spread > 0, spread, 1)
    trained = (training_entities(dataset, SplitConfig(**c.config.split), c.seed) for c in cells)
    is_member = np.array([np.isin(people[kept], members) for members in trained])
    return AuditSignals(people[kept], is_outlier[kept], is_member, signals)
