"""The neighbour searches that the metrics of one cell share."""

from typing import Literal

import numpy as np

from synthboard.common.seeds import stream
from synthboard.metrics.tables import Tables, once_per_cell
from synthboard.metrics.tools.rows import fingerprints, shuffled
from synthboard.tabular.distinct import Distinct, points_of, stack
from synthboard.tabular.encoding import Encoded, Floats, Ints
from synthboard.tabular.neighbours.search import Index

# The side `real` is the training rows followed by the held-out ones.
Side = Literal["train", "holdout", "synthetic", "real"]
REAL_SIDES: tuple[Side, Side] = ("train", "holdout")
MAX_QUERY_ROWS = 50_000
# How many neighbours of a real row the attacks look at. They share these searches.
NEIGHBOURS = 3


def rows_of(tables: Tables, side: Side) -> Encoded:
    if side == "real":
        return stack(rows_of(tables, "train"), rows_of(tables, "holdout"))
    rows: Encoded = getattr(tables.encoded, side)
    return rows


def entities_of(tables: Tables, side: Side) -> Ints:
    """Returns each row's entity. Rows share one only in a child table or a grouped table."""
    if side in tables.entities:
        return tables.entities[side]
    return np.arange(len(rows_of(tables, side)))


@once_per_cell
def index_of(tables: Tables, side: Side) -> Index:
    return Index(rows_of(tables, side), tables.encoded.encoding)


@once_per_cell
def query_positions(tables: Tables, side: Side) -> Ints:
    """Chooses the rows whose neighbours are searched for: all, or a sample of whole entities."""
    entities = entities_of(tables, side)
    if len(entities) <= MAX_QUERY_ROWS:
        return np.arange(len(entities))
    sizes = np.bincount(entities)
    count = max(1, MAX_QUERY_ROWS * len(sizes) // len(entities))
    chosen = stream(tables.seed, "asking", side).choice(len(sizes), count, replace=False)
    return np.flatnonzero(np.isin(entities, chosen))


def query_rows(tables: Tables, side: Side) -> Encoded:
    return rows_of(tables, side).take(query_positions(tables, side))


@once_per_cell
def distances(tables: Tables, query: Side, searched: Side, k: int, /) -> Floats:
    """Returns the distances from each query row to its k closest rows, as (rows, k)."""
    index = index_of(tables, searched)
    return index.nearest(query_rows(tables, query), k, tables.threads).distances


def to_synthetic(tables: Tables, side: Side) -> Floats:
    """Returns the distances from each real query row to its closest synthetic rows."""
    return distances(tables, side, "synthetic", min(NEIGHBOURS, len(tables.synthetic) or 1))


def to_other_real(tables: Tables, side: Side) -> Floats:
    """Returns the distances from each real query row to its closest other real rows."""
    others = sum(len(rows_of(tables, each)) for each in REAL_SIDES) - 1
    return distances(tables, side, "real", 1 + min(NEIGHBOURS, others))[:, 1:]


def real_distances(tables: Tables) -> list[Floats]:
    """Returns `to_synthetic` and `to_other_real`, each for training and then held-out rows."""
    searches = (to_synthetic, to_other_real)
    return [np.concatenate([search(tables, side) for side in REAL_SIDES]) for search in searches]


def independent_rows(tables: Tables, side: Side) -> Ints:
    """Returns the positions of one row per entity, in a seeded order that ignores their own.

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
    """Returns an id for each row of each table. Equal rows get equal ids, across tables too."""
    ids = Distinct.of(points_of(stack(*parts))).ids
    return np.split(ids, np.cumsum([len(part) for part in parts[:-1]]))


def equal_sized_samples(tables: Tables, *sides: Side) -> list[Encoded]:
    """Returns independent rows of each side, cut to the size of the smallest side."""
    rows = [independent_rows(tables, side) for side in sides]
    size = min(map(len, rows))
    return [rows_of(tables, side).take(own[:size]) for side, own in zip(sides, rows, strict=True)]


def sample_rows(rows: int, most: int, rng: np.random.Generator) -> Ints:
    return np.arange(rows) if rows <= most else rng.choice(rows, most, replace=False)
