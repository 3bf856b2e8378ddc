"""Files given to `score` for several seeds are one dataset, even where no two have the same rows.

Under `split=thirds`, or with `split.train_rows`, each seed's training and held-out rows are another
part of the table. Their keys then differ, and each seed would supersede the one before.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from synthboard.common.errors import InputError
from synthboard.planning.plan import Plan
from synthboard.store.folder import Store
from synthboard.store.frames import load_split
from synthboard.store.records import Cell
from synthboard.store.snapshot import current_cells
from synthboard.tabular.dataset import Split
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.schema import ROLES


def join_repeated_splits(store: Store, plan: Plan) -> None:
    """Gives the cells of a `score` the study's dataset version, if they are another split of its
    table. Their split must be in the store.
    """
    cell = next(iter(plan.jobs.values())).cell
    peers = [peer for peer in current_cells(store.cells())[0] if peer.dataset == cell.dataset]
    if not peers or peers[0].data.version == cell.data.version:
        return
    peer = next((peer for peer in peers if peer.seed == cell.seed), peers[0])
    if _is_same_table(store, cell, peer):
        if peer.seed != cell.seed:
            plan.notices.append(
                f"Seed {cell.seed} is taken to be another draw from the table of {cell.dataset}. "
                "If it is another table, give it another --out."
            )
        data = replace(cell.data, version=peer.data.version)
        for key, job in plan.jobs.items():
            plan.jobs[key] = replace(job, cell=replace(job.cell, data=data))


def _is_same_table(store: Store, cell: Cell, peer: Cell) -> bool:
    try:
        splits = load_split(store, cell), load_split(store, peer)
    except InputError:
        return False
    if _shape(splits[0]) != _shape(splits[1]):
        return False
    ours, theirs = map(_rows, splits)
    if _are_equal(ours, theirs):
        return True
    if peer.seed == cell.seed or not np.isin(row_hashes(ours), row_hashes(theirs)).any():
        return False
    # An edit leaves most columns as they were. Two draws may agree in one by chance, or in the
    # target by design, but not in several together.
    varying = [name for name in ours if ours[name].nunique(dropna=False) > 1]
    kept = [name for name in varying if _are_equal(ours[[name]], theirs[[name]])]
    return 2 * len(kept) <= len(varying) or not _are_equal(ours[kept], theirs[kept])


def _shape(split: Split) -> list[object]:
    """The columns, roles and sizes. With grouped rows the sizes vary by seed, and don't count."""
    schema = split.train.main.schema
    sizes = schema.group_by or (len(split.train), len(split.holdout or ()))
    return [schema.modelled().columns, *(getattr(schema, role) for role in ROLES), sizes]


def _rows(split: Split) -> pd.DataFrame:
    """The training and held-out rows, in types that don't depend on which rows were drawn."""
    kinds = split.train.main.schema.modelled().columns
    types = {name: float if kind == "numerical" else str for name, kind in kinds.items()}
    parts = (part.main.frame for part in (split.train, split.holdout) if part)
    return pd.concat(part[sorted(kinds)].astype(types) for part in parts)


def _are_equal(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    return np.array_equal(np.sort(row_hashes(first)), np.sort(row_hashes(second)))
