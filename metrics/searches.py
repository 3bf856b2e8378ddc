"""The neighbour searches that the metrics of one cell share."""

from typing import Literal

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.rows import fingerprints, shuffled
from synthboard.tabular.distinct import Distinct, points_of, stack
from synthboard.tabular.encoding import Encoded, Floats, Ints
from synthboard.tabular.neighbours.search import Index

# `real` is the training rows followed by the held-out ones.
Side = Literal["train", "holdout", "synthetic", "real"]
REAL_SIDES: tuple[Side, Side] = ("train", "holdout")
MAX_ASKING = 50_000
# How many neighbours of a real row the attacks look at. They share these searches.
NEIGHBOURS = 3


def rows_of(tables: Tables, side: Side) -> Encoded:
    if side == "real":
        return stack(rows_of(tables, "train"), rows_of(tables, "holdout"))
    rows: Encoded = getattr(tables.encoded, side)
    return rows


def entities_of(tables: Tables, side: Side) -> Ints:
    """Each row's entity. Only in a child table do rows share one."""
    if side in tables.entities:
        return tables.entities[side]
    return np.arange(len(rows_of(tables, side)))


def index_of(tables: Tables, side: Side) -> Index:
    return tables.shared(
        ("index", side), lambda: Index(rows_of(tables, side), tables.encoded.encoding)
    )


def asked(tables: Tables, side: Side) -> Ints:
    """The rows that ask for their neighbours: all, or a seeded sample of whole entities."""

    def sample() -> Ints:
        entities = entities_of(tables, side)
        if len(entities) <= MAX_ASKING:
            return np.arange(len(entities))
        sizes = np.bincount(entities)
        count = max(1, MAX_ASKING * len(sizes) // len(entities))
        chosen = stream(tables.seed, "asking", side).choice(len(sizes), count, replace=False)
        return np.flatnonzero(np.isin(entities, chosen))

    return tables.shared(("asked", side), sample)


def asking_rows(tables: Tables, side: Side) -> Encoded:
    return rows_of(tables, side).take(asked(tables, side))


def distances(tables: Tables, asking: Side, searched: Side, k: int = 1) -> Floats:
    """From each `asked` row to its k closest rows, as (rows, k)."""

    def search() -> Floats:
        index = index_of(tables, searched)
        return index.nearest(asking_rows(tables, asking), k, tables.threads).distances

    return tables.shared(("distances", asking, searched, k), search)


def to_synthetic(tables: Tables, side: Side) -> Floats:
    """From each `asked` real row to its closest synthetic rows."""
    return distances(tables, side, "synthetic", min(NEIGHBOURS, len(tables.synthetic) or 1))


def to_other_real(tables: Tables, side: Side) -> Floats:
    """From each `asked` real row to its closest other real rows, trained on or not."""
    others = sum(len(rows_of(tables, each)) for each in REAL_SIDES) - 1
    return distances(tables, side, "real", 1 + min(NEIGHBOURS, others))[:, 1:]


def real_to_all(tables: Tables) -> list[Floats]:
    """Those two, each for the training rows followed by the held-out ones."""
    searches = (to_synthetic, to_other_real)
    return [np.concatenate([search(tables, side) for side in REAL_SIDES]) for search in searches]


def independent_rows(tables: Tables, side: Side) -> Ints:
    """The rows in a seeded order, whatever order they came in; in a child table, one an entity.

    Otherwise a row's siblings would be its neighbours, and real rows would not pass for real.
    """
    order = shuffled(fingerprints(rows_of(tables, side)), tables.seed)
    if side not in tables.entities:
        return order
    entities = tables.entities[side]
    rows = order[np.sort(np.unique(entities[order], return_index=True)[1])]
    if not tables.grouped:
        return rows
    # Flat samples imitate rows, so a person's chance to count must grow with their rows.
    sizes = np.bincount(entities)[entities]
    chances = sizes[rows] / np.quantile(sizes, 0.75)
    return rows[stream(tables.seed, "by rows", side).random(len(rows)) < chances]


def row_ids(*parts: Encoded) -> list[Ints]:
    """For each table, ids that are equal where rows are equal, in it or in another."""
    ids = Distinct.of(points_of(stack(*parts))).ids
    return np.split(ids, np.cumsum([len(part) for part in parts[:-1]]))


def equal_sized(tables: Tables, *sides: Side) -> list[Encoded]:
    """Independent rows of each side, sampled down to the smallest side's number."""
    rows = [independent_rows(tables, side) for side in sides]
    size = min(map(len, rows))
    return [rows_of(tables, side).take(own[:size]) for side, own in zip(sides, rows, strict=True)]


def sample_rows(rows: int, most: int, rng: np.random.Generator) -> Ints:
    return np.arange(rows) if rows <= most else rng.choice(rows, most, replace=False)
