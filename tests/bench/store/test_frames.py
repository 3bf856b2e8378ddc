import numpy as np
import pandas as pd
import pytest

from support import mixed_table
from synthboard.common.errors import InputError
from synthboard.store.frames import load_dataset, save_dataset
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.digest import dataset_digest
from synthboard.tabular.kinds.infer import typed_table


def awkward_table():
    frame = pd.DataFrame(
        {
            "codes": pd.array([2**60 + 1, None, 3], dtype="Int64"),
            "flags": [True, None, False],
            "halves": [1.5, np.nan, 0.5],
            "words": ["b", "a", None],
            "huge": pd.array([2**62 + 1, None, -1], dtype="Int64"),
            "old": np.array(["1066-10-14", "NaT", "2999-01-01"], "datetime64[us]"),
            "utc": pd.to_datetime(["2020-01-01", None, "2021-01-01"], utc=True),
        }
    )
    kinds = dict.fromkeys(["codes", "flags", "halves", "words"], "categorical")
    return typed_table(frame, kinds | {"huge": "numerical"})


@pytest.mark.parametrize("make", [mixed_table, awkward_table])
def test_a_stored_table_comes_back_the_same(make, tmp_path):
    dataset = Dataset.of(make())
    save_dataset(tmp_path, dataset)
    loaded = load_dataset(tmp_path)
    pd.testing.assert_frame_equal(loaded.main.frame, dataset.main.frame)
    assert dataset_digest(loaded) == dataset_digest(dataset)


def test_a_damaged_table_is_noticed(tmp_path):
    save_dataset(tmp_path, Dataset.of(mixed_table()))
    (file,) = tmp_path.glob("*.parquet")
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        load_dataset(tmp_path)
