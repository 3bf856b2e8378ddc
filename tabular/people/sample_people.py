"""Tells apart the people in flat rows, such as a sample, as far as their values show them."""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.digest import row_hashes
from synthboard.tabular.encoding import Ints
from synthboard.tabular.people.person_column import MAX_CHANGES
from synthboard.tabular.related.entities import people_of

# The share of real people whom their constant columns must tell from all others.
MIN_TOLD_APART = 0.9


def apparent_people(rows: pd.DataFrame, real: TypedTable) -> Ints | None:
    """Groups rows that agree in all that is constant within a real person, such as a birthday.

    None where that doesn't tell the real people apart.
    """
    people = people_of(real)
    firsts = np.unique(people, return_index=True)[1]
    repeats = len(people) - len(firsts)
    constant = []
    for name in real.schema.modelled().columns:
        codes = pd.factorize(real.frame[name])[0]
        if np.count_nonzero(codes != codes[firsts][people]) < MAX_CHANGES * repeats:
            constant.append(name)
    told_apart = len(pd.unique(row_hashes(real.frame[constant].iloc[firsts])))
    if not constant or told_apart < MIN_TOLD_APART * len(firsts):
        return None
    return np.asarray(pd.factorize(row_hashes(rows[constant]))[0])
