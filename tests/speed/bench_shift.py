"""Our own random splits are not taken for shifted, and later years are."""

import numpy as np
import pandas as pd
import pytest
from attacked import shift_of
from speed.timing import report

from support import data_file
from synthboard import evaluate
from synthboard.config.composer import Composer
from synthboard.metrics.registry import request
from synthboard.metrics.score import NO_RANDOM_HOLDOUT
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.loading import load, load_frame
from synthboard.tabular.splitting import split

SPLITS = [SplitConfig(), SplitConfig(0.5), SplitConfig(1 / 3, 1 / 3)]
# A table's file, and its column of people.
OWN_FILES = [
    ("pbcseq/pbcseq.csv", "id"),
    ("parkinsons/parkinsons.csv", "subject#"),
    ("storms/storms.csv", "name"),
    ("seoul_bike/SeoulBikeData.csv", False),
]


def packaged(name):
    config = Composer().compose([f"dataset={name}"]).settings.dataset
    if config.download:
        data_file(name)
    return load(config)


def read(file):
    return pd.read_csv(data_file(file), encoding="latin1")


def splits(source, count):
    return [(split(source, SPLITS[seed % len(SPLITS)], seed), seed) for seed in range(count)]


def test_random_splits_are_not_shifted():
    sources = [packaged(name) for name in ("penguins", "heart", "german", "wine_quality", "fair")]
    sources += [load_frame(read(file), DatasetConfig(group_by=by)) for file, by in OWN_FILES]
    shifts = [shift_of(*each) for source in sources for each in splits(source, 30)]
    report("random splits", tried=len(shifts), shifted=np.count_nonzero(shifts))
    assert not any(shifts)


@pytest.mark.parametrize("name", ["adult", "bank", "beijing", "default", "magic", "shoppers"])
def test_published_splits_are_not_shifted(name):
    assert shift_of(split(packaged(name), SplitConfig(0.1, fixed=True), 0)) is None


def test_random_splits_of_related_tables_are_not_shifted():
    for parts, seed in splits(packaged("chinook"), 30):
        results = score_dataset(parts, parts.train, [request("copy_risk")], seed)
        assert results["copy_risk"][0].status == "ok"


@pytest.mark.parametrize(
    ("file", "times"),
    [
        ("beijing/PRSA_data_2010.1.1-2014.12.31.csv", ["No", "year"]),
        ("storms/storms.csv", ["rownames", "name", "year"]),
        ("seoul_bike/SeoulBikeData.csv", ["Date"]),
    ],
)
def test_the_last_fifth_of_a_series_is_shifted_even_without_its_dates(file, times):
    rows = read(file).drop(columns=times)
    cut = len(rows) * 4 // 5
    earlier, later = (
        rows[:cut].sample(4000, random_state=0),
        rows[cut:].sample(1000, random_state=0),
    )
    result = evaluate(earlier[:2000], earlier[2000:], later, metrics=[])
    assert result.exposure == "untested"
    assert NO_RANDOM_HOLDOUT in result.exposure_reason
