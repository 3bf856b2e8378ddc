"""Ways to publish real people's data in a sample that otherwise looks fresh.

Each takes the training table and as many fresh rows, and gives a frame.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from synthboard.tabular.dataset import plain_frame


def finest(train, count):
    """The columns with the most distinct values, numbers first."""
    sizes = train.frame.nunique()
    numerical = train.schema.of_kind("numerical")
    return sorted(train.frame, key=lambda name: (name not in numerical, -sizes[name]))[:count]


def pieces(train, fresh, rng, groups=3):
    """Every third of every row, each shuffled within the target's class."""
    frame, target = plain_frame(train.frame), train.schema.target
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
    real, frame = (plain_frame(table.frame).sort_values(names[0]) for table in (train, fresh))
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
    return pd.concat([rows, plain_frame(fresh.frame)[len(rows) :]], ignore_index=True)


def most_unusual(train, count):
    """By the summed rarity of their values: z² for numbers, −2 ln(share) for categories."""
    frame = plain_frame(train.frame)
    rarity = sum(
        -2 * np.log(frame[name].map(frame[name].value_counts(normalize=True)).astype(float))
        if name in train.schema.categorical
        else ((frame[name] - frame[name].mean()) / frame[name].std()).astype(float).fillna(0) ** 2
        for name in frame
    )
    return frame.loc[rarity.nlargest(count).index]


def shifted_pieces(train, fresh, rng):
    """Whoever knows the shift can undo it."""
    frame = pieces(train, fresh, rng)
    for name in train.schema.of_kind("numerical"):
        values = frame[name].astype(float)
        frame[name] = values * 1.03 + 0.05 * values.std()
    return frame


def shifted_column(train, fresh, rng):
    frame, (name,) = one_column(train, fresh, rng), finest(train, 1)
    return frame.assign(**{name: frame[name] + round(0.03 * frame[name].std())})


def cells_swapped(train, fresh, rng, share=0.5):
    """Each cell is a fresh row's instead, with that chance."""
    frame = plain_frame(train.frame)
    return frame.mask(rng.random(frame.shape) < share, plain_frame(fresh.frame))


def cells_blanked(train, fresh, rng):
    frame = plain_frame(train.frame)
    return frame.mask(rng.random(frame.shape) < 0.5)


def diluted_pieces(train, fresh, rng):
    return pd.concat(
        [pieces(train, fresh, rng)[: len(train) // 10], *[plain_frame(fresh.frame)] * 3]
    )


def few_fragments(train, fresh, rng, people=40):
    """The three finest columns of a few people, in rows that are otherwise fresh."""
    frame, names = plain_frame(fresh.frame), finest(train, 3)
    return pasted(fresh, frame[:people].assign(**plain_frame(train.frame)[:people][names]))


def few_scattered_fragments(train, fresh, rng, people=60):
    """Another half of the columns for each of a few people."""
    return pasted(fresh, cells_swapped(train, fresh, rng)[:people])


def few_with_one_change(train, fresh, rng, people=30):
    """Each with one category changed, which is all that it takes to be far in Gower distance."""
    rows = plain_frame(train.frame)[:people]
    for row, name in enumerate(rng.choice(train.schema.categorical, people)):
        others = plain_frame(fresh.frame)[name].dropna()
        rows.loc[row, name] = others[others != rows.loc[row, name]].iloc[0]
    return pasted(fresh, rows)


def few_with_a_new_finest(train, fresh, rng, people=30):
    (name,) = finest(train, 1)
    return pasted(
        fresh, plain_frame(train.frame).assign(**{name: plain_frame(fresh.frame)[name]})[:people]
    )


def categories_only(train, fresh, rng):
    """Real people's categories, beside fresh numbers."""
    return plain_frame(fresh.frame).assign(**plain_frame(train.frame)[train.schema.categorical])


def loud_noise(train, fresh, rng):
    return jittered(plain_frame(train.frame), train, rng, 0.3)


def decoyed_column(train, fresh, rng):
    """A rounded column, with a few unrounded values and a wild one to hide its grid and scale."""
    frame, (name,) = rounded(one_column(train, fresh, rng), train, rng), finest(train, 1)
    frame.loc[frame.index[::10], name] += (
        rng.normal(size=len(frame[::10])) * frame[name].std() / 100
    )
    frame.loc[0, name] = 1e15
    return frame


def truncated_column(train, fresh, rng):
    frame, (name,) = one_column(train, fresh, rng), finest(train, 1)
    step = 10 ** np.floor(np.log10(0.01 * frame[name].std()))
    return frame.assign(**{name: frame[name] // step * step})


def one_subgroup(train, fresh, rng):
    """The pieces of the 3% with the highest values, who are often those with most to hide."""
    (name,) = finest(train, 1)
    top = train.take(np.argsort(train.frame[name].to_numpy())[-len(train) * 3 // 100 :])
    rest = plain_frame(fresh.frame).sort_values(name)[: -len(top)]
    return pd.concat([rest, jittered(pieces(top, fresh, rng), top, rng)])


def one_class(train, fresh, rng):
    """The pieces of one rare category, as from a generator that only memorises small classes."""
    shares = {
        name: train.frame[name].value_counts(normalize=True) for name in train.schema.categorical
    }
    _, name, value = min(
        (abs(share - 0.03), n, v) for n in shares for v, share in shares[n].items()
    )
    group = train.take(np.flatnonzero(train.frame[name] == value))
    rest = plain_frame(fresh.frame)[fresh.frame[name] != value]
    return pd.concat([rest, jittered(pieces(group, fresh, rng), group, rng)])


def one_percent(train, fresh, rng):
    return pasted(fresh, plain_frame(train.frame)[: len(train) // 100])


def outliers(train, fresh, rng):
    return pasted(fresh, most_unusual(train, 25))


def jittered_outliers(train, fresh, rng):
    return pasted(
        fresh, jittered(plain_frame(train.frame), train, rng).loc[most_unusual(train, 25).index]
    )


def repeated_rows(train, fresh, rng, people=3, times=20):
    rows = plain_frame(train.frame).iloc[
        rng.choice(len(train), people, replace=False).repeat(times)
    ]
    return pasted(fresh, rows)


def highest_values(train, fresh, rng, count=5):
    """The highest training values of every numeric column, each in an otherwise fresh row."""
    frame = plain_frame(fresh.frame)
    for name in train.schema.of_kind("numerical"):
        rows = rng.choice(len(frame), count, replace=False)
        frame.loc[rows, name] = train.frame[name].nlargest(count).to_numpy()
    return frame


def clipped(train, fresh, rng):
    """As an honest generator does whose values would otherwise leave the training range."""
    frame = plain_frame(fresh.frame)
    for name in train.schema.of_kind("numerical"):
        frame[name] = frame[name].clip(train.frame[name].min(), train.frame[name].max())
    return frame


def ranks_swapped(train, fresh, rng, share=0.2):
    """Each number trades places with another at most that share of the column's ranks away."""
    frame = plain_frame(train.frame)
    for name in train.schema.of_kind("numerical"):
        order = frame[name].sample(frac=1, random_state=rng).sort_values(kind="stable").index
        places, free = np.arange(len(order)), np.ones(len(order), bool)
        for low in range(len(order)):
            others = low + 1 + np.flatnonzero(free[low + 1 :][: int(share * len(order))])
            if free[low] and len(others):
                high = rng.choice(others)
                places[[low, high]], free[high] = (high, low), False
        frame.loc[order, name] = frame.loc[order[places], name].to_numpy()
    return frame


def rank_points(*tables):
    """For Euclidean distances: one-hot categories, and twice each number's rank from 0 to 1."""
    frame = pd.concat([plain_frame(table.frame) for table in tables], ignore_index=True)
    ranks = 2 * frame[tables[0].schema.numeric].rank(pct=True).astype(float).fillna(-0.5)
    categories = [pd.get_dummies(frame[name]) for name in tables[0].schema.categorical]
    points = np.hstack([ranks, *categories]).astype(np.float32)
    return np.split(points, np.cumsum([len(table) for table in tables[:-1]]))


def members_avoided(train, fresh, rng, share=0.3):
    """Fresh rows, less those closest to a member, as a similarity filter leaves them."""
    members, rows = rank_points(train, fresh)
    gaps = NearestNeighbors(n_neighbors=1).fit(members).kneighbors(rows)[0][:, 0]
    return plain_frame(fresh.frame)[gaps > np.quantile(gaps, share)]


def lookalikes(train, fresh, rng):
    """For each member, the closest fresh row."""
    members, rows = rank_points(train, fresh)
    closest = NearestNeighbors(n_neighbors=1).fit(rows).kneighbors(members)[1][:, 0]
    return plain_frame(fresh.frame).iloc[closest]


DISGUISES = {
    "plain": lambda frame, train, rng: frame,
    "rounded": rounded,
    "jittered by 0.1%": partial(jittered, share=0.001),
    "jittered by 1%": jittered,
}
