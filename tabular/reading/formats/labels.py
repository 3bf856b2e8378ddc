"""Applies the value labels of files that list their categories."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.reading.cells import to_text


def labelled(codes: pd.Series, labels: Mapping[Any, str], ordered: bool) -> pd.Series:
    """Replaces codes by labels, in the order of `labels`. Codes that share a label stay apart."""
    used = set(codes.dropna().unique())
    names = {code: label.strip() or to_text(code) for code, label in labels.items() if code in used}
    counts = Counter(names.values())
    names = {
        c: name if counts[name] == 1 else f"{name} ({to_text(c)})" for c, name in names.items()
    }
    column = codes.map(names)
    # People's names are often stored as labelled codes. As plain text, they are set aside.
    if mostly_distinct(len(names), codes.count()):
        return column
    return column.astype(pd.CategoricalDtype(list(names.values()), ordered))
