import threading

import numpy as np
import pandas as pd
import pytest
from attacked import awkward_pair, gower, table_of

from synthboard.tabular.distinct import Distinct, points_of
from synthboard.tabular.encoding import encode
from synthboard.tabular.neighbours import search as neighbours
from synthboard.tabular.neighbours.search import Index, nearest


def encoded(train, *others):
    encoding, tables = encode([table.frame for table in (train, *others)], train.schema)
    return encoding, *tables


def search(asking, train, **options):
    encoding, searched, rows = encoded(train, asking)
    return nearest(rows, searched, encoding, **options)


def coarse(rows, seed):
    rng = np.random.default_rng(seed)
    letters = {f"c{i}": rng.choice(np.array(["a", "b", "c", None]), rows) for i in range(4)}
    return table_of(
        tenths=rng.integers(0, 11, rows) / 10, more=rng.integers(0, 11, rows) / 10, **letters
    )


def wide(rows, seed):
    values = np.random.default_rng(seed).normal(size=(131, rows))
    return table_of(**{f"n{i}": column for i, column in enumerate(values)})


def many_categories(rows, seed):
    codes = np.random.default_rng(seed).integers(0, 2000, (3, rows)).astype(str).astype(object)
    return table_of(a=codes[0], b=codes[1], c=codes[2])


def many_labels(rows, seed, columns=301):
    """More categorical columns than a byte counts, with codes that differ by a byte's range."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 2, (columns, rows)) * 256
    if rows > 257:
        codes[:, :257] = np.arange(257)
    labels = {f"c{i}": np.char.zfill(c.astype(str), 3).astype(object) for i, c in enumerate(codes)}
    return table_of(x=rng.random(rows), **labels)


PAIRS = {
    "mixed": lambda: [
        t.take(np.arange(n)) for t, n in zip(awkward_pair(0, 5000), (5000, 2200), strict=True)
    ],
    "coarse": lambda: (coarse(6000, 0), coarse(300, 1)),
    "wide": lambda: (wide(300, 0), wide(70, 1)),
    "many categories": lambda: (many_categories(2500, 0), many_categories(100, 1)),
    "many labels": lambda: (many_labels(600, 0), many_labels(40, 1)),
    "few labels": lambda: (many_labels(2000, 0, columns=10), many_labels(100, 1, columns=10)),
}


def test_the_worked_example():
    found = search(table_of(v=[5]), table_of(v=[0, 10, 3, 4, 1]), k=2)
    assert found.distances.tolist() == [[0.1, 0.2]]
    assert found.rows.tolist() == [[3, 2]]


@pytest.mark.slow
@pytest.mark.parametrize("shape", PAIRS)
def test_equals_a_search_of_every_pair(shape):
    train, asking = PAIRS[shape]()
    every = gower(asking, train, train)
    for k in (1, 6):
        found = search(asking, train, k=k, threads=2)
        np.testing.assert_allclose(found.distances, np.sort(every)[:, :k], atol=1e-10)
        np.testing.assert_allclose(
            np.take_along_axis(every, found.rows, 1), found.distances, atol=1e-10
        )
        assert all(len(set(rows)) == k for rows in found.rows)


@pytest.mark.slow
def test_a_long_table_with_several_tiles_of_groups():
    rng = np.random.default_rng(0)
    train, asking = (table_of(a=rng.random(n), b=rng.normal(size=n)) for n in (140_000, 40))
    assert (search(asking, train).rows[:, 0] == gower(asking, train, train).argmin(axis=1)).all()


@pytest.mark.parametrize("shape", ["coarse", "many categories"])
def test_lists_every_tie_in_bounded_pieces(shape, monkeypatch):
    monkeypatch.setattr(neighbours, "TIES_AT_ONCE", 100)
    train, asking = PAIRS[shape]()
    encoding, searched, rows = encoded(train, asking)
    index = Index(searched, encoding)
    every = gower(asking, train, train)[:, index.distinct.first]
    listed = np.zeros(every.shape, int)
    pieces = list(index.ties(rows))
    for pairs in pieces:
        np.add.at(listed, pairs, 1)
    assert (listed == (every == every.min(axis=1, keepdims=True))).all()
    assert len(pieces) > 2


def test_of_equally_close_rows_the_first_comes_first():
    assert search(table_of(v=[0.2]), table_of(v=[1, 0.3, 0.1, 0])).rows.tolist() == [[1]]


def test_tells_apart_what_float32_cannot():
    train = table_of(v=[0, 10**15, *range(10**14, 10**14 + 400, 2)])
    found = search(table_of(v=[10**14 + 300, 10**14 + 399]), train)
    assert found.distances[:, 0].tolist() == [0, pytest.approx(1e-15, rel=1e-9, abs=0)]
    assert found.rows[:, 0].tolist() == [152, 201]


def test_rows_far_outside_the_training_range_keep_their_distances():
    train, far = table_of(v=[0.0, 1.0]), table_of(v=1e9 + np.arange(500) / 4)
    encoding, _, searched, asking = encoded(train, far, table_of(v=[1e9 + 100.125, np.nan]))
    assert nearest(asking, searched, encoding).distances[:, 0].tolist() == [0.125, 1]


def test_squared_search_is_euclidean_on_one_hot_rows():
    train, asking = coarse(900, 0), coarse(100, 1)
    hot = pd.get_dummies(pd.concat([train.frame, asking.frame]), dummy_na=True).to_numpy(float)
    every = ((hot[900:, None] - hot[:900]) ** 2).sum(axis=2)
    encoding, searched, rows = encoded(train, asking)
    found = Index(searched, encoding, squared=True).nearest(rows, 3)
    np.testing.assert_allclose(found.distances * 6, np.sort(every)[:, :3], atol=1e-9)


@pytest.mark.slow
def test_matches_equal_a_check_of_every_pair():
    rng = np.random.default_rng(0)
    train, asking = (table_of(a=rng.random(n), b=rng.normal(size=n)) for n in (70_000, 150))
    encoding, searched, rows = encoded(train, asking)
    reach = 0.005 * np.abs(rows.numbers)
    close = np.abs(rows.numbers[:, :, None] - searched.numbers[:, None]) <= reach[:, :, None]
    expected = close.all(axis=0).any(axis=1)
    assert 0 < expected.sum() < 150
    assert (Index(searched, encoding).matches(rows, reach) == expected).all()


def test_equal_rows_share_an_id():
    _, table = encoded(table_of(v=[0.0, np.nan, -0.0, 0.5, np.nan, 0.0], c=list("aaaaab")))
    assert Distinct.of(points_of(table)).ids.tolist() == [0, 1, 0, 2, 1, 3]


def test_no_asking_rows_and_too_few_searched_ones():
    train = table_of(v=[1, 1, 2])
    assert search(train.take(np.arange(0)), train, k=2).distances.shape == (0, 2)
    with pytest.raises(ValueError, match="4 neighbours among 3 rows"):
        search(train, train, k=4)


def test_leaves_no_thread_behind():
    before = threading.active_count()
    search(coarse(4000, 1), coarse(500, 0), threads=3)
    assert threading.active_count() == before
