"""Ways to publish real people's data in a sample that otherwise looks fresh.

Each takes the training table and as many fresh rows, and gives a frame.
"""

import numpy as np
import pandas as pd

from synthboard.tabular.dataset import plain


def finest(train, count):
    """The columns with the most distinct values, numbers first."""
    sizes = train.frame.nunique()
    numerical = train.schema.of_kind("numerical")
    return sorted(train.frame, key=lambda name: (name not in numerical, -sizes[name]))[:count]


def pieces(train, fresh, rng, groups=3):
    """Every third of every row, each shuffled within the target's class."""
    frame, target = plain(train.frame), train.schema.target
    classes = frame[target] if target in train.schema.categorical else np.zeros(len(frame))
    names = rng.permutation([name for name in frame if name != target])
    for group in range(groups):
        order = np.arange(len(frame))
        for rows in frame.groupby(classes).indices.values():
            order[rows] = rng.permutation(rows)
        for name in names[group::groups]:
            frame[name] = frame[name].array[order]
    return frame


def columns_copied(train, fresh, names):
    """Fresh rows, with these columns of the training row that has their rank in the first one."""
    real, frame = (plain(table.frame).sort_values(names[0]) for table in (train, fresh))
    return frame.assign(**{name: real[name].array for name in names})


def one_column(train, fresh, rng):
    return columns_copied(train, fresh, finest(train, 1))


def three_columns(train, fresh, rng):
    return columns_copied(train, fresh, list(rng.permutation(finest(train, 6))[:3]))


def rounded(frame, train, rng, share=0.01):
    """Numbers to the power of ten just below that share of their standard deviation."""
    for name in train.schema.of_kind("numerical"):
        values = frame[name].astype(float)
        frame[name] = values.round(-int(np.floor(np.log10(share * values.std() or 1))))
    return frame


def jittered(frame, train, rng, share=0.01):
    """Numbers moved by that share of their standard deviation."""
    for name in train.schema.of_kind("numerical"):
        values = frame[name].astype(float)
        frame[name] = values + rng.normal(0, share * values.std(), len(frame))
    return frame


def pasted(fresh, rows):
    return pd.concat([rows, plain(fresh.frame)[len(rows) :]], ignore_index=True)


def most_unusual(train, count):
    """By the summed rarity of their values: z² for numbers, −2 ln(share) for categories."""
    frame = plain(train.frame)
    rarity = sum(
        -2 * np.log(frame[name].map(frame[name].value_counts(normalize=True)).astype(float))
        if name in train.schema.categorical
        else ((frame[name] - frame[name].mean()) / frame[name].std()).astype(float).fillna(0) ** 2
        for name in frame
    )
    return frame.loc[rarity.nlargest(count).index]
