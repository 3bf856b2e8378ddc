"""What each fit's samples say of each real person, in one order for all fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.privacy.attack.linkage import Float32s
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
from synthboard.tabular.encoding import Flags, Ints
from synthboard.tabular.related.entities import entity_count, take_entities
from synthboard.tabular.splitting import training_entities

# A gigabyte of signals. Beyond it, a sample of the people is attacked.
MOST_VALUES = 250_000_000


@dataclass(frozen=True, eq=False)
class Evidence:
    # The attacked people, by their place in the dataset.
    people: Ints
    is_outlier: Flags
    # (fits, people)
    is_member: Flags
    # (fits, signals, people), each signal in about its standard deviation.
    signals: Float32s


def gather(store: Store, dataset: Dataset, cells: Sequence[Cell], threads: int) -> Evidence:
    # Signals don't depend on who was trained on, so one arbitrary split serves all the fits.
    everyone = np.arange(entity_count(dataset))
    fixed = Split(*(take_entities(dataset, half) for half in np.array_split(everyone, 2)))

    def attacked(cell: Cell) -> tuple[Ints, Flags, Float32s]:
        tables = tables_of(fixed, load_samples(store, cell))
        people = AttackedPeople.of(tables)
        found = Signals.of(tables, people)
        values = [view.resolution == EXACT and len(view.columns) == 1 for view in found.views]
        closeness = (each.closeness for each in found.isolated)
        rows = [*found.totals, *found.overall, *found.nearness, *closeness, *found.by_view[values]]
        return (
            np.unique(people.owners[people.rows]),
            most_unusual(found),
            np.array(rows, np.float32),
        )

    people, is_outlier, first = map_reproducibly(attacked, cells[:1], 1)[0]
    most = MOST_VALUES // (len(cells) * len(first))
    kept = np.sort(sample_rows(len(people), most, stream(0, "audited people")))
    signals = np.empty((len(cells), len(first), len(kept)), np.float32)

    def fill(fit: int) -> None:
        signals[fit] = (attacked(cells[fit])[2] if fit else first)[:, kept]

    map_reproducibly(fill, range(len(cells)), threads)
    spread = first.std(axis=1, keepdims=True)
    signals -= first.mean(axis=1, keepdims=True)
    signals /= np.where(spread > 0, spread, 1)
    trained = (training_entities(dataset, SplitConfig(**c.config.split), c.seed) for c in cells)
    is_member = np.array([np.isin(people[kept], each) for each in trained])
    return Evidence(people[kept], is_outlier[kept], is_member, signals)
