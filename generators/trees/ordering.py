"""Orders for tree models: of categories within a column, and of columns within a table."""

import numpy as np

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.tabular.encoding import Floats

# Enough to tell which columns go together, and few enough to be cheap on wide tables.
ASSOCIATION_ROWS = 5000
PROFILE_COLUMNS = 30


def with_like_categories_adjacent(columns: list[LevelColumn]) -> list[LevelColumn]:
    """Sorts categories by the first principal component of their rows' means in other columns.

    A tree can then part unlike categories with one threshold, and needs no one-hot encoding.
    """
    profile = {c.name: _standardised(c.ranks[c.levels]) for c in columns[:PROFILE_COLUMNS]}
    result = []
    for column in columns:
        others = [values for name, values in profile.items() if name != column.name]
        if column.numeric or column.size <= 2 or not others:
            result.append(column)
            continue
        counts = column.counts[:, None]
        means = np.column_stack([np.bincount(column.levels, values) for values in others]) / counts
        direction = np.linalg.eigh((means * counts).T @ means)[1][:, -1]
        # An eigenvector's sign is arbitrary.
        direction = direction * np.sign(direction[np.abs(direction).argmax()])
        result.append(column.reordered((means @ direction).round(9).argsort(kind="stable")))
    return result


def column_sequence(
    columns: list[LevelColumn], target: str | None, max_predictors: int, target_last: bool = False
) -> list[tuple[int, Levels]]:
    """Returns the columns' positions in the order they are drawn, each with its predictors.

    The target is at one end, and the others go from fewest distinct values to most. Predictors are
    the earlier columns of greatest rank correlation, but no link with the target is left out.
    """
    is_target = [column.name == target for column in columns]
    order = sorted(
        range(len(columns)), key=lambda i: (is_target[i] == target_last, columns[i].size)
    )
    step = -(-len(columns[0].levels) // ASSOCIATION_ROWS)
    ranks = np.array([_standardised(c.ranks[c.levels[::step]]) for c in columns])
    strength = np.abs(ranks @ ranks.T).round(6)
    strength[:, is_target] = np.inf
    steps = []
    for count, position in enumerate(order):
        earlier = np.array([i for i in order[:count] if columns[i].size > 1], np.intp)
        limit = count if is_target[position] else max_predictors
        best = (-strength[position, earlier]).argsort(kind="stable")[:limit]
        steps.append((position, earlier[np.sort(best)]))
    return steps


def _standardised(values: Floats) -> Floats:
    return (values - float(values.mean())) / max(float(values.std()), 1e-9)
