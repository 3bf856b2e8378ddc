"""Keeps a key of several columns unique in sampled rows."""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import Dataset, plain_frame

REDRAWS = 20


def with_unique_key(
    frame: pd.DataFrame, real: Dataset, name: str, rng: np.random.Generator
) -> pd.DataFrame:
    """Gives each row that repeats a key another value in one of the key's columns.

    Where every value is taken, as in an order with more lines than there are products, the row is
    left out, unless it is an entity or a parent.
    """
    table = real.tables[name]
    key = list(table.schema.unique)
    if not key or not frame.duplicated(key).any():
        return frame
    links = [link for link in real.relationships if link.child == name]
    parent_keys = [link.foreign_key for link in links if link.parent in real.owned()]
    # Keys to sampled parents go last, since they carry the parents' numbers of children.
    redrawn = max(reversed(key), key=lambda column: column not in parent_keys)
    values = plain_frame((frame if redrawn in parent_keys else table.frame)[[redrawn]])[redrawn]
    frame = frame.assign(**{redrawn: frame[redrawn].astype(object)})
    for _ in range(REDRAWS):
        if not (repeats := frame.duplicated(key)).any():
            return frame
        drawn = values.sample(repeats.sum(), replace=True, random_state=rng)
        frame.loc[repeats, redrawn] = drawn.array
    # What is left needs rare values, which drawing seldom finds.
    taken = set(frame[key].itertuples(index=False, name=None))
    choices, position = rng.permutation(values.dropna().unique()).tolist(), key.index(redrawn)
    for row, *row_key in frame.loc[frame.duplicated(key), key].itertuples(name=None):
        keys = ((*row_key[:position], value, *row_key[position + 1 :]) for value in choices)
        if new := next((other for other in keys if other not in taken), None):
            taken.add(new)
            frame.loc[row, redrawn] = new[position]
    if name == real.root or any(link.parent == name for link in real.relationships):
        return frame
    return frame.drop_duplicates(key, ignore_index=True)
